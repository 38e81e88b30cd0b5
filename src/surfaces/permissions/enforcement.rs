//! Decides what enforces each rule on one host.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::matching::{covers, same_pattern_key};
use super::spelling::{Entry, Found};
use crate::base::machine::{Machine, Os};
use crate::descriptor::{Catalog, Host, Order, Permissions, Spot};
use crate::document::{Document, region, value};
use crate::model::artifact::Slot;
use crate::model::permissions::{Decision, Rule, RuleKind};
use crate::model::setup::Setup;
use crate::model::{Access, Scope, Surface};
use crate::place::{Empty, Site, View, own};
use crate::surfaces::settings::render::values_in;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Enforcer {
    /// The host's own rule means the same.
    Host,
    /// The server's entry keeps the tool from being offered.
    Server,
    /// The host's own rule misses some calls, and the guard stops those.
    HostAndGuard,
    Guard,
    /// The host's own rule misses some calls, and nothing stops those.
    HostInPart,
    Nothing,
}

impl Enforcer {
    pub fn needs_guard(self) -> bool {
        matches!(self, Enforcer::HostAndGuard | Enforcer::Guard)
    }
}

pub struct Enforced<'a> {
    pub rule: &'a Rule,
    pub by: Enforcer,
    /// What to write into the host's file of rules.
    pub entries: Vec<Entry>,
    /// Why the host takes none of its own, where that is not simply its dialect.
    pub obstacle: Option<String>,
}

/// The host's file of rules, as it is now.
pub struct RuleFile<'a> {
    pub spot: Spot<'a>,
    permissions: &'a Permissions,
    /// Its value with the settings that the manifest adds, or the user's part of its text.
    root: Value,
    /// Where order does not decide: the entries in the host's other files that stand for a rule already.
    adopted_elsewhere: Vec<Found<'a>>,
    /// Where order decides: the user's entries in those files, which one here could override.
    theirs_elsewhere: Vec<Found<'a>>,
}

impl<'a> RuleFile<'a> {
    /// A project's rules never go into the user's file, where they would hold for every project.
    pub fn open(host: &'a Host, setup: &Setup, site: &Site<'a>) -> Option<RuleFile<'a>> {
        let mut spots = host.rule_spots(site.scope, site.machine);
        spots.retain(|spot| spot.place.permissions.is_none());
        RuleFile::among(&spots, host, setup, site)
    }

    /// The files from which the host's other programs take `allow` rules.
    pub fn open_others(host: &'a Host, setup: &Setup, site: &Site<'a>) -> Vec<RuleFile<'a>> {
        let spots = host.rule_spots(site.scope, site.machine).into_iter();
        let others = spots.filter(|spot| spot.place.permissions.is_some());
        others.filter_map(|spot| RuleFile::among(&[spot], host, setup, site)).collect()
    }

    fn among(spots: &[Spot<'a>], host: &'a Host, setup: &Setup, site: &Site<'a>) -> Option<RuleFile<'a>> {
        let mut spot = own(&spots.iter().collect::<Vec<_>>(), site.view)?.clone();
        if is_left_to_teams_guard(spots, &spot, host, setup, site) {
            return None;
        }
        let permissions = host.permissions_in(spot.place)?;
        spot.key = site.view.alias(&spot.key);
        let mut root = content(&spot, site.view);
        if let Value::String(text) = &mut root {
            // The host reads every file of its folder of rules.
            let keys =
                spots.iter().filter(|it| it.key.contains('*')).flat_map(|it| site.view.matching(&it.key));
            text.extend(
                keys.filter(|key| *key != spot.key).map(|key| format!("\n{}", site.view.user_text(&key))),
            );
        } else if root.is_object() || root.is_null() {
            for (keys, setting) in values_in(setup, host, site, &spot.key) {
                value::set(&mut root, &keys, setting);
            }
        }
        let others = spots.iter().filter(|it| site.view.alias(&it.key) != spot.key);
        let (mut adopted_elsewhere, mut theirs_elsewhere) = (Vec::new(), Vec::new());
        for other in others.filter(|it| site.view.exists(&it.key)) {
            if permissions.order.is_none() {
                adopted_elsewhere.extend(adopted_rules(host, other, site.view));
                continue;
            }
            let found = permissions.read(&content(other, site.view)).into_iter();
            theirs_elsewhere.extend(found.filter(|it| !site.view.owns(&other.key, &it.entry.slot)));
        }
        Some(RuleFile { spot, permissions, root, adopted_elsewhere, theirs_elsewhere })
    }

    /// Why `entry` cannot go into the file: something else stands there, or where its list or map would.
    fn obstacle(&self, entry: &Entry) -> Option<String> {
        let keys = entry.slot.keys();
        let standing = matches!(entry.slot, Slot::Entry(_)).then(|| value::get(&self.root, keys)).flatten();
        if standing.is_some_and(|it| !self.permissions.is_decision(it)) {
            return Some(format!("{} has a rule of its own for `{}`", self.spot.key, keys.last()?));
        }
        let is_single = |depth: &usize| value::get(&self.root, &keys[..*depth]).is_some_and(Value::is_string);
        let depth = (1..keys.len()).find(is_single)?;
        Some(format!("`{}` in {} is one value for all calls", keys[..depth].join("."), self.spot.key))
    }
}

/// True if personal rules may not go into `spot` or another of `spots`, and the team's guard enforces them anyway.
pub fn is_left_to_teams_guard(
    spots: &[Spot<'_>],
    spot: &Spot<'_>,
    host: &Host,
    setup: &Setup,
    site: &Site<'_>,
) -> bool {
    setup.guarded_by_team.contains(host.id())
        && !site.view.is_ignored(&spot.key)
        && !spots.iter().any(|it| it.place.personal)
}

/// The entries of a file that `import` adopted for this manifest, be it the team's or one person's.
pub fn adopted_rules<'a>(host: &'a Host, spot: &Spot<'a>, view: &dyn View) -> Vec<Found<'a>> {
    let key = view.alias(&spot.key);
    let is_in_reach = !view.is_personal() || view.is_ignored(&key) || spot.place.personal;
    let Some(permissions) = host.permissions_in(spot.place).filter(|_| is_in_reach && view.exists(&key))
    else {
        return Vec::new();
    };
    let mut found = permissions.read(&content(spot, view));
    found.retain(|it| view.adopted(&key, &it.entry.slot).is_some());
    found
}

/// What a file of rules holds. One that does not parse is reported when it is written.
pub fn content(spot: &Spot<'_>, view: &dyn View) -> Value {
    let bytes = view.read(&spot.key).unwrap_or_default();
    match spot.place.format_of(&spot.key) {
        Some(format) => Document::parse(format, &bytes).map(|it| it.value()).unwrap_or_default(),
        None => region::Marked::parse(&bytes).map(|it| it.outside()).unwrap_or_default().into(),
    }
}

/// Why a looser rule must not be written for a host on which the order of rules decides.
fn would_undo(
    rule: &Rule,
    entry: &Entry,
    order: Option<Order>,
    setup: &Setup,
    theirs: &[&Found<'_>],
) -> Option<String> {
    if order? == Order::FirstMatch {
        let other = setup.permissions.iter().find(|it| it.decision > rule.decision && covers(rule, it))?;
        return Some(format!("the first rule that fits counts, so `{}` could undo `{other}`", rule.pattern));
    }
    // Our own stricter rules are kept last. The user's are not ours to move.
    let is_kept =
        |other: &Rule| setup.permissions.iter().any(|it| it.decision >= other.decision && covers(it, other));
    let may_overlap = |found: &Found<'_>| match &found.reading {
        Some(reading) if is_kept(&reading.rule) => false,
        // An allow is meant to override a default. An ask is meant to restrict, and must not lift one.
        _ if found.text == "*" => rule.decision == Decision::Ask,
        _ if rule.kind.is_about_files() => found.entry.may_meet(entry),
        Some(reading) => covers(rule, &reading.rule),
        None => found.may_overlap(&rule.pattern),
    };
    let mut stricter =
        theirs.iter().filter(|it| it.decision > rule.decision && it.entry.holder() == entry.holder());
    let other = stricter.find(|found| may_overlap(found))?;
    Some(format!("`{}` would undo the host's own rule for `{}`", rule.pattern, other.text))
}

fn guard_can_enforce(rule: &Rule, setup: &Setup, host: &Host, site: &Site<'_>) -> bool {
    let guard = host.descriptor.guard.as_deref();
    let knows_tools = guard.is_some_and(|it| it.server_tool.is_some());
    let can_approve = guard.is_some_and(|it| it.approve.is_some());
    host.can_call_guard()
        && (rule.kind != RuleKind::Tools || knows_tools)
        && (rule.decision != Decision::Allow || can_approve)
        && (setup.guarded_by_team.contains(host.id()) || site.reader(host, Surface::Hooks).is_ok())
}

fn is_in_server_entry(rule: &Rule, host: &Host, setup: &Setup, site: &Site<'_>) -> bool {
    let Some((name, tool)) = rule.server_and_tool().filter(|_| rule.decision == Decision::Deny) else {
        return false;
    };
    let mut servers = setup.servers.iter().filter(|it| it.server.name == name && it.is_for(host.id()));
    servers.any(|it| it.server.deny.iter().any(|denied| denied == tool))
        && site.reader(host, Surface::Servers).is_ok()
}

/// What enforces each of the setup's rules on `host`.
pub fn enforce<'a>(
    setup: &'a Setup,
    host: &Host,
    site: &Site<'_>,
    file: Option<&RuleFile<'_>>,
) -> Vec<Enforced<'a>> {
    let found = file.map(|file| file.permissions.read(&file.root)).unwrap_or_default();
    let elsewhere = file.map_or(&[][..], |file| &file.adopted_elsewhere);
    let mut standing: HashMap<_, Vec<&Found<'_>>> = HashMap::new();
    for (item, reading) in found.iter().filter_map(|it| Some((it, it.reading.as_ref()?))) {
        if !reading.is_narrower {
            standing.entry((reading.rule.decision, same_pattern_key(&reading.rule))).or_default().push(item);
        }
    }
    let is_theirs =
        |it: &&Found<'_>| file.is_some_and(|file| !site.view.owns(&file.spot.key, &it.entry.slot));
    let theirs: Vec<&Found<'_>> =
        found.iter().filter(is_theirs).chain(file.iter().flat_map(|it| &it.theirs_elsewhere)).collect();
    let has_ignore_file = !host.ignore_spots(site.scope, site.machine).is_empty();
    let never_asks = host.descriptor.guard.as_deref().is_some_and(|guard| guard.never_asks);
    let mut guardable = HashMap::new();
    let enforce_one = |rule: &'a Rule| {
        if is_in_server_entry(rule, host, setup, site) {
            return Enforced { rule, by: Enforcer::Server, entries: Vec::new(), obstacle: None };
        }
        let mut spelled = file.map(|file| file.permissions.spell(rule)).unwrap_or_default();
        let obstacle = file.filter(|_| !spelled.is_empty()).and_then(|file| {
            let blocked = spelled.iter().find_map(|it| file.obstacle(&it.entry));
            blocked.or_else(|| would_undo(rule, &spelled[0].entry, file.permissions.order, setup, &theirs))
        });
        if obstacle.is_some() {
            spelled.clear();
        }
        // An entry that already says the same in other words stands for ours.
        let same = standing.get(&(rule.decision, same_pattern_key(rule))).map_or(&[][..], Vec::as_slice);
        let entries = spelled.iter().filter_map(|wanted| {
            let is_twin = |it: &Found<'_>| {
                it.reading.as_ref().is_some_and(|it| std::ptr::eq(it.spelling, wanted.spelling))
            };
            if elsewhere.iter().any(|it| it.stands_for(rule) && is_twin(it)) {
                return None;
            }
            let mut twins = same.iter().filter(|it| is_twin(it));
            match twins.clone().find(|it| it.entry == wanted.entry).or(twins.next()) {
                Some(_) if wanted.spelling.line.is_some() => None,
                Some(twin) => Some(twin.entry.clone()),
                None => Some(wanted.entry.clone()),
            }
        });
        let is_allow = rule.decision == Decision::Allow;
        let is_whole = if spelled.is_empty() {
            is_allow && never_asks
        } else {
            is_allow || spelled.iter().all(|it| !it.spelling.partial)
        };
        let is_in_part = !spelled.is_empty() || has_ignore_file && super::render::is_ignorable(rule);
        // The guard leaves an ask to a host that has a spelling for it, so it cannot stand in for that one.
        let is_left_to_host =
            obstacle.is_some() && rule.decision == Decision::Ask && !can_be_made_to_ask(host);
        let can_guard = !is_left_to_host
            && *guardable
                .entry((rule.decision, rule.kind))
                .or_insert_with(|| guard_can_enforce(rule, setup, host, site));
        let by = match (is_whole, is_in_part, can_guard) {
            (true, ..) => Enforcer::Host,
            (_, true, true) => Enforcer::HostAndGuard,
            (_, true, false) => Enforcer::HostInPart,
            (_, false, true) => Enforcer::Guard,
            (_, false, false) => Enforcer::Nothing,
        };
        Enforced { rule, by, entries: entries.collect(), obstacle }
    };
    setup.permissions.iter().map(enforce_one).collect()
}

fn can_be_made_to_ask(host: &Host) -> bool {
    host.descriptor.guard.as_deref().is_some_and(|guard| guard.ask.is_some())
}

/// What enforces one rule on `host`, among the rules of `setup` or alone.
pub fn enforcer_of(rule: &Rule, setup: &Setup, host: &Host, site: &Site<'_>) -> Enforcer {
    let mut setup = Setup {
        permissions: setup.permissions.clone(),
        servers: setup.servers.clone(),
        settings: setup.settings.clone(),
        access: setup.access,
        ..Setup::default()
    };
    setup.permissions.push(rule.clone());
    let enforced = enforce(&setup, host, site, RuleFile::open(host, &setup, site).as_ref());
    enforced.last().map_or(Enforcer::Nothing, |it| it.by)
}

/// True if a setting of the host gives the main agent this access.
pub fn has_access_setting(host: &Host, access: Access, scope: Scope) -> bool {
    let has_file = host.places(Surface::Settings, scope).is_some_and(|(places, _)| !places.is_empty());
    has_file && host.descriptor.settings.as_deref().is_some_and(|it| it.access.contains_key(&access))
}

/// True if the guard must hold the main agent to its access on `host`.
pub fn guards_access(setup: &Setup, host: &Host, site: &Site<'_>) -> bool {
    setup.access.is_some_and(|access| {
        !has_access_setting(host, access, site.scope)
            && guard_can_enforce(&Rule::read_only(), setup, host, site)
    })
}

/// True if `host` must call the guard, though the manifest may not ask for it.
pub fn needs_guard<'a>(setup: &Setup, host: &'a Host, site: &Site<'a>) -> bool {
    let guards_rule = || {
        let file = RuleFile::open(host, setup, site);
        enforce(setup, host, site, file.as_ref()).iter().any(|it| it.by.needs_guard())
    };
    !setup.guarded_by_team.contains(host.id())
        && (guards_access(setup, host, site) || !setup.permissions.is_empty() && guards_rule())
}

/// What enforces a typical rule of each kind and decision in a project, on any machine.
pub fn enforcers(host: &Host) -> BTreeMap<RuleKind, BTreeMap<Decision, Enforcer>> {
    let machine = Arc::new(Machine::imagined(Os::Linux, &[]));
    let site = Site {
        catalog: &Catalog::built_in(),
        hosts: vec![host],
        scope: Scope::Project,
        fallback_user: false,
        machine: &machine,
        root: &machine.cwd,
        view: &Empty,
    };
    let typical =
        RuleKind::ALL.into_iter().zip(["git push", ".env", "dist/**", "example.com", "docs/search"]);
    let row = |(kind, pattern)| {
        let cell = |decision| {
            (decision, enforcer_of(&Rule::new(decision, kind, pattern), &Setup::default(), host, &site))
        };
        (kind, Decision::ALL.map(cell).into())
    };
    typical.map(row).collect()
}
