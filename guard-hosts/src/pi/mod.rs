//! Installs the pi extension, which is built into the binary, and checks it.

mod doctor;

use std::fs;
use std::path::{Path, PathBuf};

use crate::setup::adapter::{Adapter, embedded};
use crate::setup::{Check, Host, Site};
use crate::{Error, Folders};

/// The key under which pi's `settings.json` holds guard's settings, as it did those of the extension before it.
const SETTINGS_KEY: &str = "untrusted-content-guard";
const PREDECESSOR: &str = "pi-untrusted-content-guard";

/// pi finds the extension in this folder by itself, so its settings are left alone.
fn adapter(folders: &Folders) -> Adapter {
    Adapter {
        host: "pi",
        noun: "extension",
        folder: folders.pi.join("extensions").join("guard"),
        manifest: include_str!("../../adapters/pi/package.json"),
        sources: embedded!("pi": "commands.ts", "index.ts", "messages.ts", "results.ts", "session.ts", "web-access.ts"),
    }
}

pub(crate) struct Pi;

impl Host for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn title(&self) -> &'static str {
        "pi"
    }

    fn folder(&self, folders: &Folders) -> PathBuf {
        folders.pi.clone()
    }

    fn is_installed(&self, site: &Site) -> bool {
        adapter(&site.folders).is_there()
    }

    fn install(&self, site: &Site, binary: &Path) -> Result<Vec<String>, Error> {
        let mut lines = vec![adapter(&site.folders).write(binary)?];
        if let Some(command) = predecessor(&site.folders) {
            lines.push(format!("Remove the extension that it replaces, whose settings it reads: {command}"));
        }
        lines.push("Restart pi or type /reload, and check it with `guard-cli doctor`.".to_owned());
        Ok(lines)
    }

    fn uninstall(&self, site: &Site) -> Result<Vec<String>, Error> {
        Ok(vec![adapter(&site.folders).remove()?])
    }

    fn check(&self, site: &Site) -> Vec<Check> {
        doctor::check(&site.folders)
    }
}

/// The command that removes the extension that guard replaces, if pi still loads it.
fn predecessor(folders: &Folders) -> Option<String> {
    let settings: serde_json::Value = serde_json::from_slice(&fs::read(folders.pi.join("settings.json")).ok()?).ok()?;
    let mut sources = settings["packages"].as_array()?.iter().filter_map(|it| it.as_str().or(it["source"].as_str()));
    sources.find(|source| source.contains(PREDECESSOR)).map(|source| format!("pi remove {source}"))
}
