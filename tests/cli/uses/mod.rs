//! `use:`, `add`, `update` and `drop`, with real git on repositories in the sandbox.
#![cfg(unix)]

mod kinds;
mod pins;
mod safety;
mod servers;

use std::process::Command;

use crate::support::Sandbox;

const PDF: &str = ".claude/skills/pdf/SKILL.md";

/// A repository beside the project.
struct Upstream<'a> {
    sandbox: &'a Sandbox,
    name: &'a str,
}

fn project(hosts: &str) -> Sandbox {
    Sandbox::with(hosts, "").with_path()
}

impl<'a> Upstream<'a> {
    fn new(sandbox: &'a Sandbox, name: &'a str) -> Upstream<'a> {
        let upstream = Upstream { sandbox, name };
        upstream.write("README.md", "A kit.").git("init -q -b main");
        upstream
    }

    fn path(&self, name: &str) -> String {
        format!("../{}/{name}", self.name)
    }

    fn write(&self, name: &str, content: impl ToString) -> &Self {
        self.sandbox.write(&self.path(name), content.to_string());
        self
    }

    fn skill(&self, folder: &str, body: &str) -> &Self {
        self.sandbox.skill(&self.path(folder), body);
        self
    }

    fn git(&self, line: &str) -> String {
        let mut git = Command::new("git");
        git.env_clear()
            .envs(self.sandbox.env.clone())
            .env("HOME", &self.sandbox.home)
            .current_dir(self.sandbox.top.join(self.name));
        let output = git
            .args(["-c", "user.name=a", "-c", "user.email=a@example.com"])
            .args(line.split(' '))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Commits, and returns the address.
    fn publish(&self) -> String {
        self.git("add -A");
        self.git("commit -q --allow-empty -m step");
        format!("file://{}", self.sandbox.top.join(self.name).display())
    }

    fn vanish(&self) {
        std::fs::remove_dir_all(self.sandbox.top.join(self.name)).unwrap();
    }
}

fn cache(sandbox: &Sandbox) -> std::path::PathBuf {
    let folders = adapters::Machine::imagined(adapters::Os::CURRENT, &[]).folders;
    sandbox.path(&format!("{}/adapters", folders.cache))
}

fn forget(sandbox: &Sandbox) {
    std::fs::remove_dir_all(cache(sandbox)).unwrap();
}

/// The project's files alone.
fn files(sandbox: &Sandbox) -> Vec<(String, String)> {
    sandbox.tree().into_iter().filter(|(name, _)| name.starts_with("project")).collect()
}
