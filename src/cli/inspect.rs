//! Prints `doctor` and `inventory`.

use std::collections::BTreeMap;

use anyhow::Result;

use super::output::{Output, count, joined};
use crate::base::words::word;
use crate::model::finding::Severity;
use crate::place::Workspace;
use crate::workspace::Request;
use crate::workspace::loaded::Loaded;

pub fn doctor(workspace: &Workspace, request: &Request, out: &mut Output) -> Result<()> {
    let findings = crate::workspace::doctor::doctor(&Loaded::new(workspace, request)?, request)?;
    for finding in &findings {
        let hosts =
            if finding.hosts.is_empty() { String::new() } else { format!(" ({})", joined(&finding.hosts)) };
        out.line(format_args!(
            "{}[{}]: {}{hosts}\n  fix: {}",
            word(&finding.severity),
            word(&finding.kind),
            finding.message,
            finding.fix
        ));
    }
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    match findings.len() {
        0 => out.line("No problems found."),
        all => out.line(format_args!("\n{}, {}.", count(errors, "error"), count(all - errors, "warning"))),
    }
    out.failed |= errors > 0 || out.strict && !findings.is_empty();
    out.data(&findings)
}

pub fn inventory(workspace: &Workspace, hosts: &[String], with_home: bool, out: &mut Output) -> Result<()> {
    let (items, remarks) =
        crate::workspace::inventory::inventory(workspace, hosts, &workspace.machine.cwd, with_home)?;
    let items = if hosts.is_empty() { crate::workspace::inventory::in_use(workspace, items) } else { items };
    // What several hosts see alike is one row.
    let mut grouped: BTreeMap<_, Vec<&String>> = BTreeMap::new();
    for item in &items {
        grouped
            .entry((item.surface, &item.name, item.status, item.scope, &item.file, item.ours))
            .or_default()
            .push(&item.host);
    }
    let mut rows =
        vec![["SURFACE", "NAME", "STATUS", "SCOPE", "OWNER", "FILE", "HOSTS"].map(String::from).to_vec()];
    for ((surface, name, status, scope, file, ours), hosts) in grouped {
        let owner = if ours { "adapters" } else { "user" };
        rows.push(vec![
            surface.name(),
            name.clone(),
            word(&status),
            scope.into(),
            owner.into(),
            file.clone(),
            joined(hosts),
        ]);
    }
    if items.is_empty() {
        out.line("No host has anything configured here.")
    } else {
        out.table(&rows)
    }
    out.remarks(&remarks);
    out.data(&items)
}
