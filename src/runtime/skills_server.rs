//! Lists and reads skills over MCP, for a host that has no skills of its own.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::mcp::serve::{self, Tools};
use crate::base::files;
use crate::base::machine::Machine;
use crate::model::skill;
use crate::model::skill::Skill;
use crate::place::sources::Sources;

struct Skills(Vec<Skill>);

pub fn run(machine: &Machine, folders: &[PathBuf]) -> Result<()> {
    let read = |folder: &PathBuf| {
        // A relative folder is a project's, whose links must not lead out of it.
        let sources = Sources::new(&machine.cwd, folder.is_relative(), machine);
        Skill::read(&machine.cwd.join(folder), &sources)?
            .with_context(|| format!("{} holds no skill", folder.display()))
    };
    serve::stdio(Arc::new(Skills(folders.iter().map(read).collect::<Result<_>>()?)))
}

impl Skills {
    fn catalogue(&self) -> String {
        self.0.iter().map(|skill| format!("- {}: {}\n", skill.name, skill.description.trim())).collect()
    }
}

impl Tools for Skills {
    fn instructions(&self) -> Option<String> {
        Some(format!(
            "When a task fits one of these skills, call read_skill and follow it.\n{}",
            self.catalogue()
        ))
    }

    fn list(&self) -> Vec<Value> {
        let file = json!({"type": "string", "description": "A file of the skill; SKILL.md by default."});
        let tool = |name: &str, description: String, schema: Value| json!({"name": name, "description": description, "inputSchema": schema, "annotations": {"readOnlyHint": true}});
        vec![
            tool(
                "list_skills",
                "Lists the skills, and when to use each.".to_owned(),
                json!({"type": "object", "properties": {}}),
            ),
            tool(
                "read_skill",
                format!(
                    "Reads a skill's instructions, or another of its files. The skills are:\n{}",
                    self.catalogue()
                ),
                json!({"type": "object", "properties": {"name": {"type": "string"}, "file": file}, "required": ["name"]}),
            ),
        ]
    }

    fn call(&self, tool: &str, arguments: &Value) -> Result<String> {
        if tool == "list_skills" {
            return Ok(self.catalogue());
        }
        anyhow::ensure!(tool == "read_skill", "there is no such tool");
        let skill = self
            .0
            .iter()
            .find(|skill| arguments["name"] == skill.name)
            .context("there is no such skill; call list_skills")?;
        let name = arguments["file"].as_str().unwrap_or(skill::FILE_NAME);
        let listing = || skill.files.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let file = skill
            .files
            .get(name)
            .with_context(|| format!("the skill has no such file; it has {}", listing()))?;
        files::decode(file.bytes(), name)
    }
}
