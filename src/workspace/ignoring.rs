//! The rules that we give git: our region of `.gitignore`, and the lines of `.git/info/exclude`.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::base::git::IGNORE_FILE;
use crate::base::keys;
use crate::base::machine::{is_user_key, slashed};
use crate::base::words::count;
use crate::descriptor::is_from_used_source;
use crate::document::region::Marked;
use crate::model::artifact::{Artifact, Blob, Content, Slot};
use crate::model::remark::{Remarks, Weight};
use crate::model::{Subject, Surface};
use crate::place::disk::Disk;
use crate::place::{Site, View, Workspace};
use crate::reconcile::{Change, Ledger, observe};
use crate::surfaces::Rendered;

/// The rule that matches one path and nothing else.
fn rule_for(path: &str) -> String {
    let mut rule = String::from("/");
    for c in path.chars() {
        rule.extend("\\*?[ ".contains(c).then_some('\\'));
        // No rule can hold a line break, so any one character stands for it.
        rule.push(if c.is_control() { '?' } else { c });
    }
    rule
}

/// The region that lists the files of `artifacts` which are wholly ours.
pub fn region(artifacts: &[Artifact], ledger: &Ledger<'_>, remarks: &mut Remarks) -> Option<Artifact> {
    let is_wholly_ours = |artifact: &&Artifact| {
        let key = &artifact.file;
        let is_ours = match artifact.slot {
            Slot::Files => !ledger.is_users(key),
            _ => !ledger.exists(key) || ledger.holds_only_ours(key),
        };
        is_ours && !is_user_key(key)
    };
    let keys: BTreeSet<&str> = artifacts.iter().filter(is_wholly_ours).map(|it| it.file.as_str()).collect();
    if keys.is_empty() {
        return None;
    }
    let tracked: Vec<&str> = keys.iter().copied().filter(|key| ledger.is_tracked(key)).collect();
    if !tracked.is_empty() {
        let all = shlex::try_join(tracked.iter().copied()).unwrap_or_default();
        let paths = count(tracked.len(), "generated path");
        remarks.note(
            IGNORE_FILE,
            format!("git still tracks {paths}; let them go with `git rm -r --cached {all}`"),
        );
    }
    let text = keys.into_iter().map(rule_for).collect::<Vec<_>>().join("\n");
    Some(Artifact {
        slot: Slot::Region,
        content: Content::Text(text),
        hosts: artifacts.iter().flat_map(|it| it.hosts.iter().cloned()).collect(),
        ..Artifact::new(IGNORE_FILE.to_owned(), Subject::from("the generated files"), "")
    })
}

/// Makes git's answers those that it will give once `region` is written, or ours is taken out.
pub fn assume_region(region: Option<&Artifact>, ledger: &Ledger<'_>) -> Result<()> {
    if region.is_none() && !ledger.owns(IGNORE_FILE, &Slot::Region) {
        return Ok(());
    }
    let bytes = ledger.disk.read(IGNORE_FILE)?.unwrap_or_default();
    let marked = Marked::parse(&bytes).map_err(|error| error.in_file(IGNORE_FILE))?.named(IGNORE_FILE);
    let body =
        region.and_then(|it| if let Content::Text(text) = &it.content { Some(text.as_str()) } else { None });
    let workspace = ledger.disk.workspace;
    workspace.git.assume(workspace.root.join(IGNORE_FILE), marked.with_region(body).into_bytes());
    Ok(())
}

impl Workspace {
    /// The write that makes git ignore these files in this clone. Git's answers take it as made.
    /// The lines stay for good, since other work trees share the list.
    pub(crate) fn exclude(&self, keys: &BTreeSet<String>) -> Result<Option<Change>> {
        let Some((top, path)) = self.git.top().zip(self.git.exclude_file()) else { return Ok(None) };
        let files: Vec<_> =
            keys.iter().map(|key| self.root.join(key)).filter(|it| !self.git.ignores(it)).collect();
        if files.is_empty() {
            return Ok(None);
        }
        let before = observe(&path)?;
        let mut bytes = before.as_ref().map_or(Vec::new(), |blob| blob.bytes().to_vec());
        if bytes.last().is_some_and(|last| *last != b'\n') {
            bytes.push(b'\n');
        }
        for file in &files {
            bytes.extend(format!("{}\n", rule_for(&slashed(file.strip_prefix(top)?))).bytes());
        }
        self.git.assume(path.clone(), bytes.clone());
        if let Some(file) = files.iter().find(|file| !self.git.ignores(file)) {
            anyhow::bail!(
                "{} is personal, but a `!` rule in a {IGNORE_FILE} keeps git from ignoring it",
                file.display()
            );
        }
        let after = Blob::File { bytes: bytes.into(), mode: before.as_ref().and_then(Blob::mode) };
        Ok(Some(Change::new(path, before, Some(after))))
    }
}

/// Someone else's files can have names that this project ignores, and a clone then has them only in part.
fn mention_ignored_parts(artifact: &Artifact, disk: &Disk<'_>, remarks: &mut Remarks) {
    let Content::Files(files) = &artifact.content else { return };
    let is_used = artifact.sources.iter().chain([&artifact.file]).any(|key| is_from_used_source(key));
    if !is_used || disk.is_ignored_for(artifact) {
        return;
    }
    let inside = files.keys().filter(|name| !name.is_empty()).map(|name| keys::below(&artifact.file, name));
    for key in inside.filter(|key| disk.is_ignored_as(key, false)) {
        let reason = "ignored by git, and so missing from a clone; commit with `git add --force`, \
                      or delete in the source and run `adapters update`";
        remarks.add(Weight::Skip, None, &key, reason);
    }
}

/// The team's output is placed as if nothing ignored existed. This says where that matters here.
pub fn mind_personal_files(out: &mut Rendered, site: &Site<'_>, ledger: &Ledger<'_>) {
    let (disk, remarks) = (&ledger.disk, &mut out.remarks);
    if disk.workspace.git.top().is_none() {
        return;
    }
    out.artifacts.retain(|artifact| {
        let Some(link) = disk.ignored_link(&artifact.file, artifact.slot != Slot::Files) else { return true };
        remarks.note(&link, "git ignores this link, so nothing is written through it");
        false
    });
    out.artifacts.iter().for_each(|artifact| mention_ignored_parts(artifact, disk, remarks));
    let shared = disk.workspace.git.in_a_clone();
    let is_missed = |artifact: &&Artifact| {
        disk.is_ignored_for(artifact)
            && !shared.ignores_as(&site.root.join(&artifact.file), artifact.is_folder())
    };
    for artifact in out.artifacts.iter().filter(is_missed) {
        let reason = "only your own git rules ignore it, so `plan --check` will miss it in a clone; \
                      ignore it in .gitignore, or add it with `git add --force`";
        remarks.note(&artifact.file, reason);
    }
    for (host, surface) in
        site.hosts.iter().flat_map(|host| [Surface::Instructions, Surface::Servers].map(|it| (host, it)))
    {
        for spot in host.spots(surface, site.scope, site.machine).iter().filter(|spot| !spot.place.fragile) {
            let is_own = |key: &&String| disk.exists(key) && disk.is_ignored(key) && !ledger.is_ours(key);
            let is_in_use = || ledger.exists(&spot.key) || out.artifacts.iter().any(|it| it.file == spot.key);
            if let Some(own) = spot.hidden_by.iter().find(is_own).filter(|_| is_in_use()) {
                let reason = format!("your own {own} hides the team's {} from the host", spot.key);
                remarks.add(Weight::Note, Some(host.id()), surface, reason);
            }
        }
    }
}
