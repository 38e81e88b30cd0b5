//! The findings that follow from the evidence. `docs/report.md` states each rule.

use indexmap::{IndexMap, IndexSet};

use super::activity::Kind;
use super::assets::{Asset, State};
use super::dimensions::{self, Check};
use super::evidence::Evidence;
use super::findings::DimensionId::{self, *};
use super::findings::Level::{self, *};
use super::findings::{Finding, Findings, Summary};
use crate::base::words::count;
use crate::model::finding::{self, FindingKind};

/// The most names that one finding spells out.
const LISTED: usize = 8;
/// More things than this that the same hosts lack are one case.
const ALIKE: usize = 3;

pub fn findings(evidence: &Evidence<'_>, checks: &[Check]) -> Findings {
    let mut findings = problems(evidence);
    findings.extend(unchecked(evidence));
    findings.extend(failing_tools(evidence));
    findings.extend(compaction(evidence));
    findings.extend(Kind::ALL.into_iter().filter_map(|kind| unused(evidence, kind)));
    findings.extend(differing(evidence));
    findings.sort_by_key(|finding| finding.severity);
    let found = match findings.first() {
        None => "No rule found anything to fix.".to_owned(),
        Some(first) => {
            format!("{}. First to fix: {}.", count(findings.len() as u64, "finding"), first.title)
        }
    };
    let seen = match evidence.activity.totals.sessions {
        0 => "No session was seen, so this report rests on the setup alone.".to_owned(),
        some => {
            format!("{} ran on {}.", count(some, "session"), count(evidence.active.len() as u64, "host"))
        }
    };
    let summary = Summary {
        project_name: evidence.project.clone(),
        locale: "en".into(),
        model_id: "agent-work-loop-v4".into(),
        report_contract_version: 26,
        overview: format!("{seen} {found}"),
        dimensions: dimensions::scored(checks, &findings),
        strengths: dimensions::strengths(checks),
        ai_agent_practice: Some(super::practice::of(&evidence.items)),
    };
    Findings { summary, findings }
}

fn finding(id: &str, (severity, dimension): (Level, DimensionId), texts: [&str; 4]) -> Finding {
    let [title, reason, ai_fix_prompt, expected] = texts.map(String::from);
    Finding {
        id: id.to_owned(),
        title,
        severity,
        reason,
        ai_fix_prompt,
        dimension_refs: vec![dimension],
        expected_output: vec![expected],
        expected_artifact: Some(if dimension == ControlledExecution { "Config" } else { "Rule" }.to_owned()),
        target: None,
    }
}

/// The first few, each once, and how many more there are.
fn some_of(all: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut all: Vec<String> = all.into_iter().collect::<IndexSet<_>>().into_iter().collect();
    if all.len() > LISTED + 1 {
        let rest = all.split_off(LISTED).len();
        all.push(format!("and {rest} more"));
    }
    all
}

/// A sentence, and below it a line for each case.
fn with_cases(sentence: String, cases: impl IntoIterator<Item = String>) -> String {
    some_of(cases).iter().fold(sentence, |text, case| format!("{text}\n- {}", case.replace('\n', " ")))
}

/// What `doctor` found.
fn problems(evidence: &Evidence<'_>) -> Vec<Finding> {
    let groups = [
        (
            "literal-credential",
            High,
            "Credentials are written out in config files",
            "credential",
            " Rotate each one afterwards.",
        ),
        ("drift", Medium, "Host files have drifted from the manifest", "difference", ""),
        ("setup-faults", Medium, "Parts of the setup cannot work as they stand", "fault", ""),
    ];
    let group_of = |kind: FindingKind| match kind {
        FindingKind::LiteralCredential => "literal-credential",
        FindingKind::Drift => "drift",
        _ => "setup-faults",
    };
    let mut findings = Vec::new();
    for (id, severity, title, noun, more) in groups {
        let found: Vec<_> = evidence.problems.iter().filter(|it| group_of(it.kind) == id).collect();
        if found.is_empty() {
            continue;
        }
        // A parser's complaint can quote the file.
        let message = |it: &&finding::Finding| match (it.kind, &it.file) {
            (FindingKind::Unreadable, Some(file)) => format!("{file} cannot be read"),
            (FindingKind::Unreadable, None) => format!("{} cannot be read", it.subject),
            _ => it.message.clone(),
        };
        let reason = with_cases(
            format!("The files show {}:", count(found.len() as u64, noun)),
            found.iter().map(message),
        );
        let mut fixes: IndexMap<&str, Vec<String>> = IndexMap::new();
        found.iter().for_each(|it| fixes.entry(&it.fix).or_default().push(message(it)));
        let lines = fixes.into_iter().map(|(fix, cases)| match cases.len() {
            1 => format!("{}. To mend it, {fix}.", cases[0]),
            all => format!("{}. To mend it and {} more, {fix}.", cases[0], all - 1),
        });
        let fix = format!(
            "Mend each {noun}; `adapters doctor` lists them all.{more}\n{}",
            some_of(lines).join("\n")
        );
        let expected = &format!("`adapters doctor` reports no such {noun}.");
        findings.push(finding(id, (severity, ControlledExecution), [title, &reason, &fix, expected]));
    }
    findings
}

fn unchecked(evidence: &Evidence<'_>) -> Option<Finding> {
    let totals = evidence.activity.totals;
    let unchecked = totals.edited - totals.checked;
    let severity = match unchecked {
        0 => return None,
        3.. if unchecked * 2 > totals.edited => High,
        _ if unchecked * 4 >= totals.edited => Medium,
        _ => Low,
    };
    let reason = format!(
        "{unchecked} of {} that edited code ran no test, linter or build after the last edit.",
        count(totals.edited, "episode")
    );
    let fix = "Name this project's test command in its instructions, with the rule to run it after the last \
               edit of every task. Then run `adapters apply`.";
    let texts = ["Edits end without a check", &reason, fix, "An instruction that names the check to run."];
    Some(finding("unchecked-edits", (severity, ChangeValidation), texts))
}

fn failing_tools(evidence: &Evidence<'_>) -> Vec<Finding> {
    let tools = evidence.activity.tools.iter();
    let mut tools: Vec<_> = tools.filter(|(_, it)| it.failures >= 3 && it.failures * 4 >= it.known).collect();
    tools.sort_by_key(|(_, it)| std::cmp::Reverse(it.failures));
    let mut findings = Vec::new();
    for (rank, (name, calls)) in tools.into_iter().take(5).enumerate() {
        let severity = if calls.failures >= 10 && calls.failures * 2 >= calls.known { High } else { Medium };
        let percent = calls.failures * 100 / calls.known;
        let reason = format!(
            "{} of {} calls with a recorded result failed ({percent}%).",
            calls.failures, calls.known
        );
        let fix = format!(
            "Find the failed calls of `{name}` with `adapters sessions export --text`. Mend their common cause, \
             or say in the instructions how to call it."
        );
        let texts: [&str; 4] = [
            &format!("The tool {name} often fails"),
            &reason,
            &fix,
            &format!("Under a quarter of the calls of `{name}` fail."),
        ];
        findings.push(finding(&format!("failing-tool-{}", rank + 1), (severity, ControlledExecution), texts));
    }
    findings
}

fn compaction(evidence: &Evidence<'_>) -> Option<Finding> {
    let totals = evidence.activity.totals;
    if totals.compactions < 3 || totals.compacted_sessions * 4 < totals.compactable_sessions {
        return None;
    }
    let reason = format!(
        "{} compactions, in {} of {} whose host records them.",
        totals.compactions,
        totals.compacted_sessions,
        count(totals.compactable_sessions, "session")
    );
    let fix = "Start a new session for each task, hand long searches to a subagent, and move instructions \
               that are rarely needed into skills.";
    let texts = ["The context is compacted often", &reason, fix, "Most sessions end without a compaction."];
    Some(finding("frequent-compaction", (Medium, TaskUnderstanding), texts))
}

fn unused(evidence: &Evidence<'_>, kind: Kind) -> Option<Finding> {
    let all: Vec<&Asset> = evidence.assets.iter().filter(|asset| asset.kind == kind).collect();
    let names: Vec<String> =
        all.iter().copied().filter(|it| evidence.is_unused(it)).map(|it| format!("`{}`", it.name)).collect();
    let (number, noun) = (names.len() as u64, kind.noun());
    if number == 0 {
        return None;
    }
    let title = format!("{} configured and never used", count(number, noun));
    let sessions = count(evidence.activity.totals.sessions - evidence.activity.totals.deleted, "session");
    let reason = format!("{number} of {} had no use in {sessions}:", count(all.len() as u64, noun));
    let reason = with_cases(reason, names.clone());
    let fix = format!(
        "For each of these {noun}s, either say in the instructions when to use it, or take it out of the setup \
         and run `adapters apply`: {}.",
        names.join(", ")
    );
    let expected = format!("Each {noun} is used, or gone.");
    // A server's tools fill the context of every session.
    let severity = if kind == Kind::Server { Medium } else { Low };
    let texts: [&str; 4] = [&title, &reason, &fix, &expected];
    Some(finding(&format!("unused-{noun}s"), (severity, ControlledExecution), texts))
}

fn differing(evidence: &Evidence<'_>) -> Option<Finding> {
    let mut alike: IndexMap<(&str, String), Vec<&str>> = IndexMap::new();
    for asset in &evidence.assets {
        let could_have =
            |host: &str| evidence.workspace.catalog.get(host).is_some_and(|it| it.maps(asset.kind.surface()));
        let cells = asset.cells.iter().zip(&evidence.hosts);
        let lacking = cells.filter(|(cell, host)| cell.state == State::Absent && could_have(host));
        let hosts = some_of(lacking.map(|(_, host)| host.clone())).join(", ");
        if !hosts.is_empty() {
            alike.entry((asset.kind.noun(), hosts)).or_default().push(&asset.name);
        }
    }
    let (count, all) = (alike.values().map(Vec::len).sum::<usize>(), evidence.assets.len());
    let lines = alike.iter().flat_map(|((noun, hosts), names)| match names.len() {
        ..=ALIKE => {
            names.iter().map(|name| format!("{noun} `{name}` is not configured for {hosts}")).collect()
        }
        many => vec![format!("{many} {noun}s, such as `{}`, are not configured for {hosts}", names[0])],
    });
    let reason = with_cases(format!("They differ in {count} of {all} servers, skills and roles:"), lines);
    let fix = "Unless the difference is meant, name every host in the manifest, run `adapters import` to gather \
               what each has, and then `adapters apply`.";
    let texts = ["The hosts are set up differently", &reason, fix, "Every host has the same setup."];
    (count > 0).then(|| finding("hosts-differ", (Low, ControlledExecution), texts))
}
