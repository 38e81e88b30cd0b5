//! What someone must see before a source is taken: text that hides, and whatever runs or widens.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use regex_lite::Regex;
use serde_json::Value;

use super::package::{self, CONTENTS, Package};
use super::tree;
use crate::base::front_matter::FrontMatter;
use crate::base::{digest, keys};
use crate::descriptor::Catalog;
use crate::document::{Document, Format};
use crate::model::skill;

/// The places in a manifest that start a program or widen what an agent may do.
const WIDENING: [&str; 7] = [
    "/servers",
    "/hooks",
    "/secrets",
    "/settings",
    "/permissions/allow",
    "/guard/disable",
    "/guard/allow_roots",
];

/// Tags and variation selectors carry text that nobody sees, and the rest change its order.
fn is_hidden(c: char) -> bool {
    matches!(c, '\u{E0001}'..='\u{E007F}' | '\u{E0100}'..='\u{E01EF}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// The flags of England, Scotland and Wales are spelled with tags.
fn without_flags(line: &str) -> String {
    let flag = |region: &str| {
        let tags = region.chars().filter_map(|c| char::from_u32(0xE0000 + u32::from(c)));
        ['\u{1F3F4}'].into_iter().chain(tags).chain(['\u{E007F}']).collect::<String>()
    };
    ["gbeng", "gbsct", "gbwls"].iter().fold(line.to_owned(), |line, region| line.replace(&flag(region), ""))
}

/// `folder` is where the package's files stand in their source.
pub fn refuse_hidden_text(package: &Package, folder: &str) -> Result<()> {
    for (path, blob) in &package.files {
        // A zero byte must not hide what a model would still be sent.
        let is_prose = path.contains(".md") || package.contents.prompts.contains(path);
        let text = tree::text_of(blob).or(is_prose.then(|| tree::decoded(blob))).unwrap_or_default();
        let lines = [path.as_str()].into_iter().chain(text.lines()).enumerate();
        for (number, line) in lines.filter(|(_, line)| !line.is_ascii() && line.contains(is_hidden)) {
            if let Some(hidden) = without_flags(line).chars().find(|c| is_hidden(*c)) {
                let place = match path.as_str() {
                    CONTENTS => "its manifest".to_owned(),
                    _ => format!("{}:{}", keys::below(folder, path).replace(is_hidden, "?"), number.max(1)),
                };
                bail!("{place} holds the hidden character U+{:04X}, so nothing is taken", u32::from(hidden));
            }
        }
    }
    Ok(())
}

/// All that needs a yes in one source.
pub struct Code {
    pub lines: Vec<String>,
    /// Of those lines, and of the files that their programs could be. `None` if there are no lines.
    pub hash: Option<String>,
}

fn in_manifests(package: &Package) -> Vec<String> {
    let mut lines = Vec::new();
    for manifest in package.contents.parts.iter().map(|part| &part.manifest) {
        for pointer in WIDENING {
            let place = pointer[1..].replace('/', ".");
            match manifest.pointer(pointer) {
                Some(Value::Object(map)) => {
                    lines.extend(map.iter().map(|(key, it)| format!("{place}.{key}: {it}")))
                }
                Some(Value::Array(items)) => lines.extend(items.iter().map(|it| format!("{place}: {it}"))),
                _ => {}
            }
        }
        // On some hosts this spares edits the prompt that they would get.
        lines.extend((manifest["access"] == "workspace").then(|| "access: workspace".to_owned()));
    }
    lines
}

/// What hosts run or allow because a skill, role or command says so.
fn in_prompts(package: &Package, catalog: &Catalog) -> Vec<String> {
    let layouts: Vec<_> =
        catalog.hosts().filter_map(|host| host.descriptor.plugins.as_ref()?.layout.as_ref()).collect();
    let grants: BTreeSet<&str> =
        layouts.iter().flat_map(|it| &it.grants).map(String::as_str).chain(["extra"]).collect();
    let runs: Vec<Regex> =
        layouts.iter().flat_map(|it| &it.runs).filter_map(|it| Regex::new(it).ok()).collect();
    let has_packs = package.values("packs").next().is_some();
    let mut lines = Vec::new();
    for (path, blob) in &package.files {
        let is_skill = keys::file_name(path).eq_ignore_ascii_case(skill::FILE_NAME);
        if !(is_skill || package.contents.prompts.contains(path) || has_packs && path.ends_with(".md")) {
            continue;
        }
        let text = tree::decoded(blob);
        let fields = match Format::of_path(path) {
            Some(format) => Document::parse(format, blob.bytes()).map(|it| it.value()).ok(),
            None => FrontMatter::lenient(path, &text).map(|it| it.fields()).ok(),
        };
        let fields = fields.unwrap_or_default();
        lines.extend((fields["access"] == "workspace").then(|| format!("{path}: access: workspace")));
        lines.extend(grants.iter().filter_map(|key| Some(format!("{path}: {key}: {}", fields.get(key)?))));
        if text.contains('!') {
            lines.extend(
                runs.iter()
                    .flat_map(|it| it.find_iter(&text))
                    .map(|it| format!("{path}: runs {:?}", it.as_str().trim())),
            );
        }
    }
    lines
}

pub fn code(package: &Package, catalog: &Catalog) -> Code {
    let mut lines = in_manifests(package);
    let has_python = package.files.keys().any(|path| path.ends_with(".py"));
    lines.extend(
        package
            .values("packs")
            .filter(|_| has_python)
            .map(|packs| format!("packs, whose tools are programs: {packs}")),
    );
    lines.extend(in_prompts(package, catalog));
    let said = lines.join("\n");
    // Prose can change without a new yes, unless one of the programs is given it.
    let may_run = |(path, _): &(&String, _)| {
        *path != CONTENTS && (!path.ends_with(".md") || said.contains(&format!("/{path}")))
    };
    let hash = || {
        digest::sha256(format!("{said}\n{}", package::hash(package.files.iter().filter(may_run))).as_bytes())
    };
    Code { hash: (!lines.is_empty()).then(hash), lines }
}
