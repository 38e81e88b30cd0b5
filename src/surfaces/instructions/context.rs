//! What a host sends its model of instruction files, their imports and rules.

use std::path::{Path, PathBuf};

use super::rule;
use crate::base::front_matter::FrontMatter;
use crate::base::machine::{normalize, slashed};
use crate::base::markdown;
use crate::descriptor::Instructions;
use crate::model::instruction::Trigger;
use crate::model::{Scope, Surface};
use crate::surfaces::context::{Arrived, ModelContext, Piece};
use crate::surfaces::item::{Item, Status};
use crate::surfaces::references::MAX_IMPORT_DEPTH;

pub fn add(context: &mut ModelContext<'_>) {
    let Some(block) = context.host.descriptor.instructions.as_deref() else { return };
    let mut reader = Reader { context, block, sent: Vec::new(), pieces: Vec::new() };
    // A hidden file comes last, since another may import it.
    let mut items: Vec<&Item> = reader.context.items_of(Surface::Instructions).collect();
    items.sort_by_key(|item| item.status != Status::Active);
    for item in items {
        reader.file(item, &reader.context.path_of(item), 0);
    }
    let pieces = with_repeats_marked(reader.pieces);
    context.pieces.extend(pieces);
}

struct Reader<'c, 'a> {
    context: &'c mut ModelContext<'a>,
    block: &'a Instructions,
    sent: Vec<SentFile>,
    pieces: Vec<Piece>,
}

struct SentFile {
    real: PathBuf,
    is_import: bool,
    /// Its position among the pieces.
    piece: usize,
}

impl Reader<'_, '_> {
    /// `depth` counts the imports that lead from `item` to `path`.
    fn file(&mut self, item: &Item, path: &Path, depth: usize) {
        let Some((real, text)) = self.context.read(item, path) else { return };
        let (text, trigger) = if depth == 0 { self.body(item, text) } else { (text, Trigger::Always) };
        let text = text.trim().to_owned();
        let is_active = item.status == Status::Active;
        let budgets = self.context.host.descriptor.context.as_deref();
        if let Some(sent) = self.sent.iter().find(|sent| sent.real == real) {
            if self.repeats_imports() && is_active && (depth > 0 || sent.is_import) {
                let piece = &mut self.pieces[sent.piece];
                (piece.bytes, piece.arrived) = (piece.bytes + text.len(), Arrived::Twice);
            }
            return;
        }
        let is_same_text = self.pieces.iter().any(|piece| piece.bytes > 0 && piece.text == text);
        if text.is_empty() || is_same_text && (budgets.is_some_and(|it| it.drops_repeats) || !is_active) {
            return;
        }
        let limit = if depth == 0 { self.limit(item) } else { usize::MAX };
        let (bytes, arrived) = match trigger {
            _ if !is_active => (0, Arrived::Missing),
            Trigger::Always if text.len() > limit => (limit, Arrived::Cut),
            Trigger::Always => (text.len(), Arrived::Whole),
            Trigger::Files | Trigger::Topic | Trigger::Manual => (0, Arrived::OnDemand),
        };
        let imports =
            if bytes > 0 && depth < MAX_IMPORT_DEPTH { self.imports(&text, path) } else { Vec::new() };
        let name = if depth == 0 { item.file.clone() } else { self.name_of(path) };
        self.pieces.push(Piece {
            surface: Surface::Instructions,
            name,
            bytes,
            arrived,
            text,
            is_listed: false,
        });
        if bytes > 0 {
            self.sent.push(SentFile { real, is_import: depth > 0, piece: self.pieces.len() - 1 });
        }
        for import in imports {
            self.file(item, &import, depth + 1);
        }
    }

    /// A rule's text without its front matter, and when it is sent. Any other file is sent as it is.
    fn body(&self, item: &Item, text: String) -> (String, Trigger) {
        let rules = self.block.rules.as_ref().filter(|_| item.facts["text"].is_string());
        let Some((rules, front)) = rules.zip(FrontMatter::lenient(&item.file, &text).ok()) else {
            return (text, Trigger::Always);
        };
        let trigger = rule::condition(&front.fields(), Some(rules), &[]).map_or(Trigger::Manual, |it| it.0);
        (front.body, trigger)
    }

    fn repeats_imports(&self) -> bool {
        self.context.host.descriptor.context.as_ref().is_some_and(|it| it.repeats_imports)
    }

    fn limit(&self, item: &Item) -> usize {
        let machine = &self.context.workspace.machine;
        let spots = Scope::ALL
            .into_iter()
            .flat_map(|scope| self.context.host.spots(Surface::Instructions, scope, machine));
        let mut own = spots.filter(|spot| item.file.trim_start_matches("../") == machine.show(&spot.key));
        own.find_map(|spot| spot.place.limit).unwrap_or(usize::MAX)
    }

    fn imports(&self, text: &str, from: &Path) -> Vec<PathBuf> {
        let follows = self.block.import.is_some() || self.repeats_imports();
        let Some(folder) = from.parent().filter(|_| follows) else { return Vec::new() };
        let machine = &self.context.workspace.machine;
        let target = |word: &str| normalize(&folder.join(machine.absolute_or(word)));
        markdown::mentions(text).into_iter().map(|span| target(&text[span.start + 1..span.end])).collect()
    }

    fn name_of(&self, path: &Path) -> String {
        let machine = &self.context.workspace.machine;
        path.strip_prefix(&self.context.workspace.root)
            .map_or_else(|_| machine.show(&machine.key(path)), slashed)
    }
}

/// A text that is sent, and that another file which is sent holds too, arrives twice.
fn with_repeats_marked(mut pieces: Vec<Piece>) -> Vec<Piece> {
    for index in 0..pieces.len() {
        let own = &pieces[index];
        let holds_it = |(other, piece): (usize, &Piece)| {
            other != index && piece.arrived == Arrived::Whole && piece.text.contains(&own.text)
        };
        if own.arrived == Arrived::Whole && pieces.iter().enumerate().any(holds_it) {
            pieces[index].arrived = Arrived::Twice;
        }
    }
    pieces
}
