//! Installs the pi extension, which is built into the binary, and checks it.

mod doctor;

use std::fs;
use std::path::{Path, PathBuf};

pub use doctor::{Check, check};

use crate::store::replace;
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
pub fn folder(folders: &Folders) -> PathBuf {
    folders.pi.join("extensions").join("guard")
}

/// Whether the extension is installed.
pub fn is_installed(folders: &Folders) -> bool {
    folder(folders).join(BINARY_PATH).is_file()
}

fn refuse_foreign(folders: &Folders) -> Result<(), Error> {
    let has_files = fs::read_dir(folder(folders)).is_ok_and(|mut entries| entries.next().is_some());
    if has_files && !is_installed(folders) { Err(Error::Foreign(folder(folders))) } else { Ok(()) }
}

/// Installs or updates the extension, which will run `binary`.
pub fn install(folders: &Folders, binary: &Path) -> Result<(), Error> {
    refuse_foreign(folders)?;
    let binary = binary.to_string_lossy();
    for (name, text) in [(BINARY_PATH, &*binary)].into_iter().chain(FILES) {
        let path = folder(folders).join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::at(&path))?;
        replace(&path, text.as_bytes())?;
    }
    Ok(())
}

/// Removes the extension, and says whether it was there. Settings and state stay.
pub fn uninstall(folders: &Folders) -> Result<bool, Error> {
    refuse_foreign(folders)?;
    let folder = folder(folders);
    Ok(disk::optional(fs::remove_dir_all(&folder)).map_err(Error::at(&folder))?.is_some())
}

/// The command that removes the extension that guard replaces, if pi still loads it.
pub fn predecessor(folders: &Folders) -> Option<String> {
    let settings: serde_json::Value = serde_json::from_slice(&fs::read(folders.pi.join("settings.json")).ok()?).ok()?;
    let mut sources = settings["packages"].as_array()?.iter().filter_map(|it| it.as_str().or(it["source"].as_str()));
    sources.find(|source| source.contains(PREDECESSOR)).map(|source| format!("pi remove {source}"))
}
