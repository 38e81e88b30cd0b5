//! What `validate` checks in a `sessions` block: globs, queries, rules, and the block's own samples.

use serde_json::{Value, json};

use super::Detail;
use super::history::What;
use super::read::{Pattern, check_query, glob};
use super::reading::{Harm, Part, Reading};
use super::rules::{Fold, Program};
use super::usage::Tally;
use crate::base::diagnostics::{Fault, suggest};
use crate::base::machine::{Machine, Os, is_user_key};
use crate::base::template;
use crate::descriptor::sessions::{Sample, Sessions, Store};
use crate::descriptor::{Host, context};
use crate::model::Scope;

/// Compiles the block with the table of tools, and runs its samples.
pub fn faults(host: &Host, sessions: &Sessions) -> Vec<Fault> {
    let (program, mut faults) = match Program::compile(sessions, host.tools()) {
        Ok(program) => (Some(program), Vec::new()),
        Err(faults) => (None, faults),
    };
    for (index, store) in sessions.stores.iter().enumerate() {
        let mut found = [root_faults(host, store), text_faults(store)].concat();
        if let Some(program) = program.as_ref().filter(|_| found.is_empty()) {
            for (nth, sample) in store.samples.iter().enumerate() {
                let faults = sample_faults(program, index, sample).into_iter();
                found.extend(faults.map(|fault| fault.under(&["samples", &nth.to_string()])));
            }
        }
        faults
            .extend(found.into_iter().map(|fault| fault.under(&["sessions", "stores", &index.to_string()])));
    }
    faults
}

fn root_faults(host: &Host, store: &Store) -> Vec<Fault> {
    if store.root.is_empty() && host.descriptor.home.is_none() {
        let fault = Fault::new(&["files"], "nothing says which folder these files are in");
        return vec![fault.hint("give the store a `root`, or the host a `home`")];
    }
    let check = |os: Os, source: &str| {
        let names = context(host.path_names(Scope::User, &Machine::imagined(os, &[]).into()));
        match template::check(source, &names) {
            Ok(path) if path.is_empty() || is_user_key(&path) => None,
            Ok(_) => Some(
                Fault::new::<&str>(&[], "a root must not be relative")
                    .hint("start it with `~/` or `{{ home }}`"),
            ),
            Err(fault) => Some(fault),
        }
    };
    let roots = store.root.iter().enumerate();
    let faults = roots.filter_map(|(index, root)| {
        Some(Os::ALL.into_iter().find_map(|os| check(os, root.on(os)?))?.under(&["root", &index.to_string()]))
    });
    faults.collect()
}

fn text_faults(store: &Store) -> Vec<Fault> {
    let each = |key: &str, texts: &[String], noun: &str, hint: &str, check: fn(&str) -> Option<String>| {
        let fault = |index: usize, why| {
            Fault::new(&[key, &index.to_string()], format!("bad {noun}: {why}")).hint(hint)
        };
        texts
            .iter()
            .enumerate()
            .filter_map(|(index, text)| Some(fault(index, check(text)?)))
            .collect::<Vec<_>>()
    };
    [
        each("files", &store.files, "glob", "write one such as `logs/<session>.jsonl`", |it| {
            Pattern::new(it).err()
        }),
        each("skip", &store.skip, "glob", "write one such as `**/*.bak`", |it| glob(it).err()),
        each("queries", &store.queries, "query", "queries are in SQLite's dialect", check_query),
    ]
    .concat()
}

fn sample_faults(program: &Program, store: usize, sample: &Sample) -> Vec<Fault> {
    let mut patterns = program.stores[store].store.files.iter().filter_map(|it| Pattern::new(it).ok());
    let Some(pattern) = patterns.find(|it| it.glob.compile_matcher().is_match(&sample.path)) else {
        return vec![
            Fault::new(&["path"], "none of the store's `files` matches this path")
                .hint("give it from the root"),
        ];
    };
    let mut fold = Fold::new(program, store, &pattern.names(&sample.path), 0, Detail::Text);
    let mut lines = sample.records.iter().map(|it| it.as_str().map_or_else(|| it.to_string(), String::from));
    let _ = lines.try_for_each(|line| fold.feed(line.as_bytes()));
    let reading = fold.finish();
    let results = results(&reading);
    let failures = reading.damage.iter().filter_map(|damage| match &damage.harm {
        Harm::Rule(why) => {
            Some(Fault::new(&["records"], why).at_key().hint("give a missing value a default with `or`"))
        }
        _ => None,
    });
    let differences = sample.expect.iter().filter_map(|(name, expected)| match results.get(name) {
        Some(result) if result == expected => None,
        Some(result) => Some(
            Fault::new(&["expect", name], format!("the rules give {result} for `{name}`, not {expected}"))
                .hint("mend the rules, or the sample"),
        ),
        None => {
            let known = results.as_object().into_iter().flat_map(|it| it.keys()).map(String::as_str);
            Some(
                Fault::new(&["expect", name], format!("unknown result `{name}`"))
                    .at_key()
                    .hint(suggest(name, known)),
            )
        }
    });
    failures.chain(differences).collect()
}

fn results(reading: &Reading) -> Value {
    let events = || reading.parts.iter().flat_map(Part::events);
    let fact = |of: fn(&Part) -> &Option<String>| reading.parts.iter().find_map(|part| of(part).as_deref());
    let mut tally = Tally::default();
    tally.enter(0, false);
    events().for_each(|event| tally.add(&event.what, None));
    let totals = tally.finish();
    json!({
        "id": fact(|part| &part.id),
        "cwd": fact(|part| &part.cwd),
        "parent": fact(|part| &part.parent),
        "model": events().find_map(|event| event.model),
        "prompts": totals.prompts,
        "replies": totals.replies,
        "tool_calls": totals.tool_calls,
        "failures": totals.failed_tool_calls,
        "compactions": events().filter(|event| matches!(event.what, What::Compaction { .. })).count(),
        "input": totals.tokens.input,
        "cache_read": totals.tokens.cache_read,
        "cache_write": totals.tokens.cache_write,
        "output": totals.tokens.output,
        "refused": reading.refusal().is_some(),
    })
}
