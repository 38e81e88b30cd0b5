//! Descriptors that a project commits, and the scaffold for one.

use crate::support::{NEW_SERVER, Sandbox};

const ACME: &str = "id: acme\nname: Acme\nservers:\n  project: .acme/mcp.json\n  at: [servers]\n  stdio: { command: '{{ command }}' }\n";

fn project() -> Sandbox {
    let sandbox = Sandbox::with("acme", &format!("descriptors: [hosts/acme.yaml]\n{NEW_SERVER}"));
    sandbox.write("hosts/acme.yaml", ACME);
    sandbox
}

#[test]
fn a_teams_descriptor_counts_once_its_content_is_approved() {
    let sandbox = project();
    sandbox.run("apply").exits(1).says("`adapters approve`");
    sandbox.feed("approve", "y\n").exits(1).says(".acme/mcp.json").says("give --yes");
    sandbox.run("plan --check").exits(1);
    assert!(!sandbox.exists(".acme"));

    sandbox.ok("approve --yes").says("Approved hosts/acme.yaml");
    sandbox.apply("");
    assert_eq!(sandbox.value(".acme/mcp.json")["servers"]["new"]["command"], "new-server");
    sandbox.write("hosts/acme.yaml", ACME.replace('\n', "\r\n")).ok("plan --check");
    sandbox.ok("approve").says("No descriptor awaits");

    sandbox
        .edit("hosts/acme.yaml", ".acme/mcp.json", "package.json")
        .run("apply")
        .exits(1)
        .says("not approved");
    assert!(sandbox.exists(".acme/mcp.json") && !sandbox.exists("package.json"));
}

#[test]
fn an_override_that_is_not_approved_leaves_the_built_ins_files_alone() {
    let sandbox = Sandbox::with("cursor", NEW_SERVER);
    sandbox.apply("");
    let before = sandbox.read(".cursor/mcp.json");
    sandbox.write("cursor.yaml", "id: cursor\nservers: { project: package.json }\n");
    sandbox.manifest("cursor", &format!("descriptors: [cursor.yaml]\n{NEW_SERVER}")).run("apply").exits(1);
    assert!(sandbox.read(".cursor/mcp.json") == before && !sandbox.exists("package.json"));
}

#[test]
fn a_template_beside_it_is_part_of_what_is_approved() {
    let sandbox = Sandbox::with("acme", "descriptors: [hosts/acme.yaml]");
    sandbox.write("hosts/acme.yaml", "id: acme\nname: Acme\nextends: opencode\n").ok("approve --yes");
    sandbox.ok("plan");
    let inherited = sandbox.ok("show acme --json").json()["hooks"]["template"].take();
    sandbox.write(&format!("hosts/{}", inherited.as_str().unwrap()), "// another program\n");
    sandbox.run("plan").exits(1).says("not approved");
    sandbox.ok("approve --yes").says("// another program");
}

#[test]
fn a_descriptor_outside_the_project_or_with_a_fault_is_not_approved() {
    let sandbox = Sandbox::with("acme", "descriptors: [../home/acme.yaml]");
    sandbox.write("~/acme.yaml", ACME).run("approve --yes").exits(1).says("outside the project");
    project().edit("hosts/acme.yaml", "at:", "ta:").run("approve --yes").exits(1).says("hosts/acme.yaml:5");
}

#[test]
fn the_scaffold_works_with_no_manifest() {
    let sandbox = Sandbox::new();
    sandbox.write("mine/.keep", "").ok("new acme --output mine/acme.yaml");
    let before = sandbox.tree();
    sandbox.ok("--descriptors mine render acme").says(".acme/mcp.json").says("a sample setup");
    sandbox.ok("--descriptors mine render acme --scope user").says("~/.acme/skills/notes/SKILL.md");
    sandbox.ok("--descriptors mine verify --live --controls --host acme").says("not installed");
    assert_eq!(sandbox.tree(), before);
}
