//! The `plugins:` block of a descriptor: where plugins are recorded, how they are managed, and their layout.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Limits, Location, PathSpec};

/// A host's own plugins or extensions. What is installed is read, and never changed.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Plugins {
    /// Where the host records what is installed.
    pub installed: Vec<Installed>,
    /// Maps from a plugin's name to true or false, the winning one first.
    pub switches: Vec<Location>,
    /// The files in a plugin's folder that can give its `name` and `version`, the winning one first.
    pub manifests: Vec<String>,
    /// How plugins are managed in each form of the host, such as `cli` and `desktop`. The usual one is first.
    pub lifecycle: IndexMap<String, Lifecycle>,
    /// How `pack convert` lays a plugin out.
    pub package: Option<Package>,
    /// What `use:` needs beside `package` to read such a plugin for every host.
    pub layout: Option<Layout>,
}

/// Where a plugin has what, beside the skills and roles that `package` places. Paths start at the plugin's folder.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["called", "manifest", "root"]))]
pub struct Layout {
    /// What messages call such a plugin, with its article.
    pub called: String,
    /// The JSON file that marks a folder as one.
    pub manifest: String,
    /// The JSON file that lists several under `plugins`.
    pub marketplace: Option<String>,
    /// The file of its servers.
    pub servers: Option<String>,
    /// How it spells a server, if not as the host does.
    pub dialect: Option<Box<super::Servers>>,
    /// The folder of its commands.
    pub commands: Option<String>,
    /// The file of its hooks.
    pub hooks: Option<String>,
    /// The file of its instructions.
    pub context: Option<String>,
    /// For each surface, the key of the manifest that gives other paths, or the things themselves.
    pub keys: std::collections::BTreeMap<super::Surface, String>,
    /// Keys of the manifest, each with the setting of the host that it stands for.
    pub settings: IndexMap<String, String>,
    /// The variable that stands for the plugin's folder.
    pub root: String,
    /// The variable that stands for a folder which outlasts updates.
    pub data: Option<String>,
    /// The variable that stands for the project's folder.
    pub project: Option<String>,
    /// A server starts in the plugin's folder, with those variables set.
    pub starts_in_root: bool,
    /// The key of the manifest under which it asks its user for values.
    pub user_settings: Option<String>,
    /// A reference to the value NAME. It becomes a variable of that name, in capitals.
    pub user_setting: Option<String>,
    /// Files, folders and keys of the manifest that only the host's own installer can use.
    pub own: Vec<String>,
    /// Keys of a skill's, role's or command's front matter that start programs or spare a prompt.
    pub grants: Vec<String>,
    /// Patterns for what the host runs when it finds it in such a text.
    pub runs: Vec<String>,
}

/// A folder with one plugin in each subfolder, or a map or list in a file.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["path"]))]
pub struct Installed {
    /// The folder or the file. A relative one is in the project.
    pub path: PathSpec,
    /// In a file, the keys that lead to the map or list; `*` stands for any key or item.
    pub at: Vec<String>,
    /// The key of the name, in an item that is not just text.
    pub name: Option<String>,
    /// The key of each other fact in a plugin's record. A record that is a list has one item for each install.
    pub fields: IndexMap<InstallFact, String>,
    /// Where a plugin's files are, if its record does not say: a path with `name` and `marketplace`,
    /// which may end in `*`.
    pub folder: Option<String>,
    /// What stands for the name is the plugin's source, which may be a path from the file's folder.
    pub by_source: bool,
}

/// What a host may record of an installed plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum InstallFact {
    /// Its version.
    Version,
    /// The path of its files.
    Folder,
    /// `user`, `project` or `local`.
    Scope,
    /// The project that it was installed for.
    Project,
    /// True or false.
    Enabled,
}

/// Whom an installed plugin is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PluginScope {
    /// The user, in every project.
    User,
    /// Everyone in one project.
    Project,
    /// The user, in one project.
    Local,
    /// One session; nothing is recorded.
    Session,
    /// It comes with the app.
    Bundled,
}

/// The steps that manage a plugin. Their templates have `name`, `marketplace`, `source`, `scope`
/// and `home`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["scopes"]))]
pub struct Lifecycle {
    /// Whom a plugin can be installed for. The first is the default.
    #[schemars(length(min = 1))]
    pub scopes: Vec<PluginScope>,
    /// Installs it.
    pub install: Operation,
    /// Installing also switches on a plugin that is there and off.
    pub install_enables: bool,
    /// Brings an installed one up to date.
    pub update: Operation,
    /// Takes it out.
    pub remove: Operation,
    /// Shows what the host has now.
    pub verify: Operation,
}

/// Steps, or why there are none.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Operation {
    Steps(Vec<PluginStep>),
    Absent(Absence),
}

impl Default for Operation {
    fn default() -> Operation {
        Operation::Absent(Absence::Unavailable)
    }
}

impl Operation {
    pub fn steps(&self) -> &[PluginStep] {
        if let Operation::Steps(steps) = self { steps } else { &[] }
    }
}

/// Why an operation has no steps.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Absence {
    /// No way to do it is known.
    Unavailable,
    /// It has no meaning here.
    NotApplicable,
    /// The way that was known no longer holds.
    Stale,
}

/// One thing for the user to do.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum PluginStep {
    /// `shell`: a program and its arguments. One that comes out empty is left out.
    Shell(#[schemars(length(min = 1))] Vec<String>),
    /// `host-command`: a line to type in a session of the host.
    HostCommand(String),
    /// `manual`: something to do by hand.
    Manual(String),
    /// `desktop-ui`: something to do in the app.
    DesktopUi(String),
}

/// The layout of a plugin. Its templates have `id`, `name`, `version`, `marketplace`, `server`, `context`,
/// the lists `tools`, `skills` and `roles`, and `program`, which serves the pack's copy in `adapter/`.
/// A tool has `name`, `qualified` (with the server's before it), `description` and `inputSchema`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Package {
    /// The plugin's folder inside the output, if it is not the output itself.
    pub root: Option<String>,
    /// The files to write. Those with the same path are merged.
    pub files: Vec<PackageFile>,
    /// The plugin's folder for skills, if it can have any.
    pub skills: Option<String>,
    /// The plugin's folder for roles, if it can have any. They are spelled as `agents` says.
    pub roles: Option<String>,
    /// The longest context that the host takes, in `characters` or `bytes`.
    pub limits: Limits,
    /// Text that the context must not hold.
    pub reserved: Vec<String>,
}

/// One file of a plugin.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["path"]))]
pub struct PackageFile {
    /// Its path from the plugin's folder, or with a leading `/` from the output.
    pub path: String,
    /// The exports that it gives to the host. It is left out if the pack has none of them.
    pub carries: Vec<Export>,
    /// Its keys, in the format of its extension; or the front matter of its text.
    pub keys: serde_json::Map<String, Value>,
    /// Its text.
    pub text: Option<String>,
    /// The name of a template for its text.
    pub template: Option<String>,
}

/// One kind of thing that a pack exports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Export {
    /// Its instructions.
    Context,
    /// Its skills.
    Skills,
    /// Its roles.
    Roles,
    /// Its tools.
    Tools,
}
