//! What each host is told in one folder: by the user's files, and by the regions that we plan.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::base::keys;
use crate::descriptor::{Host, Instructions, Place, Spot, Write};
use crate::model::Surface;
use crate::model::instruction::{Instruction, Trigger};
use crate::model::source::Source;
use crate::place::{Reader, Site};
use crate::surfaces::references::Passage;

/// Something that some hosts must be told. Hosts are indexes into [`Folder::readers`].
pub struct Message {
    pub instruction: Instruction,
    /// One line of a list that we word, which sends the model to a file.
    pub is_pointer: bool,
    /// The hosts that the manifest gives it to.
    pub given_to: BTreeSet<usize>,
    /// The hosts that read it before we wrote anything. No new file may take it from them.
    pub had_by: BTreeSet<usize>,
    /// The hosts that read it in a rule file, the user's or ours.
    pub in_rule_file_of: BTreeSet<usize>,
}

/// What we write between our markers in one file.
#[derive(Default)]
pub struct Region {
    /// Each message, with the hosts that need it here.
    pub messages: BTreeMap<usize, BTreeSet<usize>>,
    /// The keys of the files that it imports, with the hosts that need them.
    pub imports: BTreeMap<String, BTreeSet<usize>>,
}

pub struct Folder<'a> {
    pub site: &'a Site<'a>,
    pub key: String,
    pub readers: Vec<Reader<'a>>,
    pub messages: Vec<Message>,
    /// The messages before this one are files of the user's that the manifest does not name.
    first_source: usize,
    pub regions: BTreeMap<String, Region>,
    /// The messages that each file of the user's holds.
    pub users_files: HashMap<String, BTreeSet<usize>>,
}

pub fn block(host: &Host) -> &Instructions {
    host.descriptor.instructions.as_ref().expect("a reader of instructions has this block")
}

/// The same host, reading its folders of rules.
pub fn rule_reader<'a>(reader: &Reader<'a>, site: &Site<'_>) -> Reader<'a> {
    let spots = reader.host.prompt_spots(Surface::Instructions, reader.scope, site.machine);
    Reader::new(reader.host, reader.scope, spots, site.view)
}

/// True if `text` has all the lines of `part`, in one run.
fn says(text: &str, part: &str) -> bool {
    text.match_indices(part).any(|(at, _)| {
        let after = &text[at + part.len()..];
        (at == 0 || text[..at].ends_with('\n')) && (after.is_empty() || after.starts_with('\n'))
    })
}

impl Message {
    pub fn new(instruction: Instruction, given_to: BTreeSet<usize>) -> Message {
        Message {
            instruction,
            is_pointer: false,
            given_to,
            had_by: BTreeSet::new(),
            in_rule_file_of: BTreeSet::new(),
        }
    }
}

impl<'a> Folder<'a> {
    /// `sources` are the instructions that apply in the folder `key`.
    pub fn survey(
        site: &'a Site<'a>,
        at_root: &[Reader<'a>],
        key: &str,
        sources: &[&Instruction],
    ) -> Folder<'a> {
        let readers = at_root.iter().map(|reader| files_of(reader, key, site)).collect();
        let (messages, regions, users_files) = Default::default();
        let mut folder =
            Folder { site, key: key.to_owned(), readers, messages, first_source: 0, regions, users_files };
        let own_files: Vec<BTreeSet<String>> =
            folder.readers.iter().map(|it| it.spots.iter().map(|it| it.key.clone()).collect()).collect();
        folder.follow_imports();
        folder.read_users_files(sources, &own_files.into_iter().flatten().collect());
        for (index, reader) in at_root.iter().enumerate() {
            let rules = rule_reader(reader, site).within(key, site.view);
            let block = block(rules.host);
            let read: BTreeSet<usize> =
                folder.visible(index, None).flat_map(|it| folder.held_by(&it.key)).collect();
            for message in read {
                folder.messages[message].had_by.insert(index);
            }
            for message in folder.messages.iter_mut().filter(|_| key.is_empty() || block.nested) {
                if block
                    .rules
                    .as_ref()
                    .is_some_and(|it| rules.finds_file(&message.instruction.source, it, site.view).is_some())
                {
                    message.in_rule_file_of.insert(index);
                }
            }
        }
        folder.first_source = folder.messages.len() - sources.len();
        for message in folder.first_source..folder.messages.len() {
            let hosts = (0..folder.readers.len()).filter(|&host| folder.is_given(message, host));
            folder.messages[message].given_to = hosts.collect();
        }
        folder
    }

    /// A file that the user's own text imports is read too, and is the best place for ours.
    fn follow_imports(&mut self) {
        let (site, spots) = (self.site, self.readers.iter().flat_map(|reader| &reader.spots));
        let writable: BTreeSet<String> =
            spots.filter(|it| it.place.write != Write::Never).map(|it| it.key.clone()).collect();
        for reader in self.readers.iter_mut().filter(|it| block(it.host).import.is_some()) {
            for from in reader.spots.clone().into_iter().filter(|it| site.view.exists(&it.key)) {
                let text = site.view.user_text(&from.key);
                let passage = Passage::new(&text, &from.key);
                // It may import a file that we are about to create.
                let to_come =
                    passage.mentions().into_iter().map(|(_, key)| key).filter(|it| writable.contains(it));
                for key in passage.all_imports(site).into_iter().chain(to_come).map(|it| site.view.alias(&it))
                {
                    let is_open = writable.contains(&key) && !from.place.fragile;
                    let place = if is_open {
                        Place::plain()
                    } else if from.place.fragile {
                        from.place
                    } else {
                        Place::read_only()
                    };
                    reader.spots.insert(0, Spot { key, place, ..from.clone() });
                }
            }
        }
    }

    /// Makes a message of each host's file that is no source, and then of each source.
    fn read_users_files(&mut self, sources: &[&Instruction], hosts_files: &BTreeSet<String>) {
        let view = self.site.view;
        let all =
            self.readers.iter().flat_map(|it| &it.spots).flat_map(|it| it.hidden_by.iter().chain([&it.key]));
        let mut files = Vec::new();
        for key in all.collect::<BTreeSet<_>>().into_iter().filter(|key| view.is_users(key)) {
            let (text, real) = (view.user_text(key), view.real(key).unwrap_or_default());
            let is_known =
                sources.iter().any(|it| it.source.real == real || !it.is_rule() && it.text == text)
                    || files.iter().any(|(_, _, it)| *it == real);
            if !is_known && !text.is_empty() && hosts_files.contains(key) {
                let source = Source { key: key.clone(), real: real.clone(), ..Source::default() };
                self.messages.push(Message::new(Instruction::plain(source, text.clone()), BTreeSet::new()));
            }
            files.push((key, text, real));
        }
        self.messages.extend(sources.iter().map(|it| Message::new((*it).clone(), BTreeSet::new())));
        for (key, text, real) in files {
            let holds = |index: &usize| {
                let Instruction { source, text: part, trigger, .. } = &self.messages[*index].instruction;
                // A copy in another folder has links that lead elsewhere, but it was meant as the same.
                source.real == real || *trigger == Trigger::Always && says(&text, part)
            };
            self.users_files.insert(key.clone(), (0..self.messages.len()).filter(holds).collect());
        }
    }

    /// Whether the manifest gives a source to a host. Of main files that differ, and of rules
    /// that share a name, a host keeps its own, and one that has none gets the foremost.
    fn is_given(&self, message: usize, host: usize) -> bool {
        let (own, id) = (&self.messages[message].instruction, self.readers[host].host.id());
        if !own.is_for(id) {
            return false;
        }
        let is_rival = |other: &Instruction| {
            let are_main_files = own.is_main_file() && other.is_main_file() && own.hosts.is_none();
            are_main_files && other.source.host != own.source.host || own.is_namesake_of(other)
        };
        let beats_it = |other: usize| {
            let rival = &self.messages[other].instruction;
            let comes_first =
                (rival.readership, std::cmp::Reverse(other)) > (own.readership, std::cmp::Reverse(message));
            let comes_first = if own.is_rule() { other < message } else { comes_first };
            other != message
                && is_rival(rival)
                && (self.is_told(other, host, None) || comes_first && rival.is_for(id))
        };
        if self.is_told(message, host, None) {
            return true;
        }
        !(self.first_source..self.messages.len()).any(beats_it) && self.drifted_copy(message, host).is_none()
    }

    /// The host's own file, if that is no source and repeats most of the main file `message`.
    pub fn drifted_copy(&self, message: usize, host: usize) -> Option<&Source> {
        let source = Some(&self.messages[message].instruction).filter(|it| it.is_main_file())?;
        let is_copy = |it: &&Message| {
            let is_read = it.had_by.contains(&host);
            let lines = || it.instruction.text.lines().filter(|line| !line.trim().is_empty());
            let is_mostly_the_same = || {
                let known: BTreeSet<&str> = source.text.lines().collect();
                let shared = lines().filter(|line| known.contains(line)).count() * 2;
                shared >= lines().count()
                    && shared >= source.text.lines().filter(|line| !line.trim().is_empty()).count()
            };
            is_read && it.instruction.text != source.text && is_mostly_the_same()
        };
        self.messages[..self.first_source].iter().find(is_copy).map(|it| &it.instruction.source)
    }

    pub fn is_present(&self, key: &str) -> bool {
        self.users_files.contains_key(key) || self.regions.contains_key(key)
    }

    /// The host's places that nothing hides, were the file `added` there too.
    pub fn visible<'s>(&'s self, host: usize, added: Option<&'s str>) -> impl Iterator<Item = &'s Spot<'a>> {
        let hides = move |key: &String| self.is_present(key) || Some(key.as_str()) == added;
        self.readers[host].spots.iter().filter(move |spot| !spot.hidden_by.iter().any(hides))
    }

    /// True if the host surely reads `key`, once that exists.
    pub fn reads(&self, host: usize, key: &str) -> bool {
        self.visible(host, Some(key)).any(|spot| spot.key == key && !spot.place.fragile)
    }

    /// The messages that a file holds, in the user's text or in our region.
    pub fn held_by(&self, key: &str) -> impl Iterator<Item = usize> {
        let in_region = self.regions.get(key).into_iter().flat_map(|it| it.messages.keys());
        self.users_files.get(key).into_iter().flatten().chain(in_region).copied()
    }

    pub fn holds(&self, key: &str, message: usize) -> bool {
        self.users_files.get(key).is_some_and(|all| all.contains(&message))
            || self.regions.get(key).is_some_and(|it| it.messages.contains_key(&message))
    }

    /// True if the host surely gets the message, were the file `added` there too.
    pub fn is_told(&self, message: usize, host: usize, added: Option<&str>) -> bool {
        self.messages[message].in_rule_file_of.contains(&host)
            || self.visible(host, added).any(|spot| !spot.place.fragile && self.holds(&spot.key, message))
    }

    /// True if the host should get the message, and does not yet.
    pub fn lacks(&self, message: usize, host: usize) -> bool {
        let Message { given_to, had_by, .. } = &self.messages[message];
        let has_lost_it =
            || had_by.contains(&host) && !self.visible(host, None).any(|it| self.holds(&it.key, message));
        (given_to.contains(&host) || has_lost_it()) && !self.is_told(message, host, None)
    }
}

/// The files that a host reads in `folder`, with each glob replaced by the user's files that it matches.
fn files_of<'a>(at_root: &Reader<'a>, folder: &str, site: &Site<'_>) -> Reader<'a> {
    let mut reader = at_root.within(folder, site.view);
    let mut spots = Vec::new();
    for mut spot in std::mem::take(&mut reader.spots) {
        // Below the root, only a file that stands right in the folder is known to count.
        if !folder.is_empty() && keys::parent(&spot.key) != folder {
            spot.place = Place::read_only();
        }
        if spot.key.contains('*') {
            let files = site.view.matching(&spot.key).into_iter().filter(|it| site.view.is_users(it));
            spots.extend(files.map(|key| Spot { key, ..spot.clone() }));
        } else {
            spots.push(spot);
        }
    }
    reader.spots = spots;
    reader
}
