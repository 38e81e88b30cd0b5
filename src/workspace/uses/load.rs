//! Adds the sources' skills, roles, commands and instructions to a setup, and keeps their files in the project.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::package::{FILE_KEYS, Part};
use super::{Used, Uses, tree};
use crate::base::diagnostics::Problems;
use crate::base::keys;
use crate::model::artifact::{Artifact, Content};
use crate::model::manifest::Manifest;
use crate::model::prompt::Prompt;
use crate::model::remark::Weight;
use crate::model::server::Text;
use crate::model::setup::Setup;
use crate::model::source::Source;
use crate::model::{Noun, Subject, Surface};
use crate::place::Empty;
use crate::place::sources::Sources;
use crate::reconcile::Ledger;
use crate::surfaces;
use crate::surfaces::loader::Loader;
use crate::workspace::packs;

/// Who has each name: a source, or `None` for the project.
type Owners = HashMap<Subject, Option<String>>;

impl Used {
    /// Reads one part's files from the cache, and says where they will stand in the project.
    fn load(&self, part: &Part, outer: &Loader<'_>) -> Result<Setup> {
        let mut named_files = part.manifest.as_object().cloned().unwrap_or_default();
        named_files.retain(|key, _| FILE_KEYS.contains(&&**key));
        let manifest: Manifest = serde_json::from_value(Value::Object(named_files))?;
        let sources = Sources::new(&self.folder, true, outer.sources.machine);
        let mut loader = Loader::new(outer.catalog, &sources, &Empty);
        loader.dialect = part.dialect.as_ref().and_then(|id| outer.catalog.get(id));
        let dialect = loader.dialect;
        for (surface, handler) in surfaces::all() {
            loader.dialect = dialect.filter(|_| surface != Surface::Instructions);
            handler.load(&manifest, &mut loader);
        }
        packs::load(&manifest.packs, None, &mut loader);
        let Loader { mut setup, faults, problems, .. } = loader;
        if let Some(error) =
            problems.into_iter().chain(faults.into_iter().map(|it| anyhow::anyhow!(it.message))).next()
        {
            return Err(error);
        }

        let key = &self.named.key;
        let from_home = key.starts_with('~').then(|| outer.sources.machine.absolute(Path::new(key)));
        let home = from_home.unwrap_or(outer.sources.root.join(key));
        let moved = |real: &Path| home.join(real.strip_prefix(&self.folder).unwrap_or(real));
        let place = |source: &mut Source| source.key = keys::below(key, &source.key);
        for skill in &mut setup.skills {
            skill.folder = moved(&skill.folder);
            skill.source.key = outer.sources.key(&skill.folder);
        }
        for instruction in &mut setup.instructions {
            place(&mut instruction.source);
            // It is no host's own file here, so it competes with none.
            instruction.source.host = None;
        }
        setup.agents.iter_mut().chain(&mut setup.commands).for_each(|it| place(&mut it.source));
        for wanted in &mut setup.servers {
            let Some(folder) = setup.served_packs.get_mut(&wanted.server.name) else { continue };
            *folder = moved(folder);
            let shown =
                if outer.sources.confined { outer.sources.key(folder) } else { folder.display().to_string() };
            wanted.server.args.last_mut().into_iter().for_each(|arg| *arg = Text::literal(&shown));
        }
        Ok(setup)
    }

    /// Adds a part beneath what the setup has.
    fn add(&self, part: &Part, mut theirs: Setup, setup: &mut Setup, owners: &mut Owners) {
        let name = &self.named.name;
        let remarks = &mut setup.remarks;
        for (what, reason) in &part.left {
            remarks.add(Weight::Skip, None, what, reason);
        }
        for unreadable in &theirs.unreadable {
            let problem = unreadable.error.downcast_ref::<Problems>().and_then(|all| all.0.first());
            let reason = problem.map_or_else(
                || format!("{:#}", unreadable.error),
                |it| format!("line {}: {}", it.line, it.message),
            );
            remarks.add(Weight::Skip, None, &format!("{} of {name}", unreadable.key), reason);
        }
        // A host tells two plugins' things apart by the plugin's name, so here that goes before a name that is taken.
        let is_own = |subject: Subject| owners.get(&subject) == Some(&Some(name.clone()));
        let rename = |noun: Noun, prompts: &mut Vec<Prompt>| {
            for prompt in prompts.iter_mut().filter(|it| is_own(noun.named(it.name.to_lowercase()))) {
                prompt.name = format!("{}-{}", part.name, prompt.name);
            }
        };
        rename(Noun::Role, &mut theirs.agents);
        rename(Noun::Command, &mut theirs.commands);
        let mut claim = |noun: Noun, wanted: &str| {
            let subject = noun.named(wanted.to_lowercase());
            let (weight, owner) = match owners.get(&subject) {
                None => return owners.insert(subject, Some(name.clone())).is_none(),
                Some(None) => (Weight::Note, "the project"),
                Some(Some(other)) => (Weight::Skip, other.as_str()),
            };
            remarks.add(
                weight,
                None,
                &subject,
                format!("the one in {name} is not used, because {owner} has one of this name"),
            );
            false
        };
        theirs.skills.retain(|it| claim(Noun::Skill, &it.name));
        theirs.agents.retain(|it| claim(Noun::Role, &it.name));
        theirs.commands.retain(|it| claim(Noun::Command, &it.name));
        theirs.instructions.retain(|it| !it.is_rule() || claim(Noun::Rule, &it.name));
        theirs.servers.retain(|it| claim(Noun::Server, &it.server.name));

        setup.skills.extend(theirs.skills);
        setup.agents.extend(theirs.agents);
        setup.commands.extend(theirs.commands);
        // What comes later in a text weighs more, so the project's own stays last.
        setup.instructions.splice(0..0, theirs.instructions);
        setup.servers.extend(theirs.servers);
        setup.served_packs.extend(theirs.served_packs);
        setup.remarks.extend(theirs.remarks);
    }
}

impl Uses {
    pub(crate) fn load(&self, loader: &mut Loader<'_>) -> Result<()> {
        let servers = loader.setup.servers.iter().map(|it| (Noun::Server, &it.server.name));
        let named = loader.setup.named_sources().map(|(noun, name, _)| (noun, name)).chain(servers);
        let mut owners: Owners = named
            .filter(|_| !self.0.is_empty())
            .map(|(noun, name)| (noun.named(name.to_lowercase()), None))
            .collect();
        for used in &self.0 {
            for part in &used.package.contents.parts {
                let theirs = used
                    .load(part, loader)
                    .map_err(|error| anyhow::anyhow!("the source {}: {error:#}", used.named.name))?;
                used.add(part, theirs, &mut loader.setup, &mut owners);
            }
        }
        Ok(())
    }

    /// Lets links and imports find the sources' files before they are in the project.
    pub(crate) fn show_in(&self, ledger: &Ledger<'_>) {
        ledger.mount(self.0.iter().map(|used| (used.named.key.clone(), used.folder.clone())).collect());
    }

    /// Each source's files, less the skills of which `rendered` has an exact copy.
    pub(crate) fn copies(&self, rendered: &[Artifact], hosts: &BTreeSet<String>) -> Vec<Artifact> {
        let mut skills: HashMap<&String, Vec<&Content>> = HashMap::new();
        for artifact in rendered.iter().filter(|it| it.subject.noun == Noun::Skill) {
            artifact.sources.iter().for_each(|key| skills.entry(key).or_default().push(&artifact.content));
        }
        let copy = |used: &Used| {
            let mut files = used.package.files.clone();
            for skill in used.package.contents.free_skills.keys() {
                let own = tree::inside(&files, skill);
                let paths: Vec<String> = own.keys().map(|path| keys::below(skill, path)).collect();
                if skills
                    .get(&keys::below(&used.named.key, skill))
                    .is_some_and(|copies| copies.contains(&&Content::Files(own)))
                {
                    paths.iter().for_each(|path| drop(files.remove(path)));
                }
            }
            let artifact = Artifact::new(used.named.key.clone(), Noun::Source.named(&used.named.name), "");
            Artifact { content: Content::Files(files), hosts: hosts.clone(), ..artifact }
        };
        self.0.iter().map(copy).collect()
    }
}
