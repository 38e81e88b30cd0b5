//! Reads one commit of a repository with the user's own `git`, so that their credentials work.
//!
//! Nothing is checked out, so no filter, attribute or hook of the repository has a say.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use semver::{Version, VersionReq};

use super::tree;
use crate::base::machine::Machine;
use crate::base::{keys, process, secrets};
use crate::model::artifact::{Blob, Files};

const TIME_LIMIT: &str = "ADAPTERS_FETCH_SECONDS";
const DEFAULT_SECONDS: u64 = 300;
const FETCHED: &str = "refs/fetched";

/// Set when we run inside one of git's hooks. They would turn our commands on the user's repository.
const REPOSITORY_VARIABLES: [&str; 6] = [
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_SHALLOW_FILE",
];

/// An empty repository to fetch into, which is gone when this is dropped.
pub struct Fetch<'a> {
    machine: &'a Machine,
    url: &'a str,
    folder: tempfile::TempDir,
}

/// `^1.2`, `~1.4`, `>=2.0 <3` and `1.5.x`. Anything else names a branch, a tag or a commit.
fn range(revision: &str) -> Option<VersionReq> {
    let is_range = revision.starts_with(['^', '~', '<', '>', '=', '*'])
        || revision.ends_with(".x")
        || revision.ends_with(".*");
    let bounds = revision.replace(',', " ").replace('v', "").replace(" <", ",<").replace(" >", ",>");
    VersionReq::parse(&bounds).ok().filter(|_| is_range)
}

/// Tags are `1.2.0` or `v1.2.0`, or `NAME-v1.2.0` in a repository of several packages.
fn version_of(tag: &str, name: &str) -> Option<Version> {
    let own = tag.strip_prefix(name).map_or(tag, |rest| rest.trim_start_matches('-'));
    let number = own.trim_start_matches('v');
    ["", ".0", ".0.0"].iter().find_map(|rest| Version::parse(&format!("{number}{rest}")).ok())
}

pub fn is_commit(revision: &str) -> bool {
    revision.len() >= 7 && revision.chars().all(|c| c.is_ascii_hexdigit())
}

impl<'a> Fetch<'a> {
    pub fn new(url: &'a str, machine: &'a Machine) -> Result<Fetch<'a>> {
        let folder = tempfile::Builder::new().prefix("adapters-").tempdir()?;
        // This is all that git asks of a repository, and it takes none of the user's templates.
        for inner in ["objects", "refs"] {
            std::fs::create_dir(folder.path().join(inner))?;
        }
        std::fs::write(folder.path().join("HEAD"), "ref: refs/heads/main\n")?;
        Ok(Fetch { machine, url, folder })
    }

    fn git(&self, args: &[&str]) -> Result<Command> {
        let folder = self.folder.path();
        let mut command =
            Command::new(self.machine.which("git", folder).context("`git` is not on the PATH")?);
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command
            .current_dir(folder)
            .env("GIT_DIR", folder)
            .env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file");
        // Sources are fetched side by side, so nothing may ask at the terminal.
        command
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GCM_INTERACTIVE", "never")
            .env("SSH_ASKPASS_REQUIRE", "force");
        if self.machine.var("SSH_ASKPASS").is_none() {
            command.env("SSH_ASKPASS", "false");
        }
        for setting in [
            "core.hooksPath=none",
            "core.fsync=none",
            "fetch.unpackLimit=1",
            "maintenance.auto=false",
            "gc.auto=0",
        ] {
            command.args(["-c", setting]);
        }
        command.args(args);
        Ok(command)
    }

    /// Runs a command that reaches the remote, and returns what it printed. The outer error is one
    /// that no other command would get past.
    fn ask(&self, args: &[&str]) -> Result<Result<String>> {
        let seconds = self.machine.var(TIME_LIMIT).and_then(|it| it.parse().ok()).unwrap_or(DEFAULT_SECONDS);
        let finished = process::run(self.git(args)?, Duration::from_secs(seconds))?;
        ensure!(!finished.timed_out, "git took more than {seconds} seconds; {TIME_LIMIT} sets the limit");
        Ok(match finished.code {
            Some(0) => Ok(finished.stdout),
            _ => Err(anyhow::anyhow!("git says: {}", secrets::mask("", &process::tail(&finished.stderr)))),
        })
    }

    fn read(&self, args: &[&str], input: &str) -> Result<Vec<u8>> {
        let mut file = tempfile::tempfile()?;
        file.write_all(input.as_bytes())?;
        file.rewind()?;
        let output = self.git(args)?.stdin(file).output()?;
        ensure!(
            output.status.success(),
            "git says: {}",
            process::tail(&String::from_utf8_lossy(&output.stderr))
        );
        Ok(output.stdout)
    }

    /// The names of its branches and tags, each after its kind: `heads/main`, `tags/v1`.
    pub fn references(&self) -> Result<Vec<String>> {
        let listing = self.ask(&["ls-remote", "--heads", "--tags", "--refs", "--", self.url])??;
        Ok(listing.lines().filter_map(|line| Some(line.split_once("\trefs/")?.1.to_owned())).collect())
    }

    /// Fetches a revision, and returns its commit. `name` is the source's, which its tags may start with.
    pub fn commit(&self, revision: Option<&str>, name: &str) -> Result<String> {
        let mut wanted = revision.unwrap_or("HEAD").to_owned();
        if let Some(range) = range(&wanted) {
            let references = self.references()?;
            let tags =
                references.iter().filter_map(|it| Some((version_of(it.strip_prefix("tags/")?, name)?, it)));
            match tags.filter(|(version, _)| range.matches(version)).max() {
                Some((_, tag)) => wanted = format!("refs/{tag}"),
                None if references.contains(&format!("heads/{wanted}")) => {}
                None => bail!("no tag is a version in `{wanted}`"),
            }
        }
        let fetch = |more: &[&str]| {
            self.ask(&[&["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"], more].concat())
        };
        let fetched = match fetch(&["--depth=1", "--", self.url, &format!("{wanted}:{FETCHED}")])? {
            Ok(_) => FETCHED,
            // Not every server hands out a commit by its id, and none by a part of it.
            Err(_) if is_commit(&wanted) => {
                fetch(&["--", self.url, "refs/heads/*:refs/remotes/all/*", "refs/tags/*:refs/tags/*"])??;
                &wanted
            }
            Err(error) => return Err(error),
        };
        let commit = self.read(&["rev-parse", "--verify", "--quiet", &format!("{fetched}^{{commit}}")], "");
        Ok(String::from_utf8(commit.ok().with_context(|| format!("it has no commit {wanted}"))?)?
            .trim()
            .to_owned())
    }

    /// The files and links of a fetched commit. A submodule is an unread entry.
    pub fn files(&self, commit: &str) -> Result<Files> {
        let listing =
            String::from_utf8_lossy(&self.read(&["ls-tree", "-r", "-l", "-z", commit], "")?).into_owned();
        let (mut files, mut blobs, mut bytes) = (Files::new(), Vec::new(), 0);
        for (facts, path) in listing.split('\0').filter_map(|row| row.split_once('\t')) {
            let [mode, _, id, size] = facts.split_whitespace().collect::<Vec<_>>()[..] else { continue };
            match size.parse::<usize>() {
                Ok(size) => {
                    blobs.push((path, mode, id, size));
                    bytes += size;
                }
                Err(_) => drop(files.insert(path.to_owned(), Blob::Unread)),
            }
        }
        tree::check_size(blobs.len(), bytes)?;
        let ids: String = blobs.iter().flat_map(|(_, _, id, _)| [id, "\n"]).collect();
        let contents = self.read(&["cat-file", "--batch=", "--buffer"], &ids)?;
        // With no heading asked for, each content stands between two line ends.
        let mut start = 1;
        for (path, mode, _, size) in blobs {
            let content = contents.get(start..start + size).context("git's answer is cut short")?;
            start += size + 2;
            let blob = match mode {
                "120000" => Blob::Link(Path::new(&*String::from_utf8_lossy(content)).to_owned()),
                _ => Blob::File { bytes: content.to_vec().into(), mode: (mode == "100755").then_some(0o755) },
            };
            files.insert(path.to_owned(), blob);
        }
        Ok(files)
    }
}

/// Divides what follows `/tree/` in a page's address, where a branch's name can hold slashes too.
pub fn revision_and_path<'r>(rest: &'r str, references: &[String]) -> (&'r str, &'r str) {
    let is_reference =
        |it: &&str| references.iter().any(|known| known.split_once('/').is_some_and(|(_, name)| name == *it));
    let revision = keys::ancestors(rest).find(is_reference).or(rest.split('/').next()).unwrap_or(rest);
    (revision, keys::inside(revision, rest).unwrap_or_default())
}
