//! Finds the items of long lists without searching a list again for each one.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde_json::Value;

use crate::document::value;
use crate::model::artifact::Slot;

type Keys = Vec<String>;
/// The index of each item by its id.
type Positions = HashMap<String, usize>;

/// An item that is taken out keeps its place until [`Items::sweep`], so no index changes before that.
#[derive(Default)]
pub struct Items {
    /// By the keys of a list, and those that lead to an item's id.
    positions: RefCell<HashMap<(Keys, Keys), Positions>>,
    taken_out: BTreeMap<Keys, BTreeSet<usize>>,
}

/// The list, key and id of an item. One below a `*` can stand in any of several lists, so it is searched for.
fn indexed(slot: &Slot) -> Option<(&Keys, &Keys, &String)> {
    match slot {
        Slot::Item { list, key, id } if !list.iter().any(|it| it == "*") => Some((list, key, id)),
        _ => None,
    }
}

impl Items {
    /// Like [`Slot::find`].
    pub fn find(&self, slot: &Slot, root: &Value) -> Option<Keys> {
        let Some((list, key, id)) = indexed(slot) else { return slot.find(root) };
        let mut lists = self.positions.borrow_mut();
        let positions = lists.entry((list.clone(), key.clone())).or_insert_with(|| {
            let items = value::get(root, list).and_then(Value::as_array).into_iter().flatten();
            // Of two with one id, the first counts.
            let last_first = items.collect::<Vec<_>>().into_iter().enumerate().rev();
            last_first
                .filter_map(|(at, item)| Some((value::get(item, key)?.as_str()?.to_owned(), at)))
                .collect()
        });
        Some([&list[..], &[positions.get(id)?.to_string()]].concat())
    }

    /// Notes that the slot's item now ends its list.
    pub fn appended(&mut self, slot: &Slot, root: &Value) {
        let Some((list, key, id)) = indexed(slot) else { return };
        let length = value::get(root, list).and_then(Value::as_array).map_or(0, Vec::len);
        if let Some(positions) = self.positions.get_mut().get_mut(&(list.clone(), key.clone())) {
            positions.insert(id.clone(), length.saturating_sub(1));
        }
    }

    /// False if the slot is not one that is indexed here.
    pub fn take_out(&mut self, slot: &Slot) -> bool {
        let Some((list, key, id)) = indexed(slot) else { return false };
        let positions = self.positions.get_mut().get_mut(&(list.clone(), key.clone()));
        self.taken_out.entry(list.clone()).or_default().extend(positions.and_then(|all| all.remove(id)));
        true
    }

    /// Closes the gaps in `root`, and forgets all positions.
    pub fn sweep(&mut self, root: &mut Value) {
        for (list, gone) in std::mem::take(self).taken_out {
            if let Some(Value::Array(items)) = value::get_mut(root, &list) {
                let kept = std::mem::take(items).into_iter().enumerate().filter(|(at, _)| !gone.contains(at));
                *items = kept.map(|(_, item)| item).collect();
            }
        }
    }
}
