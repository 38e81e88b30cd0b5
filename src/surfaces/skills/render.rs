//! A copy of each skill, or a link to it, in the fewest folders that reach every host.

use std::collections::{BTreeMap, BTreeSet};

use super::archive as manual;
use super::load::MAX_NAME;
use crate::base::machine::{Os, is_user_key};
use crate::descriptor::Host;
use crate::model::artifact::{Artifact, Blob, Content, Files};
use crate::model::manifest::SkillsAs;
use crate::model::remark::Weight;
use crate::model::setup::Setup;
use crate::model::skill::Skill;
use crate::model::{Level, Scope, Surface};
use crate::model::{Noun, Subject};
use crate::place::cover::cover;
use crate::place::{Occupant, Site};
use crate::surfaces::Rendered;
use crate::surfaces::cards::render as cards;
use crate::surfaces::servers::own_server;

/// Goes before our skill's name where another skill has taken it.
const NAMESPACE: &str = "adapters";

/// Links need a privilege on Windows, so there they must be asked for.
fn default_way(scope: Scope, os: Os) -> SkillsAs {
    if scope == Scope::User && os != Os::Windows { SkillsAs::Link } else { SkillsAs::Copy }
}

pub fn render(setup: &Setup, site: &Site<'_>, out: &mut Rendered) {
    let (served, direct): (Vec<&Host>, Vec<&Host>) =
        site.hosts.iter().partition(|host| !host.maps(Surface::Skills) && host.maps(Surface::Servers));
    let way = setup.skills_as.unwrap_or(default_way(site.scope, site.machine.os));
    let skills: Vec<(&Skill, Subject)> =
        setup.skills.iter().map(|skill| (skill, Noun::Skill.named(&skill.name))).collect();
    install(&skills, (way, setup.skills_as.is_some()), &site.with(direct), out);
    served.into_iter().for_each(|host| serve(&setup.skills, host, site, out));
    manual::archives(&setup.skills, site, out);
}

/// Gives commands as skills to the hosts of `site`, which have no commands.
pub fn commands(setup: &Setup, site: &Site<'_>, out: &mut Rendered) {
    let (able, unable): (Vec<&Host>, Vec<&Host>) =
        site.hosts.iter().partition(|host| site.reader(host, Surface::Skills).is_ok());
    site.with(unable).readers(Surface::Commands, &mut out.remarks);
    let mut by_hosts: BTreeMap<Vec<&str>, Vec<(Skill, Subject)>> = BTreeMap::new();
    for command in &setup.commands {
        let subject = Noun::Command.named(&command.name);
        let hosts: Vec<&str> = able.iter().map(|host| host.id()).filter(|id| command.is_for(id)).collect();
        let is_free = |skill: &Skill| setup.skills.iter().all(|other| other.name != skill.name);
        match cards::as_skill(command) {
            Ok(skill) if is_free(&skill) => by_hosts.entry(hosts).or_default().push((skill, subject)),
            Ok(_) => hosts.iter().for_each(|id| {
                out.remarks.skip(id, &subject, "the host takes commands as skills, and a skill has this name")
            }),
            Err(reason) => hosts.iter().for_each(|id| out.remarks.skip(id, &subject, &reason)),
        }
    }
    for (ids, skills) in by_hosts {
        ids.iter().for_each(|id| {
            out.remarks.degraded(id, Level::AdapterBacked, Surface::Commands, "the host gets them as skills")
        });
        let site = site.with(able.iter().filter(|host| ids.contains(&host.id())).copied().collect());
        install(
            &skills.iter().map(|(skill, subject)| (skill, subject.clone())).collect::<Vec<_>>(),
            (SkillsAs::Copy, false),
            &site,
            out,
        );
    }
}

/// An entry for our own server, which lists and reads the skills' sources.
fn serve(skills: &[Skill], host: &Host, site: &Site<'_>, out: &mut Rendered) {
    if let Err(reason) = site.reader(host, Surface::Servers) {
        return out.remarks.skip(host.id(), Surface::Skills, reason);
    }
    let name = crate::surfaces::servers::own_server::SKILLS_SERVER;
    let reason = format!("the host reads them through the server {name}");
    out.remarks.degraded(host.id(), Level::AdapterBacked, Surface::Skills, reason);
    let folders: Vec<_> = skills.iter().map(|skill| skill.folder.as_path()).collect();
    own_server::render(name, ["shim", "skills"], &folders, &site.with(vec![host]), out);
}

/// `skills` come with their subjects; `is_asked` says that the manifest chose the `way`.
fn install(
    skills: &[(&Skill, Subject)],
    (way, is_asked): (SkillsAs, bool),
    site: &Site<'_>,
    out: &mut Rendered,
) {
    let readers = site.readers(Surface::Skills, &mut out.remarks);
    // A folder of our own making must not sway the choice, or one apply would undo the last.
    let picks = cover(&readers, |key| (site.view.exists(key) && !site.view.is_ours(key)).then_some(false));
    out.artifacts.reserve_exact(picks.len() * skills.len());
    for (folder, reached) in picks {
        let hosts: Vec<&Host> = reached.iter().map(|&index| readers[index].host).collect();
        let wary: Vec<_> = hosts
            .iter()
            .filter(|it| it.descriptor.skills.as_ref().is_some_and(|it| !it.follows_links))
            .collect();
        for host in wary.iter().filter(|_| is_asked && way == SkillsAs::Link) {
            out.remarks.add(
                Weight::Note,
                Some(host.id()),
                Surface::Skills,
                "copied, as the host is not known to follow links",
            );
        }
        // A link from the home into a project would hand the project the user's other sessions.
        let links =
            way == SkillsAs::Link && wary.is_empty() && is_user_key(&folder) == (site.scope == Scope::User);
        let real_folder = site.view.real(&folder).filter(|_| links);
        let read: BTreeSet<&String> =
            reached.iter().flat_map(|&it| &readers[it].spots).map(|it| &it.key).collect();
        let others: Vec<&str> = read
            .into_iter()
            .filter(|it| **it != folder && site.view.exists(it))
            .map(String::as_str)
            .collect();
        for (skill, subject) in skills {
            let Some((name, copy)) = choose_name(skill, subject, (&folder, &others), site, out) else {
                continue;
            };
            let from = real_folder.as_ref().filter(|_| name == skill.name);
            let target = from.map(|from| {
                pathdiff::diff_paths(&skill.folder, from).unwrap_or_else(|| skill.folder.clone())
            });
            out.artifacts.push(Artifact {
                content: Content::Files(
                    target.map_or(copy, |target| [(String::new(), Blob::Link(target))].into()),
                ),
                hosts: hosts.iter().map(|host| host.id().to_owned()).collect(),
                ..Artifact::new(format!("{folder}/{name}"), subject.clone(), "")
            });
        }
    }
}

/// The name to install under, with the files for it; `None` if there is nothing to write.
/// `others` are the other folders that these hosts read, where ours must hide no skill.
fn choose_name(
    skill: &Skill,
    subject: &Subject,
    (folder, others): (&str, &[&str]),
    site: &Site<'_>,
    out: &mut Rendered,
) -> Option<(String, Files)> {
    let occupant = |folder: &str, name: &str, files: &Files| {
        site.view.occupant(&format!("{folder}/{name}"), &skill.folder, files)
    };
    let clashes = |other: &&str| occupant(other, &skill.name, &skill.files) == Occupant::Different;
    let holder = match occupant(folder, &skill.name, &skill.files) {
        Occupant::Same => return None,
        Occupant::Different => Some(folder),
        Occupant::Free => others.iter().copied().find(clashes),
        Occupant::Ours => {
            if let Some(other) = others.iter().copied().find(clashes).map(|other| site.machine.show(other)) {
                out.remarks.note(
                    subject,
                    format!("some hosts may take the different skill of this name in {other}"),
                );
            }
            None
        }
    };
    let Some(holder) = holder else { return Some((skill.name.clone(), skill.files.clone())) };
    let name: String = format!("{NAMESPACE}-{}", skill.name).chars().take(MAX_NAME).collect();
    let name = name.trim_end_matches('-').to_owned();
    let files = skill.files_named(&name);
    let found = occupant(folder, &name, &files);
    let place =
        if holder == folder { "there".to_owned() } else { format!("in {}", site.machine.show(folder)) };
    let (holder, folder) = (site.machine.show(holder), site.machine.show(folder));
    match found {
        Occupant::Different => {
            out.remarks.conflict(subject, format!("other skills hold both its name and `{name}` in {folder}"))
        }
        _ => out.remarks.note(
            subject,
            format!("{holder} holds a different skill of this name, so ours is `{name}` {place}"),
        ),
    }
    matches!(found, Occupant::Free | Occupant::Ours).then_some((name, files))
}
