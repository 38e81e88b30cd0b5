//! Validates a `servers:` block by compiling it, then writing a probe server and reading it back.

use regex_lite::Regex;

use super::shape::{Hole, Shape};
use super::{Dialect, Gap};
use crate::base::diagnostics::Fault;
use crate::descriptor::Servers;
use crate::model::server::{Field, Server, Text, Transport};

pub fn faults(servers: &Servers) -> Vec<Fault> {
    let mut faults = Vec::new();
    let secret = servers.secret.clone().unwrap_or_default();
    for (at, pattern) in
        [("names", &servers.names), ("commands", &servers.commands), ("secret", &secret.names)]
    {
        if let Some(Err(error)) = pattern.as_deref().map(Regex::new) {
            faults
                .push(Fault::new(&[at], format!("bad pattern: {error}")).hint("write a regular expression"));
        }
    }
    let has_default =
        |form: &String| form.split_once("NAME").is_some_and(|(_, rest)| rest.contains("DEFAULT"));
    if secret.syntax.iter().chain(&secret.also).any(|form| !form.contains("NAME") || form.starts_with("NAME"))
    {
        let fault = Fault::new(&["secret", "syntax"], "a reference must hold the word NAME, after a sign");
        faults.push(fault.hint("for example \"${env:NAME}\""));
    }
    if secret.with_default.as_ref().is_some_and(|form| !has_default(form)) {
        let fault = Fault::new(&["secret", "with_default"], "this must hold NAME and then DEFAULT");
        faults.push(fault.hint("for example \"${NAME:-DEFAULT}\""));
    }
    if servers.shapes().iter().all(|(_, shapes)| shapes.is_empty()) {
        faults.push(Fault::new::<&str>(&[], "no shape is given").at_key().hint("add `stdio:` or `http:`"));
    }
    let dialect = Dialect::new(servers, None);
    let secret_is_sound = faults.is_empty();
    for (transport, shapes) in servers.shapes() {
        for (index, shape) in shapes.iter().enumerate() {
            let mut inner = Vec::new();
            let shape = Shape::compile_map(shape, &mut inner);
            if inner.is_empty() && secret_is_sound {
                inner = shape_faults(&dialect, transport, &shape, index == 0);
            }
            let index = (shapes.len() > 1).then(|| index.to_string());
            faults.extend(
                inner.into_iter().map(|fault| fault.under(index.as_slice()).under(&[transport.name()])),
            );
        }
    }
    faults
}

fn shape_faults(dialect: &Dialect<'_>, transport: Transport, shape: &Shape, is_written: bool) -> Vec<Fault> {
    let is_stdio = transport == Transport::Stdio;
    let mut probe = Server { name: "probe".to_owned(), transport, ..Server::default() };
    let mut faults = Vec::new();
    let mut has_address = false;
    for (path, hole) in shape.holes() {
        let for_stdio = match hole {
            Hole::Command
            | Hole::Argv
            | Hole::Args { .. }
            | Hole::Cwd
            | Hole::EnvFile
            | Hole::Pairs(Field::Env, _) => true,
            Hole::Url | Hole::Bearer | Hole::OAuth(_) | Hole::Pairs(..) => false,
            _ => continue,
        };
        has_address |= matches!(hole, Hole::Command | Hole::Argv | Hole::Url);
        if for_stdio != is_stdio {
            let fault = Fault::new(&path, format!("{} servers have no such field", transport.name()));
            faults.push(fault.hint(
                "stdio has command, args, env, env_file and cwd; http and sse have url, headers and oauth",
            ));
        } else if let Hole::Args { .. } | Hole::Argv = hole {
            probe.args = vec![Text::literal("-x"), Text::literal("two words")];
        }
    }
    let address = if is_stdio { "command" } else { "url" };
    if !has_address {
        let fault = Fault::new::<&str>(&[], format!("this shape has no `{address}`"));
        faults.push(fault.at_key().hint(format!("add a key with \"{{{{ {address} }}}}\"")));
    }
    if faults.is_empty() && is_written {
        *(if is_stdio { &mut probe.command } else { &mut probe.url }) = Text::literal("probe");
        let gaps = dialect.gaps(&probe, dialect.write(&probe).as_ref());
        if let Some(gap) = gaps.iter().find(|gap| !matches!(gap, Gap::Name(_) | Gap::Command(..))) {
            let fault = Fault::new::<&str>(&[], format!("an entry of this shape does not read back: {gap}"));
            faults.push(fault.at_key().hint("give each field one hole, and each transport its own shape"));
        }
    }
    faults
}
