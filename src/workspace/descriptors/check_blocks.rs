//! Validates the blocks for cards, hooks, settings, plugins and runs, by rendering a probe through each.

use minijinja::value::Serde;
use minijinja::{Value as Context, context};
use serde_json::json;

use crate::base::diagnostics::{Fault, suggest};
use crate::base::template::{self, check_all};
use crate::descriptor::plugins::{Operation, PluginScope};
use crate::descriptor::{Cards, Hooks, Host, Live, Plugins, Run};
use crate::model::Surface;
use crate::surfaces::cards::HOLES;
use crate::surfaces::hooks::render::command_path;
use crate::surfaces::plugins::names::{PackageNames, StepNames, ToolNames};

pub fn faults(host: &Host) -> Vec<Fault> {
    let descriptor = &host.descriptor;
    let mut all = Vec::new();
    let mut add = |at: &[&str], faults: Option<Vec<Fault>>| {
        all.extend(faults.into_iter().flatten().map(|fault| fault.under(at)))
    };
    add(&["agents"], host.cards(Surface::Agents).map(cards));
    add(&["commands"], host.cards(Surface::Commands).map(cards));
    add(&["instructions", "rules"], host.cards(Surface::Instructions).map(cards));
    add(&["hooks"], descriptor.hooks.as_deref().map(|block| hooks(host, block)));
    add(&["plugins"], descriptor.plugins.as_deref().map(|block| plugins(host, block)));
    add(&["run"], descriptor.run.as_deref().map(run));
    add(&["live"], descriptor.live.as_deref().map(live));
    let archive = descriptor.skills.as_ref().and_then(|skills| skills.archive.as_ref());
    add(
        &["skills", "archive", "front_matter"],
        archive.map(|it| check_all(&json!(it.front_matter), &context!(name => "a", description => "b"))),
    );
    for (catalogue, (access, given)) in
        descriptor.settings.iter().flat_map(|it| it.access.iter().map(move |access| (it, access)))
    {
        let mut faults = Vec::new();
        crate::surfaces::settings::load::flatten(catalogue, given, &[], &mut faults);
        add(&["settings", "access", &crate::base::words::word(access)], Some(faults));
    }
    all
}

fn pattern(key: &str, source: &Option<String>) -> Option<Fault> {
    let error = regex_lite::Regex::new(source.as_ref()?).err()?;
    Some(Fault::new(&[key], format!("bad pattern: {error}")).hint("write a regular expression"))
}

fn cards(cards: &Cards) -> Vec<Fault> {
    let sample = |hole: &str| {
        if ["tools", "denied", "globs"].contains(&hole) { Context::from(vec!["a"]) } else { "a".into() }
    };
    let mut faults = check_all(
        &json!({"shape": cards.shape}),
        &crate::descriptor::context(HOLES.map(|hole| (hole, sample(hole))).into()),
    );
    faults.extend(pattern("names", &cards.names).into_iter().chain(pattern("models", &cards.models)));
    if cards.suffix().contains(['/', '\\']) {
        faults.push(
            Fault::new(&["suffix"], "a suffix cannot lead into another folder").hint("for example `.md`"),
        );
    }
    if crate::document::Format::of_path(cards.suffix()).is_some()
        && !json!(cards.shape).to_string().contains("prompt")
    {
        faults.push(
            Fault::new(&["shape"], "this shape has no `prompt`").hint("add a key with \"{{ prompt }}\""),
        );
    }
    faults
}

fn named_template(host: &Host, name: &str, context: &Context) -> Option<Fault> {
    let fault = match host.template(name) {
        Ok(source) => template::check(&source, context).err()?,
        Err(error) => {
            Fault::new::<&str>(&[], error.to_string()).hint(suggest(name, template::built_in_names()))
        }
    };
    Some(fault.under(&["template"]))
}

fn plugins(host: &Host, plugins: &Plugins) -> Vec<Fault> {
    let text = || Some("a".to_owned());
    let home = host.descriptor.home.as_ref().and(text());
    let names = StepNames {
        name: "a".to_owned(),
        marketplace: text(),
        source: text(),
        scope: PluginScope::User,
        home,
    };
    let names = names.context();
    let mut faults = Vec::new();
    for (form, it) in &plugins.lifecycle {
        let [install, update, remove, verify] =
            [&it.install, &it.update, &it.remove, &it.verify].map(Operation::steps);
        let steps = json!({"install": install, "update": update, "remove": remove, "verify": verify});
        faults.extend(check_all(&json!({"lifecycle": {form: steps}}), &names));
    }
    let mut names = host.path_names(
        crate::model::Scope::User,
        &crate::base::machine::Machine::imagined(crate::base::machine::Os::Linux, &[]).into(),
    );
    names.extend([("name", "a".into()), ("marketplace", "a".into())]);
    let folders: Vec<_> = plugins.installed.iter().map(|it| json!({"folder": it.folder})).collect();
    let switches: Vec<_> = plugins
        .switches
        .iter()
        .map(|it| json!({"path": it.path.on(crate::base::machine::Os::Linux)}))
        .collect();
    faults.extend(check_all(
        &json!({"installed": folders, "switches": switches}),
        &crate::descriptor::context(names),
    ));
    let Some(package) = &plugins.package else { return faults };
    let (a, list) = ("a", &["a".to_owned()]);
    let tools = vec![ToolNames::default()];
    let names = PackageNames {
        id: a,
        name: a,
        version: a,
        marketplace: a,
        server: a,
        program: a,
        context: a,
        tools,
        skills: list,
        roles: list,
    };
    let names = names.context();
    let path = |at: &[&str], source: &str| match template::check(source, &names) {
        Ok(path) if crate::base::machine::stays_inside(&path) => None,
        Ok(_) => Some(
            Fault::new(at, "this path leads out of the plugin").hint("write a relative path with no `..`"),
        ),
        Err(fault) => Some(fault.under(at)),
    };
    for (key, folder) in [("root", &package.root), ("skills", &package.skills), ("roles", &package.roles)] {
        faults.extend(folder.as_ref().and_then(|folder| path(&["package", key], folder)));
    }
    for (index, file) in package.files.iter().enumerate() {
        let mut own = check_all(&json!({"keys": file.keys, "text": file.text}), &names);
        own.extend(file.template.as_ref().and_then(|name| named_template(host, name, &names)));
        own.extend(path(&["path"], file.path.trim_start_matches('/')));
        faults.extend(own.into_iter().map(|fault| fault.under(&["package", "files", &index.to_string()])));
    }
    faults
}

fn hooks(host: &Host, hooks: &Hooks) -> Vec<Fault> {
    let entry = context!(command => "a", event => "a", id => "a", timeout => 1);
    let mut faults = check_all(&json!({"at": hooks.at, "entry": hooks.entry}), &entry);
    faults.extend(check_all(&json!({"deny": hooks.deny, "allow": hooks.allow}), &context!(reason => "a")));
    match &hooks.template {
        Some(name) => faults.extend(named_template(host, name, &context!(hooks => Serde(&json!([]))))),
        None if hooks.at.is_empty() || command_path(&json!(hooks.entry)).is_none() => {
            faults.push(
                Fault::new::<&str>(&[], "hooks need `at` and an `entry` with \"{{ command }}\"")
                    .at_key()
                    .hint("or else a `template`"),
            );
        }
        None => {}
    }
    faults
}

fn run(run: &Run) -> Vec<Fault> {
    let mut faults = check_all(&json!({"prompt": run.prompt}), &context!(prompt => "a"));
    faults.extend(pattern("login", &run.login));
    if !run.prompt.iter().any(|arg| !template::is_plain(arg)) {
        faults.push(Fault::new(&["prompt"], "no argument holds the prompt").hint("add \"{{ prompt }}\""));
    }
    for (index, error) in run
        .litter
        .iter()
        .enumerate()
        .filter_map(|(index, glob)| Some((index, globset::Glob::new(glob).err()?)))
    {
        faults.push(
            Fault::new(&["litter", &index.to_string()], format!("bad glob: {}", error.kind()))
                .hint("write a glob such as `.cache/**`"),
        );
    }
    faults
}

fn live(live: &Live) -> Vec<Fault> {
    let blocks = json!({"env": live.env, "args": live.args, "files": live.files, "model_settings": live.model_settings});
    let mut faults = check_all(
        &blocks,
        &context!(model_url => "a", model => "a", project => "/a", server => "a", role => "a", role_text => "a"),
    );
    faults.extend(check_all(
        &json!({"call": {"args": live.call.as_ref().map(|it| &it.args)}}),
        &context!(server => "a", tool => "a"),
    ));
    faults.extend(check_all(
        &json!({"shell": {"args": live.shell.as_ref().map(|it| &it.args)}}),
        &context!(command => "a"),
    ));
    faults.extend(check_all(
        &json!({"command": live.command}),
        &context!(name => "a", model => "a", arguments => "a"),
    ));
    let plugin = json!({"validate": live.plugin.validate, "files": live.plugin.files});
    faults.extend(check_all(&json!({"plugin": plugin}), &context!(name => "a", source => "/a")));
    faults.extend(pattern("unrecorded", &live.unrecorded));
    for name in live
        .files
        .keys()
        .filter(|name| !name.strip_prefix("~/").is_some_and(crate::base::machine::stays_inside))
    {
        faults.push(
            Fault::new(&["files", name], "this file is not in the throwaway home")
                .at_key()
                .hint("start it with `~/`"),
        );
    }
    faults
}
