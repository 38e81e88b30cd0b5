//! Real git repositories for a sandbox. Git reads no configuration but the sandbox's own.

use std::process::Command;

use super::{Run, Sandbox};

impl Sandbox {
    /// Like [`Sandbox::with`], in a real repository.
    pub fn in_git(hosts: &str, rest: &str) -> Sandbox {
        let sandbox = Sandbox::with(hosts, rest);
        sandbox.git("init -b main");
        sandbox
    }

    pub fn try_git(&self, line: &str) -> Run {
        let mut git = Command::new("git");
        git.current_dir(&self.project).env_clear().env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        git.envs(["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        for setting in
            ["user.name=dev", "user.email=dev@example.com", "protocol.file.allow=always", "gc.auto=0"]
        {
            git.args(["-c", setting]);
        }
        self.finish(git.args(shlex::split(line).unwrap()).output().expect("git is installed"))
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        self.try_git(line).exits(0).stdout
    }

    #[track_caller]
    pub fn commit(&self) -> &Self {
        self.git("add --all");
        self.git("commit --allow-empty -m step");
        self
    }

    /// A teammate's clone of what is committed, with a home of its own.
    #[track_caller]
    pub fn cloned(&self, options: &str) -> Sandbox {
        let mate = Sandbox::new();
        std::fs::remove_dir(mate.project.join(".git")).unwrap();
        mate.git(&format!("clone {options} {} .", shlex::try_quote(self.project.to_str().unwrap()).unwrap()));
        mate
    }

    /// Commits, and checks that a teammate's `apply` would change nothing that git tracks.
    #[track_caller]
    pub fn clone_is_clean(&self) -> Sandbox {
        let mate = self.commit().cloned("");
        mate.ok("plan --check");
        mate.ok("apply");
        assert_eq!(mate.git("status --porcelain"), "");
        mate
    }
}
