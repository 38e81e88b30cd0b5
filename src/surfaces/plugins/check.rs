//! What `validate` checks of plugins.

use serde_json::json;

use super::PluginsHandler;
use super::names::{PackageNames, StepNames, ToolNames};
use crate::base::diagnostics::Fault;
use crate::base::machine::{Machine, Os, stays_inside};
use crate::descriptor::plugins::{Operation, Package, PluginScope};
use crate::descriptor::{self, Plugins};
use crate::model::Scope;
use crate::surfaces::Checks;
use crate::surfaces::context::ModelContext;
use crate::surfaces::descriptor_check::DescriptorCheck;
use crate::surfaces::doctor::Doctor;

impl Checks for PluginsHandler {
    fn check_descriptor(&self, check: &mut DescriptorCheck<'_>) {
        let Some(plugins) = check.host.descriptor.plugins.as_deref() else { return };
        records(check, plugins);
        lifecycle(check, plugins);
        if let Some(package) = &plugins.package {
            layout(check, package);
        }
    }

    fn diagnose(&self, _: &mut Doctor<'_>) {
        // `plugin status` reports on plugins.
    }

    fn context(&self, _: &mut ModelContext<'_>) {}
}

fn records(check: &mut DescriptorCheck<'_>, plugins: &Plugins) {
    for (index, installed) in plugins.installed.iter().enumerate() {
        check.path(&["plugins", "installed", &index.to_string(), "path"], &installed.path, None);
    }
    let mut names = check.host.path_names(Scope::User, &Machine::imagined(Os::Linux, &[]).into());
    names.extend([("name", "a".into()), ("marketplace", "a".into())]);
    let folders: Vec<_> = plugins.installed.iter().map(|it| json!({"folder": it.folder})).collect();
    let switches: Vec<_> = plugins.switches.iter().map(|it| json!({"path": it.path.on(Os::Linux)})).collect();
    check.templates(
        &["plugins"],
        json!({"installed": folders, "switches": switches}),
        &descriptor::context(names),
    );
}

fn lifecycle(check: &mut DescriptorCheck<'_>, plugins: &Plugins) {
    let text = || Some("a".to_owned());
    let home = check.host.descriptor.home.as_ref().and(text());
    let names = StepNames {
        name: "a".to_owned(),
        marketplace: text(),
        source: text(),
        scope: PluginScope::User,
        home,
    };
    for (form, it) in &plugins.lifecycle {
        let [install, update, remove, verify] =
            [&it.install, &it.update, &it.remove, &it.verify].map(Operation::steps);
        let steps = json!({"install": install, "update": update, "remove": remove, "verify": verify});
        check.templates(&["plugins", "lifecycle", form], steps, &names.context());
    }
}

fn layout(check: &mut DescriptorCheck<'_>, package: &Package) {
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
    let stays_in_plugin = |check: &mut DescriptorCheck<'_>, at: &[&str], source: &str| {
        if check.template(at, source, &names).is_some_and(|path| !stays_inside(&path)) {
            let fault = Fault::new(at, "this path leads out of the plugin");
            check.faults.push(fault.hint("write a relative path with no `..`"));
        }
    };
    for (key, folder) in [("root", &package.root), ("skills", &package.skills), ("roles", &package.roles)] {
        if let Some(folder) = folder {
            stays_in_plugin(check, &["plugins", "package", key], folder);
        }
    }
    for (index, file) in package.files.iter().enumerate() {
        let at = ["plugins", "package", "files", &index.to_string()];
        check.templates(&at, json!({"keys": file.keys, "text": file.text}), &names);
        if let Some(name) = &file.template {
            check.template_file(&at, name, &names);
        }
        stays_in_plugin(check, &[&at[..], &["path"]].concat(), file.path.trim_start_matches('/'));
    }
}
