//! Installs the pi extension, which is built into the binary, and checks it.

mod doctor;

use std::fs;
use std::path::{Path, PathBuf};

use crate::setup::{Check, Host, Site, files};
use crate::{Error, Folders, disk};

/// The key under which pi's `settings.json` holds guard's settings, as it did those of the extension before it.
const SETTINGS_KEY: &str = "untrusted-content-guard";
const PREDECESSOR: &str = "pi-untrusted-content-guard";
/// Holds the path of the binary, and marks the folder as guard's.
const BINARY_PATH: &str = "shared/binary-path";
const MANIFEST: &str = r#"{ "name": "guard", "private": true, "type": "module", "pi": { "extensions": ["./pi/index.ts"] } }
"#;

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../adapters/", $name))),)* ("package.json", MANIFEST)] };
}

/// The manifest is last, so that pi never loads half an extension.
const FILES: [(&str, &str); 10] = embedded!(
    "shared/client.ts",
    "shared/protocol.ts",
    "shared/skill/SKILL.md",
    "pi/commands.ts",
    "pi/index.ts",
    "pi/messages.ts",
    "pi/results.ts",
    "pi/session.ts",
    "pi/web-access.ts"
);

/// Where the extension goes. pi finds it there by itself, so its settings are left alone.
fn folder(folders: &Folders) -> PathBuf {
    folders.pi.join("extensions").join("guard")
}

fn refuse_foreign(site: &Site) -> Result<(), Error> {
    let folder = folder(&site.folders);
    let has_files = fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some());
    if has_files && !Pi.is_installed(site) { Err(Error::Foreign(folder)) } else { Ok(()) }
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
        folder(&site.folders).join(BINARY_PATH).is_file()
    }

    fn install(&self, site: &Site, binary: &Path) -> Result<Vec<String>, Error> {
        refuse_foreign(site)?;
        let (folder, binary) = (folder(&site.folders), binary.to_string_lossy());
        for (name, text) in [(BINARY_PATH, &*binary)].into_iter().chain(FILES) {
            files::write(&folder.join(name), text)?;
        }
        let mut lines = vec![format!("Installed the extension in {}. It runs {binary}.", folder.display())];
        if let Some(command) = predecessor(&site.folders) {
            lines.push(format!("Remove the extension that it replaces, whose settings it reads: {command}"));
        }
        lines.push("Restart pi or type /reload, and check it with `guard-cli doctor`.".to_owned());
        Ok(lines)
    }

    fn uninstall(&self, site: &Site) -> Result<Vec<String>, Error> {
        refuse_foreign(site)?;
        let folder = folder(&site.folders);
        let what = match disk::optional(fs::remove_dir_all(&folder)).map_err(Error::at(&folder))? {
            Some(()) => "Removed the extension from",
            None => "There is no extension in",
        };
        Ok(vec![format!("{what} {}.", folder.display())])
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
