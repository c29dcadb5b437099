//! OpenCode's files of settings, and the entries of their `plugins`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{NAME, PACKAGE};
use crate::guard::{HostSettings, Owner, Setup};
use crate::setup::json_file::{self, Fields};
use crate::{Error, Folders};

pub(super) const PREDECESSOR: &str = "prompt-blocker";
const FILE_NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

/// One file, as it was read.
pub(super) struct Config {
    pub path: PathBuf,
    pub fields: Fields,
}

/// The global files. A later one wins.
pub(super) fn global_files(folders: &Folders) -> Vec<PathBuf> {
    FILE_NAMES.map(|name| folders.opencode.join(name)).into()
}

/// The files that a project's folder can have.
pub(super) fn project_files(folder: &Path) -> Vec<PathBuf> {
    [folder.to_owned(), folder.join(".opencode")].iter().flat_map(|it| FILE_NAMES.map(|name| it.join(name))).collect()
}

/// An entry is the package alone, or an object with the package and its options.
pub(super) fn package(entry: &Value) -> &str {
    entry.as_str().or(entry["package"].as_str()).unwrap_or_default()
}

/// Whether an entry of `file` loads the package `name`: from a registry, from git, or from a folder.
pub(super) fn loads(file: &Path, entry: &Value, name: &str) -> bool {
    let package = package(entry);
    let last = package.trim_end_matches(['/', '\\']).rsplit(['/', '\\', ':']).next().unwrap_or(package);
    let manifest = || json_file::read(&file.with_file_name("").join(package).join("package.json")).ok();
    last.split(['@', '#']).next().is_some_and(|it| it.trim_end_matches(".git") == name)
        || manifest().is_some_and(|it| it.get("name").is_some_and(|it| it == name))
}

impl Config {
    /// A file that is missing has no fields.
    pub fn read(path: PathBuf) -> Result<Self, Error> {
        json_file::read(&path).map(|fields| Self { path, fields })
    }

    pub fn list(&self, key: &str) -> &[Value] {
        self.fields.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// The last entry that loads the package `name`.
    pub fn entry(&self, name: &str) -> Option<&Value> {
        self.list("plugins").iter().rfind(|entry| loads(&self.path, entry, name))
    }
}

/// `setup`, with the person's own options if it is OpenCode's. The plugin is given a project's options in place of those.
pub(crate) fn with_options(folders: &Folders, setup: &Setup) -> Result<Setup, Error> {
    let mut setup = setup.clone();
    if setup.host != NAME {
        return Ok(setup);
    }
    let configs: Vec<Config> = global_files(folders).into_iter().map(Config::read).collect::<Result<_, _>>()?;
    let own = configs.iter().rev().find_map(|config| Some((&config.path, &config.entry(PACKAGE)?["options"])));
    for given in setup.settings.iter_mut().filter(|given| given.file.as_os_str().is_empty()) {
        given.file = "the project's options for OpenCode".into();
        if let (Some(Value::Object(values)), Some((_, own))) = (&mut given.values, own) {
            values.retain(|key, value| own[key] != *value);
        }
    }
    setup.settings.extend(own.map(|(file, values)| HostSettings {
        file: file.clone(),
        values: Some(values.clone()),
        owner: Owner::Person,
        ..HostSettings::default()
    }));
    Ok(setup)
}
