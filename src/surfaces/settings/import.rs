//! Imports every setting of a host, less its own state and its credentials.

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;

use super::keys::{foreign_paths, split};
use super::render::parts_of;
use crate::base::{secrets, template};
use crate::descriptor::{Host, Settings};
use crate::document::value;
use crate::model::artifact::Content;
use crate::model::setup::{Setting, Setup};
use crate::model::{Noun, Surface};
use crate::reconcile::lock::Record;
use crate::surfaces::importer::{Importer, Origin};

impl Importer<'_> {
    pub fn settings(&mut self) -> Result<()> {
        let site = self.workspace.site(&self.all_hosts, self.ledger, false);
        for origin in self.origins(Surface::Settings) {
            let (host, spot) = &origin.readers[0];
            let root = self.finder.document_of(spot);
            let Some((catalogue, root)) = host.descriptor.settings.as_deref().zip(root.as_object()) else {
                continue;
            };
            let mut foreign: Vec<Vec<String>> = foreign_paths(host, &origin.key, site.scope, &site)
                .into_iter()
                .map(|(_, path)| path)
                .collect();
            // A server that is switched off from outside its entry is imported as such.
            let switch = host.descriptor.servers.as_ref().and_then(|servers| servers.disable.as_ref());
            foreign.extend(
                switch.map(|it| it.at.iter().take_while(|key| template::is_plain(key)).cloned().collect()),
            );
            let apart: Vec<String> =
                foreign.iter().map(|path| path.join(".")).chain(catalogue.state.clone()).collect();
            for (path, setting) in split(catalogue, root, &apart) {
                let key = path.join(".");
                // `$schema` and its like describe the file.
                let is_about_file = key.starts_with('$') || spot.place.beside.contains_key(&key);
                if !catalogue.is_agents(&key) || is_about_file || foreign.contains(&path) {
                    continue;
                }
                let Some(setting) = self.without_rules(&origin.key, &path, setting.clone()) else { continue };
                if let Err(error) = self.setting(&origin, (host, catalogue), &path, setting) {
                    self.leave_setting(&origin, &key, &error);
                }
            }
        }
        Ok(())
    }

    fn leave_setting(&mut self, origin: &Origin<'_>, key: &str, why: &anyhow::Error) {
        self.leave(format!("setting {key}"), &origin.key, why);
    }

    fn setting(
        &mut self,
        origin: &Origin<'_>,
        (host, catalogue): (&Host, &Settings),
        path: &[String],
        mut setting: Value,
    ) -> Result<()> {
        let key = path.join(".");
        let at = ["settings".to_owned(), host.id().to_owned(), key.clone()];
        let is_known = self.setup.settings.iter().any(|it| it.host == host.id() && it.key == key)
            || value::get(&self.manifest, &at).is_some();
        if is_known
            || parts_of(catalogue, &key, &setting).iter().any(|(slot, _)| self.is_ours(&origin.key, slot))
        {
            return Ok(());
        }
        ensure!(!catalogue.state.contains(&key), "the host keeps its own state there");
        ensure!(catalogue.path(&key) == path, "a manifest cannot spell a key that holds a dot");
        ensure!(!setting.is_null(), "it has no value");
        catalogue
            .keys
            .get(&key)
            .map_or(Ok(()), |kind| kind.check(&setting))
            .map_err(|expected| anyhow!("expected {expected}"))?;
        for (pointer, leaf) in value::leaves(&setting.clone()) {
            let inner = value::path(&pointer);
            if secrets::holds_credential(inner.last().unwrap_or(&key), leaf) {
                ensure!(!inner.is_empty(), "it holds a credential");
                value::remove_and_prune(&mut setting, &inner);
                self.leave_setting(
                    origin,
                    &format!("{key}.{}", inner.join(".")),
                    &anyhow!("it holds a credential"),
                );
            }
        }
        let parts = parts_of(catalogue, &key, &setting);
        if parts.is_empty() {
            return Ok(());
        }

        let wanted = Setting { host: host.id().to_owned(), key: key.clone(), value: setting.clone() };
        let (alone, hosts) =
            (Setup { settings: vec![wanted], ..Setup::default() }, [host.id().to_owned()].into());
        self.check_written(&super::SettingsHandler, &alone, &hosts, |_| true)?;
        // `apply` writes one of a host's files, so what another holds would be doubled.
        let site = self.workspace.site(&hosts, self.ledger, false);
        let reader = site.reader(host, Surface::Settings).map_err(anyhow::Error::msg)?;
        ensure!(
            reader.own(site.view).is_some_and(|own| own.key == origin.key),
            "`apply` writes settings to another of the host's files"
        );

        value::set(&mut self.manifest, &at, setting);
        let format = origin.readers[0].1.place.format_of(&origin.key);
        for (slot, part) in parts {
            let record =
                Record::new(Noun::Setting.named(&key), slot, hosts.clone(), Content::Value(part).fields());
            self.adopt(&origin.key, format, record);
        }
        Ok(())
    }
}
