//! Scores the search on the labelled values in `tests/samples/credentials`.
//!
//! The rules were tuned on `tuned/`. `held-out/` was written afterwards, so a failure shows none of its lines.

use std::ops::Range;

use regex_lite::{Captures, Regex};

use crate::base::digest;

fn alphabet(letter: &str) -> String {
    let digits = "0123456789";
    let (small, capitals) = (String::from_iter('a'..='z'), String::from_iter('A'..='Z'));
    match letter {
        "d" => digits.to_owned(),
        "h" => format!("{digits}abcdef"),
        "l" => format!("{digits}{small}"),
        "U" => format!("{digits}{capitals}"),
        "a" => format!("{digits}{small}{capitals}"),
        "b" => format!("{digits}{small}{capitals}+/"),
        _ => format!("{digits}{small}{capitals}-_"),
    }
}

/// The value of a line, with its random parts filled in, and where its credential is.
fn filled(line: &str, template: &str) -> (String, Option<Range<usize>>) {
    let mut drawn = 0;
    let text = Regex::new(r"‹(\w)(\d+)›").unwrap().replace_all(template, |part: &Captures<'_>| {
        let alphabet: Vec<char> = alphabet(&part[1]).chars().collect();
        let draw = |_| {
            drawn += 1;
            let hash = digest::of_bytes(format!("{drawn}{line}").as_bytes());
            alphabet[usize::from_str_radix(&hash[..6], 16).unwrap() % alphabet.len()]
        };
        (0..part[2].parse::<usize>().unwrap()).map(draw).collect::<String>()
    });
    let text = text.replace("\\n", "\n");
    let span = text.find('«').zip(text.find('»')).map(|(start, end)| start..end - '«'.len_utf8());
    (text.replace(['«', '»'], ""), span)
}

/// The lines of a file that the search gets wrong, and how many it has.
fn wrong(file: &str) -> (Vec<String>, usize) {
    let path = format!("{}/tests/samples/credentials/{file}", env!("CARGO_MANIFEST_DIR"));
    let labelled = std::fs::read_to_string(path).unwrap();
    let lines: Vec<&str> = labelled.lines().filter(|line| !line.starts_with('#')).collect();
    let is_wrong = |line: &&str| {
        let (name, template) = line.split_once(" |").unwrap();
        let (text, credential) = filled(line, template.trim_start());
        let found = super::find(name, &text);
        match credential {
            // A credential counts as found only if none of it is left to read.
            Some(span) => !found.iter().any(|it| it.start <= span.start && span.end <= it.end),
            None => !found.is_empty(),
        }
    };
    (lines.iter().copied().filter(is_wrong).map(String::from).collect(), lines.len())
}

#[test]
fn finds_95_percent_of_credentials_and_mistakes_under_2_percent_of_plain_values() {
    let mut meets_both = true;
    for half in ["tuned", "held-out"] {
        let (missed, credentials) = wrong(&format!("{half}/credentials.txt"));
        let (mistaken, plain) = wrong(&format!("{half}/plain.txt"));
        let (misses, mistakes) = (missed.len(), mistaken.len());
        println!("{half}: missed {misses} of {credentials}; mistook {mistakes} of {plain}");
        if half == "tuned" {
            println!("{}", [missed, mistaken].concat().join("\n"));
        }
        meets_both &= misses * 100 <= credentials * 5 && mistakes * 100 < plain * 2;
    }
    assert!(meets_both);
}
