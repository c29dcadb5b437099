//! One file of settings: reading it, and putting it on top of those before.

use std::path::{Path, PathBuf};

use guard_core::spell;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{DEFAULT, Preset, Scope, Settings, ToolList};
use crate::Mode;

const REPOSITORY_MAY: &str = "a repository may only add to untrustedTools, sensitiveTools and extraPhrases, and \
    choose the strict preset, the strict mode or session scope";

/// What is wrong with a file of settings.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// The file is no table of settings.
    #[error("{file}: {cause}")]
    File {
        /// The file.
        file: String,
        /// What is wrong with it.
        cause: String,
    },
    /// One key is unknown, or has a bad value.
    #[error("{file}: `{key}` {cause}")]
    Key {
        /// The file.
        file: String,
        /// The key.
        key: String,
        /// What is wrong with it, and the choices.
        cause: String,
    },
}

/// The keys and values of one file, not yet checked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layer {
    file: PathBuf,
    values: Map<String, Value>,
}

impl Layer {
    /// A layer from an object. `file` is its name in errors, and relative paths in it start at its folder.
    pub fn new(file: &Path, values: Value) -> Result<Self, SettingsError> {
        match values {
            Value::Object(values) => Ok(Self { file: file.to_owned(), values }),
            Value::Null => Ok(Self { file: file.to_owned(), values: Map::new() }),
            _ => Err(SettingsError::in_file(file, "guard's settings must be an object of keys and values")),
        }
    }

    /// Reads TOML.
    pub fn from_toml(file: &Path, text: &str) -> Result<Self, SettingsError> {
        let text = text.trim_start_matches('\u{feff}');
        let located = |error: toml::de::Error| {
            let before = error.span().and_then(|span| text.as_bytes().get(..span.start)).unwrap_or_default();
            let line = 1 + memchr::memchr_iter(b'\n', before).count();
            SettingsError::in_file(file, format!("line {line}: {}", error.message()))
        };
        Self::new(file, toml::from_str(text).map_err(located)?)
    }

    /// Reads what a host's JSON file has under `key`.
    pub fn from_json(file: &Path, text: &str, key: &str) -> Result<Self, SettingsError> {
        let text = Some(text.trim_start_matches('\u{feff}')).filter(|text| !text.trim().is_empty()).unwrap_or("{}");
        let mut all: Value = serde_json::from_str(text).map_err(|error| SettingsError::in_file(file, error))?;
        Self::new(file, all.get_mut(key).map(Value::take).unwrap_or_default())
    }

    fn error(&self, key: &str, cause: &str) -> SettingsError {
        let (file, key) = (self.file.display().to_string(), spell::sample(key));
        SettingsError::Key { file, key, cause: spell::excerpt(cause, 500) }
    }
}

impl SettingsError {
    /// An error about the whole of `file`.
    pub fn in_file(file: &Path, cause: impl ToString) -> Self {
        Self::File { file: file.display().to_string(), cause: spell::excerpt(&cause.to_string(), 200) }
    }
}

impl Settings {
    /// Puts a layer of the person's on top. On an error nothing changes.
    pub fn apply(&mut self, layer: &Layer) -> Result<(), SettingsError> {
        let mut next = self.clone();
        for (key, value) in &layer.values {
            next.set(key, value, &layer.file).map_err(|cause| layer.error(key, &cause))?;
        }
        *self = next;
        Ok(())
    }

    /// Takes from a repository's layer what makes guard stricter, and says why each other key is ignored.
    pub fn tighten(&mut self, layer: &Layer) -> Vec<SettingsError> {
        let mut ignored = Vec::new();
        for (key, value) in &layer.values {
            let mut wanted = Self::default();
            if let Err(cause) = wanted.set(key, value, &layer.file) {
                ignored.push(layer.error(key, &format!("is ignored: it {cause}")));
                continue;
            }
            match key.as_str() {
                "untrustedTools" => self.untrusted_tools.0.extend(wanted.untrusted_tools.0),
                "sensitiveTools" => self.sensitive_tools.0.extend(wanted.sensitive_tools.0),
                "extraPhrases" => self.extra_phrases.extend(wanted.extra_phrases),
                "preset" if wanted.preset == Preset::Strict => self.preset = Preset::Strict,
                "mode" if wanted.mode == Mode::Strict => self.mode = Mode::Strict,
                "taintScope" if wanted.scope() == Scope::Session => self.taint_scope = wanted.taint_scope,
                _ => ignored.push(layer.error(key, &format!("is ignored: {REPOSITORY_MAY}"))),
            }
        }
        ignored
    }

    fn set(&mut self, key: &str, value: &Value, file: &Path) -> Result<(), String> {
        match key {
            "mode" => self.mode = read(value, "off, warn, strip, block, standard, strict, permissive or audit")?,
            "untrustedTools" => self.untrusted_tools = ToolList(strings(value)?),
            "localTools" => self.local_tools = ToolList(strings(value)?),
            "sensitiveTools" => self.sensitive_tools = ToolList(strings(value)?),
            "skipTools" => self.skip_tools = ToolList(list(value, Self::default().skip_tools.0)?),
            "safeCommands" => self.safe_commands = list(value, Vec::new())?,
            "trustedPaths" => self.trusted_paths = paths(value, file)?,
            "allowHosts" => self.allow_hosts = list(value, Vec::new())?,
            "taintScope" => self.taint_scope = Some(read(value, "run or session")?),
            "preset" => self.preset = read::<Option<_>>(value, "strict or none")?.unwrap_or(Preset::None),
            "maxScanBytes" => self.max_scan_bytes = number(value, 1, guard_core::MAX_INPUT_BYTES)?,
            "extraPhrases" => self.extra_phrases = regexes(value)?,
            "packs" => self.packs = paths(value, file)?,
            "linkedStyles" => self.linked_styles = switch(value)?,
            "directive" => self.directive = switch(value)?,
            "skill" => self.skill = switch(value)?,
            "agent" => self.agent = switch(value)?,
            "surface" => self.surface = switch(value)?,
            "trustedSurface" => self.trusted_surface = list(value, Vec::new())?,
            "logLimit" => self.log_limit = number(value, 0, 100_000)?,
            _ => {
                let known = serde_json::to_value(&*self).unwrap_or_default();
                let keys: Vec<&str> = known.as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
                return Err(format!("is no setting; the settings are {}", keys.join(", ")));
            }
        }
        Ok(())
    }
}

fn expected(choices: &str, value: &Value) -> String {
    format!("must be {choices}, and is {}", spell::sample(&value.to_string()))
}

fn read<T: DeserializeOwned>(value: &Value, choices: &str) -> Result<T, String> {
    T::deserialize(value).map_err(|_| expected(choices, value))
}

fn switch(value: &Value) -> Result<bool, String> {
    read(value, "true or false")
}

fn number(value: &Value, least: usize, most: usize) -> Result<usize, String> {
    let whole = value.as_f64().filter(|number| number.fract() == 0.0 && (least as f64..=most as f64).contains(number));
    whole
        .map(|number| number as usize)
        .ok_or_else(|| expected(&format!("a whole number from {least} to {most}"), value))
}

/// An empty entry is refused: as a prefix, a folder or a regex it would match everything.
fn strings(value: &Value) -> Result<Vec<String>, String> {
    const CHOICES: &str = "a list of strings that are not empty";
    let entries: Vec<String> = read(value, CHOICES)?;
    if entries.iter().any(|entry| entry.trim().is_empty()) { Err(expected(CHOICES, value)) } else { Ok(entries) }
}

fn list(value: &Value, default: Vec<String>) -> Result<Vec<String>, String> {
    let expand = |entry: String| if entry == DEFAULT { default.clone() } else { vec![entry] };
    Ok(strings(value)?.into_iter().flat_map(expand).collect())
}

fn paths(value: &Value, file: &Path) -> Result<Vec<PathBuf>, String> {
    let folder = file.parent().unwrap_or(Path::new(""));
    let place = |path: PathBuf| if path.starts_with("~") { path } else { folder.join(path) };
    Ok(list(value, Vec::new())?.into_iter().map(PathBuf::from).map(place).collect())
}

fn regexes(value: &Value) -> Result<Vec<String>, String> {
    let patterns = list(value, Vec::new())?;
    for pattern in &patterns {
        let built = regex::RegexBuilder::new(pattern).case_insensitive(true).build();
        built.map_err(|error| format!("must be a list of regexes: {error}"))?;
    }
    Ok(patterns)
}
