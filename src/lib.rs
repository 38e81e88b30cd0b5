//! Describe an agent setup once, and render it into the native files of every coding host.
//!
//! A host is a YAML descriptor, never code. Open a [`Workspace`], then plan or apply:
//!
//! ```
//! use adapters::{Catalog, Machine, Request, Scope, Workspace};
//!
//! # let (home, project) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! # let (home, project) = (home.path(), project.path());
//! std::fs::write(project.join("adapters.yaml"), "{hosts: all, servers: {docs: {command: docs-mcp}}}")?;
//!
//! let machine = Machine::current(Some(home), Some(project))?;
//! let workspace = Workspace::open(machine, Catalog::built_in(), Scope::Project)?;
//! let plan = workspace.apply(&Request::default())?;
//! assert!(plan.steps.iter().any(|step| step.subject == "server docs"));
//! assert!(workspace.plan(&Request::default())?.changes.is_empty());
//! # anyhow::Ok(())
//! ```

mod base;
pub mod cli;
pub mod descriptor;
pub mod document;
mod mock;
mod model;
pub mod pack;
mod place;
mod plugin;
mod reconcile;
mod report;
mod run;
mod runtime;
pub mod sessions;
mod surfaces;
mod verify;
mod workspace;

pub use base::diagnostics::{Problem, Problems, Usage};
pub use base::machine::{Machine, Os};
pub use descriptor::{Catalog, Host};
pub use model::remark::{Remark, Remarks, Weight};
pub use model::{Scope, Subject};
pub use place::Workspace;
pub use reconcile::{Action, Plan, Step};
pub use run::{Answer, Changes, RunOptions};
pub use workspace::Request;
pub use workspace::sync::NativeFile;
