//! What a manifest and its sources say, in no host's spelling.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::card::Card;
use super::manifest::{Guard, Hook, HostList, SkillsAs};
use super::permissions::Rule;
use super::remark::Remarks;
use super::server::Server;
use super::skill::Skill;
use super::{Access, Level, Surface};

/// What the user wants, with every source read.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub hosts: Option<HostList>,
    pub servers: Vec<WantedServer>,
    pub skills: Vec<Skill>,
    pub skills_as: Option<SkillsAs>,
    pub instructions: Vec<Instruction>,
    pub rules: Vec<Card>,
    pub agents: Vec<Card>,
    pub commands: Vec<Card>,
    pub hooks: Vec<Hook>,
    /// The rules that have an effect, the loosest first.
    pub permissions: Vec<Rule>,
    /// The rules that the guard finds by itself, in the manifest as it is written.
    pub rules_in_manifest: Vec<Rule>,
    pub settings: Vec<Setting>,
    pub access: Option<Access>,
    pub guard: Option<Guard>,
    pub require: std::collections::BTreeMap<Surface, Level>,
    /// The real folder of each pack that has tools, by the name of its server.
    pub served_packs: IndexMap<String, PathBuf>,
    pub remarks: Remarks,
}

impl Setup {
    /// The roles or the commands; or, for instructions, the scoped rules.
    pub fn cards_mut(&mut self, surface: Surface) -> &mut Vec<Card> {
        match surface {
            Surface::Agents => &mut self.agents,
            Surface::Commands => &mut self.commands,
            _ => &mut self.rules,
        }
    }

    pub fn is_empty(&self) -> bool {
        let cards = self.rules.len() + self.agents.len() + self.commands.len();
        let others = self.servers.len()
            + self.skills.len()
            + self.instructions.len()
            + self.hooks.len()
            + self.permissions.len()
            + self.settings.len();
        cards + others == 0 && self.guard.is_none() && self.access.is_none()
    }
}

#[derive(Clone, Debug, Default)]
pub struct WantedServer {
    pub server: Server,
    /// `None` means every chosen host.
    pub hosts: Option<Vec<String>>,
    pub except: Vec<String>,
    pub extra: IndexMap<String, Map<String, Value>>,
}

impl WantedServer {
    pub fn is_for(&self, host: &str) -> bool {
        self.hosts.as_ref().is_none_or(|hosts| hosts.iter().any(|it| it == host))
            && !self.except.iter().any(|it| it == host)
    }
}

#[derive(Clone, Debug)]
pub struct Instruction {
    /// The real path of its source.
    pub path: PathBuf,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Setting {
    pub host: String,
    /// With dots between its parts.
    pub key: String,
    pub value: Value,
}
