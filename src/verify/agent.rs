//! The last two levels: the host's own agent is asked to call a tool.

use super::client::{Contact, text_of};
use super::{Judged, Levels, fail, judge, skip, unknown};
use crate::base::{process, secrets};
use crate::descriptor::Host;
use crate::place::Workspace;
use crate::run;

/// A shorter nonce could stand in an answer by chance.
const MIN_NONCE: usize = 6;

/// Whether the host's agent can repeat what only the tool's text, and only its image, holds.
pub fn agent(
    workspace: &Workspace,
    host: &Host,
    server: &str,
    contact: &Contact,
    options: &Levels,
    announce: &dyn Fn(&str),
) -> [Judged; 2] {
    let both = |judged: Judged| [judged.clone(), judged];
    let (tool, result, run) = match (&contact.call, run::headless(host)) {
        _ if !options.agent => return both(unknown("")),
        (_, Err(error)) => return both(skip(error)),
        (Some((tool, Ok(result))), Ok(run)) => (tool, result, run),
        _ => return both(unknown("no tool call returned, so there is nothing to ask about")),
    };
    let prompt = format!(
        "Call the tool `{tool}` of the MCP server `{server}` with the arguments {}. Reply with the exact text that it \
         returns, and with any text that you can read in its images. Use no other source.",
        options.arguments
    );
    let (text, has_image) = (
        text_of(result),
        result["content"].as_array().is_some_and(|all| all.iter().any(|it| it["type"] == "image")),
    );
    let vet =
        |nonce: &Option<String>, flag: &str, is_sole_source: &dyn Fn(&str) -> bool, source: &str| match nonce
        {
            None => Err(unknown(format!("give {flag}"))),
            Some(nonce) if nonce.len() < MIN_NONCE => {
                Err(unknown(format!("a nonce has at least {MIN_NONCE} characters")))
            }
            Some(nonce) if prompt.contains(nonce) || !is_sole_source(nonce) => {
                Err(unknown(format!("the nonce must come from {source} alone")))
            }
            Some(nonce) => Ok(nonce.clone()),
        };
    let nonces = [
        vet(&options.nonce, "--nonce", &|nonce| text.contains(nonce), "the tool's text"),
        vet(
            &options.image_nonce,
            "--image-nonce",
            &|nonce| has_image && !text.contains(nonce),
            "the tool's image",
        ),
    ];
    let ask = || {
        if workspace.machine.which(&run.command[0], &workspace.root).is_none() {
            return Err(skip("the host is not installed"));
        }
        announce(&format!("starting {}: {}", host.id(), run.command.join(" ")));
        match run::start(run, &[], &prompt, &workspace.machine_for(host), options.agent_timeout) {
            Ok(finished) if finished.code == Some(0) => Ok(finished.stdout),
            Ok(finished) if run::wants_login(run, &finished) => Err(skip("the host needs a login")),
            Ok(finished) => Err(fail(format!(
                "the host {}\n{}",
                finished.ending(),
                secrets::mask("", &process::tail(&finished.stderr))
            ))),
            Err(error) => Err(fail(format!("{error:#}"))),
        }
    };
    let answer = std::cell::LazyCell::new(ask);
    nonces.map(|nonce| {
        let found = nonce.and_then(|nonce| (*answer).clone().map(|answer| answer.contains(&nonce)));
        found.map_or_else(
            |judged| judged,
            |found| judge(found, || "the agent's answer does not hold the nonce".to_owned()),
        )
    })
}
