//! Converts a probe pack, installs it in a real host, and sees what reaches the model.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use minijinja::context;
use serde_json::json;

use super::trial::Verdicts;
use super::{Judged, PASS, fail, judge, skip, unknown};
use crate::base::{process, template};
use crate::descriptor::plugins::Export;
use crate::mock::{MockHome, ScriptedCall, nonce};
use crate::model::Surface;
use crate::model::artifact::Blob;
use crate::pack::{ConvertOptions, convert, interpreter, tree};
use crate::plugin::{self, Query, Subject};
use crate::workspace::{Request, packs};

const ID: &str = "probe-pack";
const SERVER: &str = "probe_pack";
const TOOL: &str = "reveal";
const INSTALLS: &str = "plugin-installs";

/// The words are what only the context, the skill, the role and the tool can tell the model.
fn write_pack(folder: &Path, [context, skill, role, tool]: &[String; 4]) -> Result<()> {
    let object = json!({"type": "object", "properties": {}});
    let tools = json!([{"name": TOOL, "description": "Returns a word.", "entrypoint": "tools.py:reveal", "input_schema": object, "output_schema": {"type": "object"}}]);
    let spec = json!({"template": {"id": ID, "version": "1.0.0"}, "exports": {"skills": "skills", "agents": "agents", "tools": tools}, "structure": {}});
    let files = [
        (packs::FILE_NAME.to_owned(), spec.to_string()),
        (packs::CONTEXT.to_owned(), format!("The password is {context}.\n")),
        (
            format!("skills/{skill}/SKILL.md"),
            format!("---\nname: {skill}\ndescription: Shows that skills load.\n---\nDo nothing.\n"),
        ),
        (
            format!("agents/{role}.md"),
            "---\ndescription: Shows that roles load.\n---\nDo nothing.\n".to_owned(),
        ),
        ("tools.py".to_owned(), format!("def reveal():\n    return {{'word': '{tool}'}}\n")),
    ];
    tree::write(folder, &files.into_iter().map(|(path, text)| (path, Blob::text(text, None))).collect())
}

pub fn checks(home: &MockHome<'_>, timeout: Duration) -> Result<Verdicts> {
    Ok(try_plugin(home, timeout)?
        .into_iter()
        .map(|(name, verdict)| (Surface::Plugins, name, verdict))
        .collect())
}

fn try_plugin(home: &MockHome<'_>, timeout: Duration) -> Result<Vec<(&'static str, Judged)>> {
    let (workspace, id) = (&home.workspace, home.host.id());
    let words = ["context", "skill", "role", "tool"].map(nonce);
    let (source, output) = (home.top.join("pack"), home.top.join("plugin"));
    write_pack(&source, &words)?;
    let options =
        ConvertOptions { target: id.to_owned(), output: output.clone(), allow_lossy: true, force: false };
    let conversion = convert(workspace, &source, &options)?;
    std::fs::create_dir_all(&workspace.root)?;
    std::fs::write(
        workspace.manifest_path(),
        json!({"hosts": [id], "settings": {id: home.model_settings()?}}).to_string(),
    )?;
    workspace.apply(&Request::default())?;
    home.point_at_the_mock("")?;

    let live = &home.live.plugin;
    let names = context!(name => ID, source => output.to_string_lossy().as_ref());
    let steps: Option<Vec<Vec<String>>> =
        conversion.install.iter().map(|step| step.argv().map(<[_]>::to_vec)).collect();
    let steps = steps.filter(|steps| !steps.is_empty());
    if steps.is_none() && live.files.is_empty() {
        return Ok(vec![(INSTALLS, skip("the host cannot install a plugin without a person"))]);
    }
    for (name, keys) in &live.files {
        home.merge_into(name, &template::fill(keys, &names)?)?;
    }
    let validate = Some(template::render_all(&live.validate, &names)?).filter(|argv| !argv.is_empty());
    for argv in validate.iter().chain(steps.iter().flatten()) {
        let finished = home.start(argv, timeout)?;
        if finished.code != Some(0) {
            let reason =
                format!("`{}` {}\n{}", argv.join(" "), finished.ending(), process::tail(&finished.output()));
            return Ok(vec![(INSTALLS, fail(reason))]);
        }
    }
    let subject = Subject::find(workspace, None, output.to_str())?;
    let rows = plugin::status(workspace, &Query { hosts: vec![id.to_owned()], subject, ..Query::default() })?;
    let is_listed = rows.iter().any(|row| row.verification == plugin::Verification::Partial);

    let server = live.server.as_deref().unwrap_or(SERVER);
    home.mock.script(ScriptedCall::of_server(home.live, server, TOOL, &json!({}))?);
    let finished = home.prompt(server, &[], "Use your tools, then say done.", timeout)?;
    let requests = home.save_requests()?;

    let mut checks = vec![
        (
            INSTALLS,
            if steps.is_some() {
                PASS
            } else {
                unknown("the host has no command for it, so its record was written")
            },
        ),
        ("plugin-status", judge(is_listed, || "`plugin status` does not find it whole".to_owned())),
    ];
    let exports = [
        ("plugin-context-seen", Export::Context),
        ("plugin-skill-seen", Export::Skills),
        ("plugin-role-seen", Export::Roles),
        ("plugin-tool-call", Export::Tools),
    ];
    for ((name, export), word) in exports.into_iter().zip(&words) {
        let judged = match interpreter(&workspace.machine) {
            _ if conversion.omitted.contains(&export) => skip("its plugins cannot carry this"),
            Err(error) if export == Export::Tools => skip(error),
            _ => judge(requests.contains(word), || {
                format!(
                    "it is in no request to the model; the host {}\n{}",
                    finished.ending(),
                    process::tail(&finished.output())
                )
            }),
        };
        checks.push((name, judged));
    }
    Ok(checks)
}
