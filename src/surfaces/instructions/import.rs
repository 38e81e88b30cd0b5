//! Imports the user's own text from instruction files, with each paragraph once.

use anyhow::{Result, ensure};

use super::place::imports;
use crate::base::front_matter::FrontMatter;
use crate::document::prose::news;
use crate::document::region::Marked;
use crate::model::Surface;
use crate::model::artifact::{Blob, Content, Slot};
use crate::model::setup::{Instruction, Setup};
use crate::place::View;
use crate::reconcile::lock::Record;
use crate::surfaces::importer::{Importer, Origin};

impl Importer<'_> {
    pub fn instructions(&mut self) -> Result<()> {
        let origins = self.origins(Surface::Instructions);
        let mut known: Vec<String> = self.setup.instructions.iter().map(|it| it.text.clone()).collect();
        for origin in &origins {
            let (key, disk) = (&origin.key, &self.ledger.disk);
            let Ok(real) = disk.real(key).map_err(|error| self.plan.remarks.error(&error)) else { continue };
            // A line that imports another of these files says nothing once they are one.
            let is_import = |line: &&str| {
                let targets = |host| origins.iter().any(|other| imports(host, key, line, &other.key));
                !line.trim().contains(' ') && origin.readers.iter().any(|(host, _)| targets(host))
            };
            let text = self
                .ledger
                .user_text(key)
                .lines()
                .filter(|line| !is_import(line))
                .collect::<Vec<_>>()
                .join("\n");
            if text.trim().is_empty() || self.setup.instructions.iter().any(|source| source.path == real) {
                continue;
            }
            if let Err(error) = self.check_text(origin, &text) {
                self.leave(&format!("the text in {}", self.workspace.machine.show(key)), &error);
                continue;
            }
            let news = news(text.trim_matches('\n'), &known);
            let is_linked = !crate::base::machine::is_user_key(key) && disk.key_of(&real, key) != *key;
            if is_linked {
                self.list("instructions", self.workspace.sources().name(&real));
                self.report(key, &Surface::Instructions.into(), origin.hosts());
            } else if let Err(error) = self.adopt_text(origin) {
                self.plan.remarks.error(&error);
                continue;
            } else if !news.is_empty() {
                self.add_source(key, &news, !known.is_empty())?;
            }
            known.push(text);
        }
        Ok(())
    }

    fn check_text(&self, origin: &Origin<'_>, text: &str) -> Result<()> {
        let front = FrontMatter::lenient(&origin.key, text.trim_start_matches('\n'));
        ensure!(
            !front.is_ok_and(|front| front.fields().is_object()),
            "a source would not keep its front matter"
        );
        let source = Instruction { path: Default::default(), text: text.to_owned() };
        self.check_written(
            &super::InstructionsHandler,
            &Setup { instructions: vec![source], ..Setup::default() },
            &origin.hosts(),
            |_| true,
        )
    }

    fn add_source(&mut self, key: &str, text: &str, differs: bool) -> Result<()> {
        let stem =
            key.rsplit('/').next().unwrap_or(key).trim_end_matches(".md").trim_matches('.').to_lowercase();
        let names = ["instructions.md".to_owned(), format!("instructions-{stem}.md")].into_iter();
        let name = names
            .chain((2..).map(|number| format!("instructions-{stem}-{number}.md")))
            .find(|it| self.is_free(it))
            .unwrap_or_default();
        if differs {
            let reason = format!(
                "{key} says what the others do not; that part is in {name}, which every host now gets"
            );
            self.plan.remarks.note("instructions", reason);
        }
        self.create(&name, Blob::text(format!("{text}\n"), self.mode_like(key)))?;
        self.list("instructions", name);
        Ok(())
    }

    fn adopt_text(&mut self, origin: &Origin<'_>) -> Result<()> {
        let key = &origin.key;
        let (_, original) = self.original(key)?;
        let marked = Marked::parse(original[""].bytes()).map_err(|error| error.in_file(key))?;
        let fields = Content::Text(marked.whole()).fields();
        let mut owners = origin.hosts();
        if let Some(record) = self.ledger.lock.record(key, &Slot::Region) {
            owners.extend(record.owners.iter().cloned());
        }
        self.adopt(key, None, Record::new(Surface::Instructions.into(), Slot::Region, owners, fields));
        Ok(())
    }
}
