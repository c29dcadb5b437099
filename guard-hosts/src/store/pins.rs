//! The definition of each MCP tool as it was first seen, or last approved.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use guard_policy::{Digest, notice};
use guard_scanner::spell;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{PINS, Store, decode, encode, read_optional, replace};
use crate::{Error, disk};

/// One server's file.
#[derive(Default, Serialize, Deserialize)]
struct Pins {
    server: String,
    tools: BTreeMap<String, Pin>,
}

#[derive(Serialize, Deserialize)]
struct Pin {
    pinned: Value,
    /// What the server now says, if it differs.
    offered: Option<Value>,
}

/// A tool that is withheld because its definition is no longer the pinned one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChangedTool {
    file: PathBuf,
    server: String,
    tool: String,
    pinned: Value,
    offered: Value,
}

impl ChangedTool {
    /// A short name for it.
    pub fn id(&self) -> String {
        format!("{:08x}", Digest::of([self.file.as_os_str().as_encoded_bytes(), self.tool.as_bytes()]).0 >> 32)
    }

    /// Names the tool and its server. It is safe to print.
    pub fn title(&self) -> String {
        let (tool, server) = (notice::source_name(&self.tool), notice::source_name(&self.server));
        format!("The tool {tool} of the MCP server {server} has changed.")
    }

    /// The old and the new value of each field that differs, whole, and safe to print line by line.
    pub fn differences(&self) -> String {
        let mut lines = Vec::new();
        differences("", &self.pinned, &self.offered, &mut lines);
        lines.join("\n")
    }
}

fn differences(path: &str, old: &Value, new: &Value, lines: &mut Vec<String>) {
    if let (Value::Object(old_fields), Value::Object(new_fields)) = (old, new) {
        for key in old_fields.keys().chain(new_fields.keys().filter(|key| !old_fields.contains_key(*key))) {
            differences(&format!("{path}/{key}"), &old[key], &new[key], lines);
        }
    } else if old != new {
        let sides = [('-', old), ('+', new)].into_iter().filter(|(_, value)| !value.is_null());
        lines.extend(sides.map(|(sign, value)| spell::out(&format!("{sign} {path}: {value}")).to_string()));
    }
}

/// To start afresh from a damaged file would pin whatever the server says now.
fn read_pins(file: &Path) -> Result<Pins, Error> {
    let damaged = || Error::config(file, "it is damaged; delete it to pin this server's tools anew");
    read_optional(file)?.map_or(Ok(Pins::default()), |bytes| decode(&bytes).ok_or_else(damaged))
}

impl Store {
    fn pins_file(&self, key: Digest) -> PathBuf {
        self.folder.join(PINS).join(format!("{:016x}.json", key.0))
    }

    fn change_pins<T>(&self, file: &Path, change: impl FnOnce(&mut Pins) -> T) -> Result<T, Error> {
        let _lock = self.lock()?;
        let mut pins = read_pins(file)?;
        let before = encode(&pins)?;
        let outcome = change(&mut pins);
        let after = encode(&pins)?;
        if after != before {
            self.create(PINS).and_then(|_| replace(file, &after))?;
        }
        Ok(outcome)
    }

    /// Pins the tools that are new to the server with this `key`, and gives the names of those that have changed.
    pub(crate) fn pin(&self, key: Digest, server: &str, tools: Vec<(&str, Value)>) -> Result<Vec<String>, Error> {
        self.change_pins(&self.pins_file(key), |pins| {
            pins.server = server.to_owned();
            let mut changed = Vec::new();
            for (name, definition) in tools {
                let pin =
                    pins.tools.entry(name.to_owned()).or_insert(Pin { pinned: definition.clone(), offered: None });
                pin.offered = Some(definition).filter(|definition| *definition != pin.pinned);
                changed.extend(pin.offered.is_some().then(|| name.to_owned()));
            }
            changed
        })
    }

    /// The names of the tools of one server that wait for the person.
    pub(crate) fn unapproved(&self, key: Digest) -> Result<Vec<String>, Error> {
        let tools = read_pins(&self.pins_file(key))?.tools.into_iter();
        Ok(tools.filter(|(_, pin)| pin.offered.is_some()).map(|(name, _)| name).collect())
    }

    /// Every tool that waits for the person.
    pub fn changed_tools(&self) -> Result<Vec<ChangedTool>, Error> {
        let (folder, mut all) = (self.folder.join(PINS), Vec::new());
        let entries = disk::optional(fs::read_dir(&folder)).map_err(Error::at(&folder))?.into_iter().flatten();
        let files = entries.flatten().map(|entry| entry.path());
        for file in files.filter(|file| file.extension().is_some_and(|it| it == "json")) {
            // The proxy of a server with a damaged file says so itself.
            let Pins { server, tools } = read_pins(&file).unwrap_or_default();
            all.extend(tools.into_iter().filter_map(|(tool, Pin { pinned, offered })| {
                Some(ChangedTool { file: file.clone(), server: server.clone(), tool, pinned, offered: offered? })
            }));
        }
        Ok(all)
    }

    /// Pins the definition that the person was shown, whatever the server has said since.
    pub fn approve_tool(&self, changed: &ChangedTool) -> Result<(), Error> {
        self.change_pins(&changed.file, |pins| {
            let since = pins.tools.remove(&changed.tool).and_then(|pin| pin.offered);
            let pin = Pin { pinned: changed.offered.clone(), offered: since.filter(|it| *it != changed.offered) };
            pins.tools.insert(changed.tool.clone(), pin);
        })
    }
}
