//! Commands that destroy work or a system, wherever they are aimed.

use super::Verdict;
use super::programs::Line;
use super::shell::Input;
use crate::surfaces::own_program;

const DISK_TOOLS: [&str; 6] = ["mkfs", "mke2fs", "mkswap", "wipefs", "blkdiscard", "sgdisk"];
const POWER: [&str; 4] = ["shutdown", "reboot", "halt", "poweroff"];
const DATABASES: [&str; 6] = ["psql", "mysql", "mariadb", "sqlite3", "redis-cli", "mongosh"];
const DATA_LOSS: [&str; 7] =
    ["drop database", "drop schema", "drop table", "truncate table", "flushall", "flushdb", "dropdatabase("];

pub fn check(line: &Line<'_>, input: &Input) -> Verdict {
    let words = line.operands(&["-C", "-c", "-n", "--context", "--namespace", "--scope"]);
    let program = line.program.split('.').next().unwrap_or(line.program);
    let says = |phrases: &[&str]| {
        line.args
            .iter()
            .chain(&input.text)
            .any(|text| phrases.iter().any(|it| text.to_lowercase().contains(it)))
    };
    let harm = match (program, &words[..]) {
        ("git", _) => git(line, &words),
        _ if DISK_TOOLS.contains(&program) => Some("erases a disk"),
        ("fdisk" | "parted", _) if !line.has("l", &["--list"]) => Some("changes a disk's partitions"),
        ("diskutil", [verb, ..]) if verb.starts_with("erase") => Some("erases a disk"),
        ("systemctl", [verb, ..]) if POWER.contains(verb) => Some("stops the machine"),
        ("init", ["0" | "6"]) => Some("stops the machine"),
        _ if POWER.contains(&program) => Some("stops the machine"),
        ("kill", _)
            if line.args.len() > 1
                && line.args.last().is_some_and(|target| target == "-1" || target == "1") =>
        {
            Some("ends every process")
        }
        ("crontab", _) if line.has("r", &[]) => Some("deletes all scheduled jobs"),
        ("chmod", _)
            if line.has("R", &["--recursive"])
                && words.first().is_some_and(|mode| mode.ends_with("777") || *mode == "000") =>
        {
            Some("resets the permissions of a whole tree")
        }
        ("dropdb", _) => Some("deletes a database"),
        _ if DATABASES.contains(&program) && says(&DATA_LOSS) => Some("deletes data from a database"),
        ("terraform" | "tofu" | "pulumi", ["destroy", ..])
        | ("kubectl", ["delete", "namespace" | "ns", ..]) => Some("tears down infrastructure"),
        ("kubectl", ["delete", ..]) if line.has("A", &["--all", "--all-namespaces"]) => {
            Some("tears down infrastructure")
        }
        ("docker" | "podman", ["system" | "volume", "prune", ..]) => Some("deletes containers' data"),
        ("aws", ["s3", "rm" | "rb", ..]) if line.has("", &["--recursive", "--force"]) => {
            Some("empties a bucket")
        }
        ("gh", ["repo", "delete", ..]) => Some("deletes a repository"),
        (_, ["remove" | "undo", ..]) if own_program::is_program(program) => Some("takes the guard out"),
        _ => None,
    };
    harm.map_or(Ok(()), |harm| Err(format!("this `{program}` command {harm}")))
}

fn git(line: &Line<'_>, words: &[&str]) -> Option<&'static str> {
    let everything = |paths: &[&str]| paths.iter().any(|path| [".", "./", ":/", "*"].contains(path));
    let discards = match words {
        ["reset", ..] => line.has("", &["--hard"]),
        ["clean", ..] => line.has("f", &["--force"]) && !line.has("n", &["--dry-run"]),
        ["checkout" | "switch", paths @ ..] => {
            everything(paths) || line.has("f", &["--force", "--discard-changes"])
        }
        ["restore", paths @ ..] => {
            everything(paths) && (!line.has("S", &["--staged"]) || line.has("W", &["--worktree"]))
        }
        ["stash", "clear" | "drop", ..] => true,
        _ => false,
    };
    let rewrites = match words {
        ["push", refs @ ..] => {
            line.has("fd", &["--force", "--mirror", "--delete"])
                || refs.iter().any(|it| it.starts_with(['+', ':']))
        }
        ["branch", ..] => line.has("D", &[]) || line.has("d", &["--delete"]) && line.has("f", &["--force"]),
        ["filter-branch" | "filter-repo", ..] | ["reflog", "expire" | "delete", ..] => true,
        _ => false,
    };
    discards.then_some("discards work that is not committed").or(rewrites.then_some("destroys history"))
}
