//! Which instruction files get the text, which import it, and which must carry what they hide.

use std::collections::BTreeSet;
use std::path::Path;

use crate::base::machine::{is_user_key, slashed};
use crate::base::template;
use crate::descriptor::{Host, Place, Spot};
use crate::place::cover::cover;
use crate::place::{Reader, View};

#[derive(Debug, Default)]
pub struct Placement {
    pub key: String,
    pub readers: Vec<usize>,
    /// Lines that import other files.
    pub imports: BTreeSet<String>,
    /// Files whose own text is repeated here, because this one hides them.
    pub carries: BTreeSet<String>,
    /// The text is not here but in a file that is imported.
    pub by_import: bool,
}

/// The line with which `host` imports `target` from the file `from`.
pub fn import_line(host: &Host, from: &str, target: &str) -> Option<String> {
    let source = host.descriptor.instructions.as_ref()?.import.as_ref().filter(|_| !is_user_key(from))?;
    let path = pathdiff::diff_paths(target, Path::new(from).parent()?)?;
    template::render(source, &minijinja::context!(path => slashed(&path))).ok()
}

/// True if `text`, in the file `from`, already imports `target`.
pub fn imports(host: &Host, from: &str, text: &str, target: &str) -> bool {
    let spellings =
        import_line(host, from, target).map(|line| [line.replace(target, &format!("./{target}")), line]);
    spellings
        .is_some_and(|spellings| text.split_whitespace().any(|word| spellings.iter().any(|it| it == word)))
}

/// `is_source` tells the files whose own text the manifest already holds, and `repeats` a text that
/// says some of what the manifest does.
pub fn place(
    readers: &mut [Reader<'_>],
    view: &dyn View,
    is_source: impl Fn(&str) -> bool,
    repeats: impl Fn(&str) -> bool,
) -> Vec<Placement> {
    follow_imports(readers, view);
    let own_text = |key: &str| if is_source(key) { String::new() } else { view.user_text(key) };
    let is_present = |key: &str| view.exists(key) && (!view.is_ours(key) || !view.user_text(key).is_empty());
    let picks = cover(readers, |key| {
        is_present(key).then(|| view.matching(key).iter().any(|it| !own_text(it).is_empty()))
    });
    let mut placements: Vec<Placement> =
        picks.into_iter().map(|(key, readers)| Placement { key, readers, ..Placement::default() }).collect();

    for placement in placements.iter_mut().filter(|it| !is_present(&it.key)) {
        for reader in readers.iter() {
            let newly_hidden = |spot: &&Spot<'_>| {
                spot.hidden_by.contains(&placement.key) && !spot.hidden_by.iter().any(|it| is_present(it))
            };
            let hidden = reader.spots.iter().filter(newly_hidden).flat_map(|spot| view.matching(&spot.key));
            for key in hidden.filter(|key| !own_text(key).is_empty()) {
                match import_line(reader.host, &placement.key, &key) {
                    Some(line) => placement.imports.insert(line),
                    None => placement.carries.insert(key),
                };
            }
        }
    }

    // The file with the most readers holds the text, and others import it where all their readers can.
    let Some(main) = (0..placements.len()).rev().max_by_key(|&index| placements[index].readers.len()) else {
        return placements;
    };
    let holders = std::iter::once(main).chain(0..placements.len()).collect::<Vec<_>>();
    let mut imported = BTreeSet::new();
    for index in (0..placements.len()).filter(|&index| index != main).chain([main]) {
        let found = holders.iter().filter(|&&holder| holder != index && !imported.contains(&index)).find_map(
            |&holder| {
                let (from, to) = (&placements[index], &placements[holder]);
                let only_here = from.readers.iter().filter(|reader| !to.readers.contains(reader));
                let lines: Option<BTreeSet<String>> =
                    only_here.map(|&it| import_line(readers[it].host, &from.key, &to.key)).collect();
                // Two files that both hold the user's text may well say the same.
                let own = own_text(&from.key);
                let doubles = to.carries.contains(&from.key)
                    || repeats(&own)
                    || !own.is_empty() && !own_text(&to.key).is_empty();
                Some((holder, lines?)).filter(|_| !doubles && !to.by_import && !is_source(&from.key))
            },
        );
        if let Some((holder, lines)) = found {
            imported.insert(holder);
            let readers = placements[index].readers.clone();
            placements[holder].readers.extend(readers);
            placements[index].imports.extend(lines);
            placements[index].by_import = true;
        }
    }
    placements
}

/// A file that the user's own text imports is read too, and is the best place for ours.
fn follow_imports(readers: &mut [Reader<'_>], view: &dyn View) {
    let all = readers.iter().flat_map(|reader| &reader.spots).filter(|spot| !spot.key.contains('*'));
    let known: BTreeSet<String> = all.map(|spot| spot.key.clone()).collect();
    for reader in readers
        .iter_mut()
        .filter(|it| it.host.descriptor.instructions.as_ref().is_some_and(|it| it.import.is_some()))
    {
        for from in reader.spots.clone() {
            let text = view.user_text(&from.key);
            for key in
                known.iter().filter(|key| !text.is_empty() && imports(reader.host, &from.key, &text, key))
            {
                reader.spots.insert(0, Spot { key: key.clone(), place: Place::plain(), ..from.clone() });
            }
        }
    }
}
