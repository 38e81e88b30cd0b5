//! Reads what a pack exports and adds it to a [`Setup`]. None of the pack's code runs here.

mod folder;
pub mod spec;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use folder::{Folder, Record, belongs, digest_of};
use spec::{Spec, Tool};

use crate::base::diagnostics::Fault;
use crate::descriptor::Catalog;
use crate::document::region::{Marked, normalize};
use crate::model::Surface;
use crate::model::instruction::Instruction;
use crate::model::prompt::Prompt;
use crate::model::remark::{Remarks, Weight};
use crate::model::setup::{Setup, WantedServer};
use crate::model::skill::Skill;
use crate::model::source::Source;
use crate::place::sources::Sources;
use crate::surfaces::loader::Loader;
use crate::surfaces::own_program::PROGRAM;
use crate::surfaces::prompts;
use crate::surfaces::servers::own_server::{SERVE_PACK, program_server};

pub const FILE_NAME: &str = "adapter.yaml";
pub const CONTEXT: &str = "ADAPTER.md";
pub const RECORD: &str = ".adapters-deploy.json";

/// A folder of instructions, skills, roles and tools.
#[derive(Clone, Debug)]
pub struct Pack {
    /// Its real path.
    pub folder: PathBuf,
    /// The instructions for the acting agent.
    pub context: String,
    pub skills: Vec<Skill>,
    pub roles: Vec<Prompt>,
    pub(crate) spec: Spec,
    pub(crate) remarks: Remarks,
}

impl Pack {
    pub fn id(&self) -> &str {
        &self.spec.template.id
    }

    pub fn name(&self) -> &str {
        self.spec.name()
    }

    pub fn version(&self) -> &str {
        &self.spec.template.version
    }

    pub fn tools(&self) -> &[Tool] {
        &self.spec.exports.tools
    }

    /// Roles that Python exports are taken as `pack deploy` froze them.
    pub(crate) fn read(folder: &Folder<'_>, catalog: &Catalog) -> Result<Pack> {
        let spec = folder.spec()?;
        let mut remarks = Remarks::default();
        let mut exported = Vec::new();
        if spec.role_exporter().is_some() {
            let subject = format!("the roles of the pack {}", spec.template.id);
            let advice = format!("run `adapters pack deploy {}`", folder.shown);
            match folder.record()? {
                Some(Record { roles: Some(roles), digest, .. }) => {
                    exported = roles;
                    if digest != digest_of(&folder.files()?) {
                        remarks
                            .note(&subject, format!("the pack has changed since they were frozen; {advice}"));
                    }
                }
                _ => remarks.add(
                    Weight::Skip,
                    None,
                    &subject,
                    format!("Python exports them, and only `pack` commands run it; {advice}"),
                ),
            }
        }
        let mut pack = Pack::with_roles(folder, spec, &exported, catalog)?;
        pack.remarks.extend(remarks);
        Ok(pack)
    }

    /// `exported` holds the source of each role that Python gave.
    pub(crate) fn with_roles(
        folder: &Folder<'_>,
        spec: Spec,
        exported: &[String],
        catalog: &Catalog,
    ) -> Result<Pack> {
        let text = folder.text(CONTEXT)?;
        let marked = Marked::parse(text.as_bytes()).map_err(|error| error.in_file(&folder.name(CONTEXT)))?;
        let mut pack = Pack {
            folder: folder.sources.root.to_owned(),
            context: normalize(&marked.outside()),
            skills: Vec::new(),
            roles: Vec::new(),
            remarks: Remarks::default(),
            spec: spec.clone(),
        };
        let children =
            |inner: Option<&str>| inner.map_or(Ok(Vec::new()), |inner| folder.children(spec::plain(inner)));
        for path in children(spec.exports.skills.as_deref())? {
            folder.real(&path)?;
            let Some(skill) = Skill::read(&pack.folder.join(&path), &folder.sources)? else { continue };
            for departure in &skill.departures {
                pack.remarks.note(&folder.name(&path), departure);
            }
            pack.skills.push(skill);
        }
        if let Some(missing) = spec.exports.skills.as_deref().filter(|it| !pack.folder.join(it).exists()) {
            pack.remarks.note(&folder.name(missing), "there is no such folder, so the pack has no skills");
        }
        for path in children(spec.role_folder())?.iter().filter(|path| path.ends_with(".md")) {
            pack.add_role(&folder.name(path), &folder.text(path)?, catalog)?;
        }
        for source in exported {
            pack.add_role(&folder.name(spec.role_exporter().unwrap_or_default()), source, catalog)?;
        }
        Ok(pack)
    }

    fn add_role(&mut self, file: &str, source: &str, catalog: &Catalog) -> Result<()> {
        let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        let mut role = prompts::load::read((file, source), None, &stem, Surface::Agents, None, catalog)?;
        // Hyphens are the one separator that every host takes.
        let name = role.name.replace('_', "-");
        self.context = self.context.replace(&format!("`{}`", role.name), &format!("`{name}`"));
        ensure!(
            self.roles.iter().all(|it| !it.name.eq_ignore_ascii_case(&name)),
            "{file}: two roles are called `{name}`"
        );
        role.name = name;
        self.roles.push(role);
        Ok(())
    }

    /// The same pack, as it will be once it is copied to `folder`.
    pub(crate) fn moved_to(mut self, folder: &Path) -> Pack {
        let skills = folder.join(spec::plain(self.spec.exports.skills.as_deref().unwrap_or_default()));
        self.skills.iter_mut().for_each(|skill| skill.folder = skills.join(&skill.name));
        Pack { folder: folder.to_owned(), ..self }
    }

    /// Fails if `setup` already has something of the same name.
    pub(crate) fn add_to(mut self, setup: &mut Setup, sources: &Sources<'_>) -> Result<()> {
        let taken = |kind: &str, name: &str| {
            format!("the pack {} has a {kind} `{name}`, and that name is taken", self.id())
        };
        for skill in &self.skills {
            ensure!(setup.skills.iter().all(|it| it.name != skill.name), taken("skill", &skill.name));
        }
        for role in &self.roles {
            ensure!(
                setup.agents.iter().all(|it| !it.name.eq_ignore_ascii_case(&role.name)),
                taken("role", &role.name)
            );
        }
        if !self.tools().is_empty() {
            let name = self.spec.server();
            ensure!(setup.servers.iter().all(|it| it.server.name != name), taken("server", &name));
            let folder =
                if sources.confined { sources.name(&self.folder) } else { self.folder.display().to_string() };
            let server =
                program_server(&name, PROGRAM, SERVE_PACK.map(String::from).into_iter().chain([folder]));
            setup.servers.push(WantedServer { server, ..WantedServer::default() });
            setup.served_packs.insert(name, self.folder.clone());
        }
        let source = |real: PathBuf| Source { key: sources.key(&real), real, ..Source::default() };
        if !self.context.is_empty() {
            let title = self.name().split_whitespace().collect::<Vec<_>>().join(" ");
            let text = format!("## {title}\n\n{}", demoted(&self.context));
            setup.instructions.push(Instruction::plain(source(self.folder.join(CONTEXT)), text));
        }
        self.skills.iter_mut().for_each(|skill| skill.source = source(skill.folder.clone()));
        self.roles.iter_mut().for_each(|role| role.source = source(self.folder.join(FILE_NAME)));
        setup.skills.extend(self.skills);
        setup.agents.extend(self.roles);
        setup.remarks.extend(self.remarks);
        Ok(())
    }
}

/// Adds the packs that `patterns` name to the setup. One that is `staged` counts in place of its folder.
pub fn load(patterns: &[String], staged: Option<&Pack>, loader: &mut Loader<'_>) {
    let mut packs: Vec<Pack> = staged.into_iter().cloned().collect();
    loader.each_match("packs", patterns, |loader, path, is_named| {
        let folder = loader.sources.real(path)?;
        let is_meant = is_named || folder.join(FILE_NAME).symlink_metadata().is_ok();
        if is_meant && packs.iter().all(|known| known.folder != folder) {
            let (name, machine) = (loader.sources.name(path), loader.sources.machine);
            let pack = Pack::read(&Folder::new(&folder, &name, machine), loader.catalog)?;
            ensure!(packs.iter().all(|it| it.id() != pack.id()), "two packs have the id `{}`", pack.id());
            packs.push(pack);
        }
        Ok(())
    });
    packs.sort_by(|one, other| one.id().cmp(other.id()));
    for pack in packs {
        if let Err(clash) = pack.add_to(&mut loader.setup, loader.sources) {
            loader.faults.push(Fault::new(&["packs"], clash.to_string()).hint("rename one of the two"));
        }
    }
}

/// Markdown with each heading two levels deeper, so that it stands under the pack's title.
fn demoted(text: &str) -> String {
    let mut fence: Option<&str> = None;
    let mut lines = Vec::new();
    for line in text.lines() {
        let bare = line.trim_start();
        let run = |sign: char| &bare[..bare.len() - bare.trim_start_matches(sign).len()];
        let marker = [run('`'), run('~')].into_iter().find(|marker| marker.len() >= 3);
        let level = if line.starts_with('#') { run('#').len() } else { 0 };
        let is_heading =
            (1..=6).contains(&level) && line[level..].chars().next().is_none_or(char::is_whitespace);
        match (fence, marker) {
            (None, Some(_)) => fence = marker,
            (Some(open), Some(marker)) if marker.starts_with(open) && bare.trim_end() == marker => {
                fence = None
            }
            _ => {}
        }
        let deeper = if is_heading && fence.is_none() { (6 - level).min(2) } else { 0 };
        lines.push("#".repeat(deeper) + line);
    }
    lines.join("\n")
}
