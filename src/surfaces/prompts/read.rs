//! Reads a role or a command, in one host's dialect or in none.

use anyhow::Result;
use serde_json::Value;

use super::tools::{EVERY_TOOL, denied_and_allowed};
use super::{holds, words};
use crate::base::front_matter::FrontMatter;
use crate::descriptor::{Host, PromptFiles};
use crate::document::Document;
use crate::document::region::normalize;
use crate::model::Surface;
use crate::model::prompt::{Prompt, Tools};

/// Keys that only we know. They can stand in a file of any dialect.
const OUR_KEYS: [&str; 3] = ["access", "hosts", "extra"];

/// A file's fields and its text.
pub struct Parts {
    pub fields: Value,
    pub body: String,
    /// `None` for a file that is not Markdown.
    pub front: Option<FrontMatter>,
}

/// Whose words a file may use.
#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    pub surface: Surface,
    /// The host in whose place it stands.
    pub host: Option<&'a Host>,
    /// For a file in no host's place: all hosts, since it may have been written for any.
    pub others: &'a [&'a Host],
}

impl<'a> Dialect<'a> {
    pub fn of(host: &'a Host, surface: Surface) -> Dialect<'a> {
        Dialect { surface, host: Some(host), others: &[] }
    }

    pub fn own(self) -> Option<&'a PromptFiles> {
        self.host?.prompt_files(self.surface)
    }

    fn all(self) -> impl Iterator<Item = &'a PromptFiles> {
        let hosts = self.host.into_iter().chain(self.others.iter().copied());
        hosts.filter_map(move |host| host.prompt_files(self.surface))
    }

    /// The field that holds `hole`. In no dialect, it is called `usual`.
    fn field(self, hole: &str, usual: &'a str) -> &'a str {
        self.own().and_then(|own| own.field_for(hole)).unwrap_or(usual)
    }

    fn tools(self, names: &[String]) -> Tools {
        Tools::of(names, self.host, self.others)
    }

    pub fn parts(self, file: &str, text: &str) -> Result<Parts> {
        let Some(format) = self.own().and_then(PromptFiles::format) else {
            let front = FrontMatter::lenient(file, text)?;
            return Ok(Parts { fields: front.fields(), body: normalize(&front.body), front: Some(front) });
        };
        let fields = Document::parse(format, text.as_bytes()).map_err(|error| error.in_file(file))?.value();
        let body = normalize(fields[self.field("prompt", "prompt")].as_str().unwrap_or_default());
        Ok(Parts { fields, body, front: None })
    }

    /// What the fields say. Only a role has tools. The name is the one that they give, or empty.
    pub fn read(self, parts: &Parts, is_role: bool) -> Prompt {
        let fields = &parts.fields;
        let mut others = fields.as_object().cloned().unwrap_or_default();
        let mut take =
            |hole: &str, usual: &'a str| others.shift_remove(self.field(hole, usual)).unwrap_or_default();
        let text = |value: Value| value.as_str().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        let mut prompt = Prompt {
            name: text(take("name", "name")).unwrap_or_default(),
            description: text(take("description", "description")),
            model: text(take("model", "model")),
            hint: match take("hint", "argument-hint") {
                list @ Value::Array(_) => Some(format!("[{}]", words(&list).join(", "))),
                other => text(other),
            },
            body: parts.body.clone(),
            hosts: fields.get("hosts").map(words),
            ..Prompt::default()
        };
        take("prompt", "");
        let tools_field = self.field("tools", "tools");
        if is_role && (fields[tools_field].is_string() || fields[tools_field].is_array()) {
            let names = words(&take("tools", "tools"));
            prompt.tools = (!names.iter().any(|it| it == EVERY_TOOL)).then(|| self.tools(&names));
            prompt.lists_its_tools = prompt.tools.is_some();
        }
        // A role that was written for one host says its access in that host's fields.
        let aliases = self
            .all()
            .flat_map(|it| &it.access_aliases)
            .flat_map(|(access, all)| all.iter().map(move |it| (access, it)));
        let implied =
            self.all().flat_map(|it| &it.access).chain(aliases).find(|(_, given)| holds(fields, given));
        prompt.access = implied.map(|(access, _)| *access);
        others.retain(|key, value| {
            let is_fixed = self.own().is_some_and(|own| own.shape.get(key) == Some(value));
            let is_access = implied.is_some_and(|(_, given)| given.get(key) == Some(value));
            !is_fixed && !is_access && !value.is_null() && !OUR_KEYS.contains(&key.as_str())
        });
        prompt.others = others;
        if let Some(own) = self.own() {
            prompt.is_off = own.off_by.iter().any(|given| holds(fields, given));
        }
        if is_role {
            self.take_tools_away(&mut prompt);
        }
        prompt
    }

    fn take_tools_away(self, role: &mut Prompt) {
        let denies = |key: &&String| self.all().any(|files| files.denied_by.contains(key));
        for key in role.others.keys().filter(denies) {
            let (denied, allowed) = denied_and_allowed(&role.others[key]);
            let (is_total, denied) = (denied.iter().any(|it| it == EVERY_TOOL), self.tools(&denied));
            if is_total || !denied.kinds.is_empty() {
                let (allowed, tools) = (self.tools(&allowed), role.tools.get_or_insert_with(Tools::all));
                tools.kinds.retain(|kind| {
                    !denied.kinds.contains(kind) && (!is_total || allowed.kinds.contains(kind))
                });
            }
            if denied.others.is_empty() {
                role.keys_in_tools.push(key.clone());
            } else {
                role.denying_keys.push(key.clone());
                let in_part =
                    denied.others.iter().filter_map(|name| Some(name.split_once('(')?.0.to_owned()));
                role.partly_denied.extend(self.tools(&Vec::from_iter(in_part)).kinds);
            }
        }
    }
}
