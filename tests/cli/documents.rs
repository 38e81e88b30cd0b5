//! Properties of the lossless editor, over generated documents in every layout that people save.

use adapters::document::region::Marked;
use adapters::document::{Document, EmptySpellings, Format, value};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::layouts::{config, saved, seeded};

fn read(format: Format, text: &str) -> Value {
    Document::parse(format, text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}")).value()
}

fn edit(
    format: Format,
    text: &str,
    spellings: &mut EmptySpellings,
    change: impl FnOnce(&mut Value),
) -> String {
    let mut target = read(format, text);
    change(&mut target);
    let document = Document::parse(format, text.as_bytes()).unwrap();
    document.rewrite(&target, spellings).unwrap_or_else(|error| panic!("{error}\n{text}\n{target}"))
}

/// What an unrelated parser makes of the text.
fn second_opinion(format: Format, text: &str) -> Value {
    let text = text.trim_start_matches('\u{feff}');
    match format {
        Format::Yaml => serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{error}\n{text}")),
        _ => read(format, text),
    }
}

fn formats() -> impl Strategy<Value = Format> {
    prop_oneof![Just(Format::Json), Just(Format::Toml), Just(Format::Yaml)]
}

fn documents() -> impl Strategy<Value = (Format, String)> {
    formats().prop_flat_map(|format| (Just(format), config(format, "servers")))
}

fn awkward_text() -> impl Strategy<Value = String> {
    prop_oneof![
        "[a-c]{1,2}",
        "[ -~]{0,8}",
        any::<String>(),
        prop::sample::select(vec![
            "true", "no", "1.10", "# x", "a: b", "// c", "C:\\new", "'\"", "a\r\nb", "~"
        ])
        .prop_map(String::from),
    ]
}

fn entries() -> impl Strategy<Value = Value> {
    let args = prop::collection::vec(awkward_text(), 0..5);
    let env = prop::collection::btree_map("[A-C]", awkward_text(), 1..3);
    (awkward_text(), prop::option::of(args), prop::option::of(env)).prop_map(|(command, args, env)| {
        let mut entry = json!({"command": command});
        value::merge(&mut entry, &json!({"args": args, "env": env}));
        entry
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn adding_changing_and_removing_entries_gives_back_the_same_bytes(
        (format, original) in documents(),
        name in "new[ -~]{0,4}",
        first in entries(),
        second in entries(),
    ) {
        let mut spellings = EmptySpellings::new();
        let had_parent = read(format, &original).get("servers").is_some();
        let ours = ["servers".to_owned(), name];
        let other = ["servers".to_owned(), "another".to_owned()];

        let added = edit(format, &original, &mut spellings, |root| value::set(root, &ours, first.clone()));
        prop_assert_eq!(value::get(&second_opinion(format, &added), &ours).cloned(), Some(first.clone()));
        let changed = edit(format, &added, &mut spellings, |root| {
            value::set(root, &ours, second.clone());
            value::set(root, &other, first.clone());
        });
        prop_assert_eq!(value::get(&second_opinion(format, &changed), &ours).cloned(), Some(second.clone()));
        let fewer = edit(format, &changed, &mut spellings, |root| drop(value::remove(root, &ours)));
        let restored = edit(format, &fewer, &mut spellings, |root| {
            value::remove(root, if had_parent { &other } else { &other[..1] });
        });
        prop_assert_eq!(restored, original, "by way of\n{}", changed);
    }

    #[test]
    fn removing_what_the_user_wrote_keeps_every_comment((format, original) in documents()) {
        let old = ["servers".to_owned(), "old".to_owned()];
        prop_assume!(value::get(&read(format, &original), &old).is_some());
        let edited = edit(format, &original, &mut EmptySpellings::new(), |root| drop(value::remove(root, &old)));
        prop_assert!(value::get(&second_opinion(format, &edited), &old).is_none());
        prop_assert_eq!(edited.matches("note").count(), original.matches("note").count(), "{}", edited);
    }

    #[test]
    fn damaged_documents_are_read_or_refused_without_a_panic(
        (format, original) in documents(),
        at in any::<prop::sample::Index>(),
        noise in "[-\\[\\]{}:,#&*!|>'\"=.?é \n]{0,3}",
        cut in 0usize..4,
    ) {
        let mut characters: Vec<char> = original.chars().collect();
        let at = at.index(characters.len() + 1);
        characters.splice(at..(at + cut).min(characters.len()), noise.chars());
        let damaged: String = characters.into_iter().collect();
        if let Ok(document) = Document::parse(format, damaged.as_bytes()) {
            let mut target = document.value();
            value::remove(&mut target, &["servers".to_owned(), "old".to_owned()]);
            value::set(&mut target, &["servers".to_owned(), "new".to_owned()], json!({"command": "x"}));
            if let Ok(edited) = document.rewrite(&target, &mut EmptySpellings::new()) {
                prop_assert_eq!(&read(format, &edited)["servers"]["new"], &json!({"command": "x"}));
            }
        }
    }

    #[test]
    fn a_region_comes_and_goes_without_a_trace(original in saved("[a-z# \n]{0,20}"), body in "[a-z]{1,5}(\n[a-z]{1,5})?") {
        let added = Marked::parse(original.as_bytes()).unwrap().with_region(Some(&body));
        let marked = Marked::parse(added.as_bytes()).unwrap();
        prop_assert_eq!(marked.region(), Some(body));
        prop_assert_eq!(marked.with_region(None), original);
    }
}

#[test]
fn a_last_carriage_return_is_kept() {
    let edited = edit(Format::Json, "{\"a\": 1}\r", &mut EmptySpellings::new(), |root| root["a"] = json!(2));
    assert_eq!(edited, "{\"a\": 2}\r");
}
