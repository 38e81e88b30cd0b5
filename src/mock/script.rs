//! Turns for the mock model that depend on what the host has told it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use minijinja::context;
use regex_lite::Regex;
use serde_json::Value;

use super::ScriptedCall;
use crate::base::template;
use crate::descriptor::{Call, Live};

/// What the model does when all of `when` is found in a request. Its texts are templates of the
/// named groups.
#[derive(Clone, Debug)]
pub struct Turn {
    pub when: Vec<Regex>,
    pub act: Act,
}

#[derive(Clone, Debug)]
pub enum Act {
    /// It is made once.
    Call(ScriptedCall),
    Say(String),
}

/// Every text of a request, each on its own lines.
pub fn text_of(request: &Value) -> String {
    match request {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(text_of).collect(),
        Value::Object(fields) => fields.values().map(text_of).collect(),
        _ => String::new(),
    }
}

impl Turn {
    /// Its act with the groups filled in, if it fits `text`.
    pub fn act_on(&self, text: &str) -> Option<Act> {
        let mut groups = BTreeMap::new();
        for pattern in &self.when {
            let found = pattern.captures(text)?;
            let group = |name: &str| minijinja::Value::from(found.name(name).map_or("", |it| it.as_str()));
            groups.extend(pattern.capture_names().flatten().map(|name| (name.to_owned(), group(name))));
        }
        let groups = minijinja::Value::from(groups);
        Some(match &self.act {
            Act::Say(source) => Act::Say(template::render(source, &groups).ok()?),
            Act::Call(step) => Act::Call(ScriptedCall {
                arguments: template::fill(&step.arguments, &groups).ok()?,
                ..step.clone()
            }),
        })
    }
}

impl ScriptedCall {
    fn through(call: &Call, context: &minijinja::Value) -> Result<ScriptedCall> {
        Ok(ScriptedCall {
            tool: vec![template::render(&call.tool, context)?],
            arguments: template::fill(&call.args, context)?,
        })
    }

    /// Runs a line in the host's shell.
    pub fn of_shell(live: &Live, command: &str) -> Result<ScriptedCall> {
        ScriptedCall::through(
            live.shell.as_ref().context("the host's descriptor has no `live.shell`")?,
            &context!(command),
        )
    }

    pub fn of_read(live: &Live, path: &std::path::Path) -> Result<ScriptedCall> {
        let call = live.read.as_ref().context("the host's descriptor has no `live.read`")?;
        ScriptedCall::through(call, &context!(path => path.display().to_string()))
    }

    /// Calls a server's tool, in the way that the host offers it. The last is the call itself.
    pub fn of_server(live: &Live, server: &str, tool: &str, arguments: &Value) -> Result<Vec<ScriptedCall>> {
        let through = |call| ScriptedCall::through(call, &context!(server, tool));
        let mut calls = live.call.iter().map(through).collect::<Result<Vec<_>>>()?;
        let Some(last) = calls.last_mut() else {
            // Hosts join the words of a name with signs of their own.
            let words = server.split(['-', '_']).chain([tool]).map(String::from);
            return Ok(vec![ScriptedCall { tool: words.collect(), arguments: arguments.clone() }]);
        };
        let mut values = last.arguments.as_object_mut().into_iter().flat_map(|all| all.values_mut());
        if let Some(own_arguments) = values.find(|value| value.is_object()) {
            *own_arguments = arguments.clone();
        }
        Ok(calls)
    }
}
