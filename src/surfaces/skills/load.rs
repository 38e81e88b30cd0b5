//! Reads a skill's folder and checks it against the Agent Skills specification.

use std::path::Path;

use anyhow::{Context, Result};

use crate::base::diagnostics::Fault;
use crate::base::files;
use crate::base::front_matter::FrontMatter;
use crate::model::artifact::{Blob, Files};
use crate::model::skill::{FILE_NAME, Skill};
use crate::place::sources::Sources;
use crate::surfaces::loader::Loader;

pub const MAX_NAME: usize = 64;
const MAX_DESCRIPTION: usize = 1024;
const MAX_COMPATIBILITY: usize = 500;

impl Skill {
    /// `None` if the folder holds no skill.
    pub fn read(folder: &Path, sources: &Sources<'_>) -> Result<Option<Skill>> {
        Skill::read_as_it_is(folder, sources)?.map(|(skill, conforms)| conforms.map(|()| skill)).transpose()
    }

    /// The skill whatever its front matter says, and the faults in that.
    pub fn read_as_it_is(folder: &Path, sources: &Sources<'_>) -> Result<Option<(Skill, Result<()>)>> {
        let real = sources.real(folder)?;
        if ![FILE_NAME, "skill.md"].iter().any(|name| real.join(name).symlink_metadata().is_ok()) {
            return Ok(None);
        }
        let mut files = sources.files(&real).with_context(|| sources.name(folder))?;
        let name = sources.name(&folder.join(FILE_NAME));
        let main = files
            .remove(FILE_NAME)
            .or_else(|| files.remove("skill.md"))
            .context("its SKILL.md is not a file")?;
        // Hosts do not find front matter behind a BOM.
        let text = files::decode(main.bytes(), &name)?;
        let front = FrontMatter::parse(&name, &text);
        let description = match &front {
            Ok(front) => front.text("description"),
            Err(_) => FrontMatter::lenient(&name, &text).ok().and_then(|front| front.text("description")),
        };
        files.insert(FILE_NAME.to_owned(), Blob::text(text, main.mode()));
        let folder_name = crate::base::machine::normalize(folder)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let conforms = front.and_then(|front| front.source.refuse(faults(&front, &folder_name)));
        let description = description.unwrap_or_default();
        Ok(Some((Skill { name: folder_name, description, folder: real, files }, conforms)))
    }

    /// Its files under another name, which the front matter must repeat.
    pub fn files_named(&self, name: &str) -> Files {
        let mut files = self.files.clone();
        let main = &self.files[FILE_NAME];
        let mut text = String::from_utf8_lossy(main.bytes()).into_owned();
        if let Some(front) = FrontMatter::parse("", &text).ok().filter(|front| front.text("name").is_some()) {
            text.replace_range(front.source.root.locate(&["name".to_owned()]).1, name);
        }
        files.insert(FILE_NAME.to_owned(), Blob::text(text, main.mode()));
        files
    }
}

pub fn is_name(name: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
    name.chars().count() <= MAX_NAME && name.split('-').all(is_word)
}

fn faults(front: &FrontMatter, folder_name: &str) -> Vec<Fault> {
    let mut faults = Vec::new();
    let missing = |key: &str| {
        Fault::new(&[key], format!("a skill needs a `{key}`"))
            .hint("open the file with `name:` and `description:` between `---` lines")
    };
    match front.text("name") {
        None => faults.push(missing("name")),
        Some(name) if !is_name(&name) => {
            faults.push(Fault::new(&["name"], "this is not a skill's name").hint(format!(
                "use at most {MAX_NAME} lowercase letters and digits, with single hyphens between"
            )))
        }
        Some(name) if name != folder_name => faults.push(
            Fault::new(&["name"], "a skill's name must be its folder's")
                .hint(format!("the folder is `{folder_name}`")),
        ),
        Some(_) => {}
    }
    if front.text("description").is_none_or(|text| text.trim().is_empty()) {
        faults.push(missing("description"));
    }
    for (key, limit) in [("description", MAX_DESCRIPTION), ("compatibility", MAX_COMPATIBILITY)] {
        if front.text(key).is_some_and(|text| text.trim().chars().count() > limit) {
            faults.push(
                Fault::new(&[key], format!("`{key}` is longer than {limit} characters"))
                    .hint("move detail to the body"),
            );
        }
    }
    faults
}

impl Loader<'_> {
    pub fn skill(&mut self, path: &Path, outright: bool) -> Result<()> {
        let folder =
            if path.file_name().is_some_and(|name| name == FILE_NAME) { path.parent() } else { None };
        let folder = folder.unwrap_or(path);
        let Some(skill) = Skill::read(folder, self.sources)? else {
            let reason = format!("{} holds no {}", self.sources.name(folder), FILE_NAME);
            anyhow::ensure!(!outright, reason);
            if folder.is_dir() {
                self.setup.remarks.note("skills", reason);
            }
            return Ok(());
        };
        if let Some(first) = self.setup.skills.iter().find(|known| known.name == skill.name) {
            let (first, second) = (self.sources.name(&first.folder), self.sources.name(&skill.folder));
            anyhow::ensure!(first == second, "two skills are called `{}`: {first} and {second}", skill.name);
            return Ok(());
        }
        self.setup.skills.push(skill);
        Ok(())
    }
}
