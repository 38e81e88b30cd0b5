//! Makes a text's relative links and `@imports` follow it into another folder.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::base::front_matter;
use crate::base::keys;
use crate::base::machine::{is_user_key, slashed};
use crate::base::markdown;
use crate::document::Span;
use crate::document::region::normalize;
use crate::place::Site;

/// Hosts follow no more imports than this, one inside the other.
pub const MAX_IMPORT_DEPTH: usize = 5;

/// Only Markdown and plain text are ever copied into another file. Any other could hold a secret.
fn is_prose(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    extension.starts_with("md") || extension == "markdown" || extension == "txt"
}

/// A text, and the key of the file that it stands in.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub text: &'a str,
    pub key: &'a str,
    /// What stands before a link's target that starts at the root rather than at this file.
    pub root_link: Option<&'a str>,
}

/// What becomes of a text's imports in the file that it is written to.
pub struct Imports<'a> {
    /// The line that imports a key, if all who need the text can follow it.
    pub line: &'a dyn Fn(&str) -> Option<String>,
    /// The real paths of files whose text these readers have already.
    pub told: &'a mut Vec<PathBuf>,
}

/// The path that leads from the folder `from` to `target`. Both are keys.
pub fn path_between(site: &Site<'_>, from: &str, target: &str) -> String {
    let absolute = |key: &str| match is_user_key(key) {
        true => site.machine.absolute(Path::new(key)),
        false => site.root.join(key),
    };
    let path = pathdiff::diff_paths(absolute(target), absolute(from)).unwrap_or_else(|| absolute(target));
    Some(slashed(&path)).filter(|path| !path.is_empty()).unwrap_or_else(|| ".".to_owned())
}

impl<'a> Passage<'a> {
    pub fn new(text: &'a str, key: &'a str) -> Passage<'a> {
        Passage { text, key, root_link: None }
    }

    /// The key that a link's path leads to. What leads nowhere from here may be meant from the
    /// root, or be no path at all, and so it stays as it was typed.
    fn link_target(&self, site: &Site<'_>, path: &str) -> Option<String> {
        if let Some(from_root) = self.root_link.and_then(|sign| path.strip_prefix(sign)) {
            // The root is that of the package which holds the rule, or else the project's.
            let mut candidates =
                keys::ancestors(self.key).skip(3).filter_map(|it| keys::resolve(it, from_root));
            return candidates.find(|it| site.view.is_users(it)).or_else(|| keys::resolve("", from_root));
        }
        if path.is_empty() || path.starts_with('/') || path.contains([':', '*']) {
            return None;
        }
        let target = keys::resolve(keys::parent(self.key), path)?;
        site.view.is_users(&percent_decode_str(&target).decode_utf8_lossy()).then_some(target)
    }

    /// The text as it should read in the folder `to`. Links to what `moves_along` are left alone.
    pub fn with_links_from(&self, site: &Site<'_>, to: &str, moves_along: impl Fn(&str) -> bool) -> String {
        let mut moved = String::with_capacity(self.text.len());
        let mut done = 0;
        if to != keys::parent(self.key) || self.root_link.is_some() {
            for span in markdown::link_targets(self.text) {
                let path = self.text[span.clone()].split(['#', '?']).next().unwrap_or_default();
                let Some(target) = self.link_target(site, path).filter(|it| !moves_along(it)) else {
                    continue;
                };
                let mut new = path_between(site, to, &target);
                if !path.contains(' ') {
                    new = new.replace(' ', "%20");
                }
                moved.extend([
                    &self.text[done..span.start],
                    &new,
                    if path.ends_with('/') { "/" } else { "" },
                ]);
                done = span.start + path.len();
            }
        }
        moved + &self.text[done..]
    }

    /// Each `@path`, and the key that it would lead to.
    pub fn mentions(&self) -> Vec<(Span, String)> {
        let target = |span: &Span| {
            let path = self.text[span.start + 1..span.end].split('#').next()?.replace("\\ ", " ");
            // A project's text never draws on files outside the project.
            match is_user_key(&path) {
                true => Some(path).filter(|_| is_user_key(self.key)),
                false => keys::resolve(keys::parent(self.key), &path),
            }
        };
        markdown::mentions(self.text)
            .into_iter()
            .filter_map(|span| Some((span.clone(), target(&span)?)))
            .collect()
    }

    /// The mentions that name a file of the user's.
    pub fn imports(&self, site: &Site<'_>) -> Vec<(Span, String)> {
        let mut all = self.mentions();
        all.retain(|(_, key)| site.view.is_users(key) && site.view.is_file(key));
        all
    }

    /// The keys of all files that it imports, directly or not.
    pub fn all_imports(&self, site: &Site<'_>) -> Vec<String> {
        let mut all: Vec<String> = Vec::new();
        let mut newest: Vec<String> = self.imports(site).into_iter().map(|(_, key)| key).collect();
        for _ in 0..MAX_IMPORT_DEPTH {
            for key in std::mem::take(&mut newest) {
                if key != self.key && !all.contains(&key) {
                    let text = site.view.user_text(&key);
                    newest.extend(Passage::new(&text, &key).imports(site).into_iter().map(|(_, key)| key));
                    all.push(key);
                }
            }
        }
        all
    }

    /// The text as it should read in the folder `to`, with its links and its imports.
    pub fn moved_to(&self, site: &Site<'_>, to: &str, imports: &mut Imports<'_>) -> String {
        self.moved_at_depth(site, to, imports, 0)
    }

    /// An import on a line of its own is replaced there. One inside a sentence leaves its path in
    /// the sentence, and what it stands for follows the text.
    fn moved_at_depth(&self, site: &Site<'_>, to: &str, imports: &mut Imports<'_>, depth: usize) -> String {
        let text = self.with_links_from(site, to, |_| false);
        let (mut moved, mut afterwards, mut done) = (String::new(), Vec::new(), 0);
        for (span, key) in Passage::new(&text, self.key).imports(site) {
            let real = site.view.real(&key).unwrap_or_default();
            let is_new = !imports.told.contains(&real);
            imports.told.push(real.clone());
            // Hosts pass over the import of a text whose suffix they do not know.
            let is_importable = key.ends_with(".md") || !is_prose(&real);
            let stands_for = match (imports.line)(&key).filter(|_| is_importable) {
                _ if !is_new => None,
                Some(line) => Some(line),
                None if is_prose(&real) && depth < MAX_IMPORT_DEPTH => {
                    let imported = normalize(&front_matter::body_of(&site.view.user_text(&key)));
                    Some(Passage::new(&imported, &key).moved_at_depth(site, to, imports, depth + 1))
                }
                None => None,
            };
            let path = format!("`{}`", site.machine.show(&key));
            let is_whole_line = (span.start == 0 || text[..span.start].ends_with('\n'))
                && text[span.end..].lines().next().is_none_or(|rest| rest.trim().is_empty());
            moved.push_str(&text[done..span.start]);
            done = span.end;
            if !is_whole_line {
                moved.push_str(&path);
                afterwards.extend(stands_for);
            } else if is_new {
                moved.push_str(&stands_for.unwrap_or_else(|| format!("Read {path}.")));
            }
        }
        moved.push_str(&text[done..]);
        normalize(&[vec![moved], afterwards].concat().join("\n\n"))
    }
}
