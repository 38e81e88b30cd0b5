//! Following a vendor: moved paths, replaced products and strict parsers.

use crate::support::{NEW_SERVER, Sandbox};

const MINE: &str = "@config/descriptors/mine.yaml";

#[test]
fn an_override_that_moves_a_place_leaves_no_orphan() {
    let sandbox = Sandbox::with("cursor", NEW_SERVER);
    sandbox.apply("");
    sandbox.write(MINE, "id: cursor\nservers: { project: .cursor/servers.json }\n").apply("");
    assert!(sandbox.exists(".cursor/servers.json") && !sandbox.exists(".cursor/mcp.json"));
}

#[test]
fn only_what_we_wrote_is_taken_out_of_a_former_path() {
    let sandbox = Sandbox::with("acme", "skills: [notes]\nskills_as: copy");
    sandbox.skill("notes", "").skill(".old/theirs", "");
    sandbox.write(MINE, "id: acme\nname: Acme\nskills: { project: .old }\n").apply("");
    sandbox.write(MINE, "id: acme\nname: Acme\nskills: { project: .new }\nformer_paths: [.old]\n").apply("");
    assert!(sandbox.exists(".new/notes") && sandbox.exists(".old/theirs") && !sandbox.exists(".old/notes"));
    sandbox.edit(MINE, "[.old]", "[../home]").run("plan").says("leaves the project");
}

#[test]
fn a_replaced_host_is_named_until_its_successor_is_chosen_too() {
    let sandbox = Sandbox::with("windsurf", "");
    sandbox.ok("apply").says("replaced it with `devin`");
    sandbox.ok("doctor").says("warning[replaced-host]");
    sandbox.manifest("windsurf, devin", "").ok("apply").never_says("replaced");
    sandbox.ok("doctor --host windsurf").says("No problems");
}

#[test]
fn doctor_names_only_the_syntax_that_the_host_rejects() {
    let sandbox = Sandbox::with("acme", "");
    let place = "{ path: acme.json, rejects: [bom, trailing-commas] }";
    sandbox.write(MINE, format!("id: acme\nname: Acme\nsettings: {{ project: {place}, keys: {{}} }}\n"));
    sandbox.write("acme.json", "// A comment.\n{\"a\": \",}\"}").ok("doctor");
    sandbox
        .write("acme.json", "\u{feff}{}")
        .run("doctor")
        .exits(1)
        .says("byte order mark")
        .never_says("comma");
    sandbox.write("acme.json", "{\"a\": [1,]}").run("doctor").exits(1).says("a comma before");
}
