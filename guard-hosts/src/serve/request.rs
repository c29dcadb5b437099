//! One line of the protocol, as `docs/serve.md` describes it.

use std::path::PathBuf;
use std::sync::Arc;

use guard_policy::{Answer, Call, Declaration};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Error;
use crate::guard::{HostSettings, Setup};
use crate::result::Material;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Event {
    Open,
    Prompt,
    Call,
    Result,
    Surface,
    Status,
    Clear,
    Close,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Form {
    #[default]
    Source,
    Text,
    Markdown,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Request {
    pub id: Value,
    pub session: String,
    pub event: Option<Event>,

    pub host: String,
    pub cwd: Option<PathBuf>,
    pub folders: Vec<PathBuf>,
    pub settings: Vec<HostSettings>,
    pub mode: Option<String>,
    pub parent: Option<String>,
    pub forked_from: Option<String>,

    pub text: String,
    pub by_person: Option<bool>,
    pub mid_run: bool,

    pub tool: String,
    pub input: Value,
    pub declarations: Vec<Declaration>,
    pub can_ask: Option<bool>,
    pub answer: Option<Answer>,

    pub content: Value,
    pub structured: Option<Value>,
    pub untrusted: bool,
    pub report: bool,
    pub content_type: Option<String>,
    pub url: Option<String>,
    pub form: Form,
    pub sheets: bool,
    pub fetch_document: bool,
    pub wrap: Option<bool>,
    pub sparing: bool,
    pub saved_to: Vec<PathBuf>,
    pub show_bytes: Option<usize>,
    /// Takes the place of the one text in `content`.
    #[serde(skip)]
    pub material: Option<Arc<Material>>,

    pub artifacts: Vec<crate::surface::Offered>,
}

impl Request {
    pub fn parse(line: &[u8]) -> Result<Self, Error> {
        let request: Self = parse_json(line)?;
        match request.event {
            None => Err(Error::Request("it has no `event`".to_owned())),
            Some(Event::Call | Event::Result) if request.tool.is_empty() => {
                Err(Error::Request("it has no `tool`".to_owned()))
            }
            Some(_) => Ok(request),
        }
    }

    pub fn call(&self) -> Call<'_> {
        Call { tool: &self.tool, input: &self.input, declarations: &self.declarations }
    }

    pub fn setup(&self) -> Setup {
        let Self { host, cwd, folders, settings, mode, .. } = self;
        Setup {
            host: host.clone(),
            cwd: cwd.clone(),
            folders: folders.clone(),
            settings: settings.clone(),
            mode: mode.clone(),
        }
    }
}

/// Reads what a host has sent, repaired if need be.
pub(crate) fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let parsed = serde_json::from_slice(bytes).or_else(|_| serde_json::from_str(&repaired(bytes)));
    // serde's messages quote the value at fault, which may be content.
    parsed.map_err(|error| {
        let fault =
            if error.is_data() { "a field has a wrong value" } else { "it is not JSON, or is nested too deeply" };
        Error::Request(format!("{fault} (column {})", error.column()))
    })
}

/// The `id` of a line that is no request, if it can be made out.
pub(crate) fn id_of(line: &[u8]) -> Value {
    #[derive(Deserialize)]
    struct Id {
        id: Value,
    }
    let line = repaired(line);
    let first_field = || serde_json::from_str(&format!("{}}}", line.split(',').next().unwrap_or_default()));
    let last_field = || serde_json::from_str(&format!("{{{}", line.rsplit(',').next().unwrap_or_default()));
    let second_field = || serde_json::from_str(&format!("{}}}", line.split(',').take(2).collect::<Vec<_>>().join(",")));
    let whole = serde_json::from_str(&line);
    whole
        .or_else(|_| first_field())
        .or_else(|_| second_field())
        .or_else(|_| last_field())
        .map_or(Value::Null, |it: Id| it.id)
}

/// A line with U+FFFD for bytes that are not UTF-8, and for the escapes of lone surrogates. Hosts leave those behind
/// when they shorten text.
pub(crate) fn repaired(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line);
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut repaired, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        at += match (unit(at), unit(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                repaired.extend([&text[copied..at], "\u{fffd}"]);
                copied = at + 6;
                6
            }
            _ => 2,
        };
    }
    repaired + &text[copied..]
}
