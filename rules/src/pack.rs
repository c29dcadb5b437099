//! The format of one pack. The build script includes this file too.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::command::PackCommand;

/// The schema number of the packs that this version reads.
pub const SCHEMA: u32 = 1;
const MAX_WEIGHT: i32 = 1000;

/// Where something is written.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The pack's file, as it was named.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
}

impl Origin {
    /// An error at this place.
    pub fn error(&self, message: impl Into<String>) -> PackError {
        PackError { origin: self.clone(), message: message.into() }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// What is wrong with a pack, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{origin}: {message}")]
pub struct PackError {
    /// The file and line.
    pub origin: Origin,
    /// The cause.
    pub message: String,
}

/// The scores at which the verdicts start. Those left out stay as they were.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PackThresholds {
    /// Where `suspicious` starts.
    pub suspicious: Option<u32>,
    /// Where `likely` starts.
    pub likely: Option<u32>,
    /// Where `critical` starts.
    pub critical: Option<u32>,
}

/// A `[[rule]]` table. With `patterns` or a `selector` it defines a rule; without, it amends the rule of that id.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PackRule {
    /// The stable name.
    pub id: String,
    /// One sentence on what it finds.
    pub summary: Option<String>,
    /// The points that it adds. A counter-cue's are negative.
    pub weight: Option<i32>,
    /// `false` switches it off.
    pub enabled: Option<bool>,
    /// For a cue: the rule that it is a sign of. A cue with no class is a rule by itself.
    pub class: Option<String>,
    /// For a cue: word patterns, any of which matches.
    #[serde(default)]
    pub patterns: Vec<String>,
    /// For a cue of the surface: earlier cues that must all stand near one another. `a|b` is either.
    #[serde(default)]
    pub near: Vec<String>,
    /// For `near`: how far from the first cue the others may be, in bytes.
    pub reach: Option<usize>,
    /// For a cue of the surface: earlier cues that cancel a match which they overlap.
    #[serde(default)]
    pub unless: Vec<String>,
    /// For a cue of the surface: where it applies, of `skill`, `script`, `rules` and `tools`. With none, everywhere.
    #[serde(default)]
    pub on: Vec<String>,
    /// For a cue: whether a match is rewritten so that no model or host takes it for a real token.
    pub defuse: Option<bool>,
    /// For a page: the elements that a script reveals or, with `names`, the controls that open a panel.
    pub selector: Option<String>,
    /// For a control: the attributes that name its panel, or `next` for the element after it.
    #[serde(default)]
    pub names: Vec<String>,
    /// For a selector: the rules, such as `html-opacity-0`, whose hiding a script undoes. With none, any.
    #[serde(default)]
    pub hidden_by: Vec<String>,
    /// For a selector: whether it applies only to an element that holds most of the page's text.
    pub whole_page: Option<bool>,
    /// The file name as which the examples are scanned, for its extension.
    pub example_name: Option<String>,
    /// Examples that it must match.
    #[serde(default)]
    pub matches: Vec<String>,
    /// Examples that it must not match.
    #[serde(default)]
    pub ignores: Vec<String>,
    /// Where it was last set.
    #[serde(default)]
    pub origin: Origin,
    /// The name of the pack that gave its patterns.
    #[serde(default)]
    pub pack: String,
}

/// One file of rules.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    /// The name by which results and other packs refer to it.
    pub name: String,
    /// The format: [`SCHEMA`].
    pub schema: u32,
    /// The pack's own version.
    pub version: String,
    /// What it is for.
    pub description: Option<String>,
    /// Whether its words and cues are for skills, rules files and tool definitions alone.
    #[serde(default)]
    pub surface: bool,
    /// New thresholds.
    #[serde(default)]
    pub thresholds: PackThresholds,
    /// Word lists for patterns, each a string of entries between commas.
    #[serde(default)]
    pub words: BTreeMap<String, String>,
    /// The rules that it defines or amends.
    #[serde(default, rename = "rule")]
    pub rules: Vec<PackRule>,
    /// Lists for the policy, each a string of entries between commas or line ends. `!entry` takes one out.
    #[serde(default)]
    pub lists: BTreeMap<String, String>,
    /// Programs that only read.
    #[serde(default, rename = "command")]
    pub commands: Vec<PackCommand>,
    /// Where the thresholds, and each list by name, are written.
    #[serde(default)]
    pub origins: BTreeMap<String, Origin>,
}

/// The places of what later checks may have to point at.
#[derive(Deserialize)]
struct Places {
    schema: Spanned<u32>,
    thresholds: Option<Spanned<PackThresholds>>,
    #[serde(default)]
    words: BTreeMap<String, Spanned<String>>,
    #[serde(default)]
    lists: BTreeMap<String, Spanned<String>>,
    #[serde(default)]
    rule: Vec<RulePlace>,
}

#[derive(Deserialize)]
struct RulePlace {
    id: Spanned<String>,
}

impl Pack {
    /// Reads a pack. `file` is its name in errors.
    pub fn parse(text: &str, file: &str) -> Result<Self, PackError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let newlines: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let at = |offset| Origin { file: file.to_owned(), line: 1 + newlines.partition_point(|&at| at < offset) };
        let located = |error: toml::de::Error| at(error.span().map_or(0, |span| span.start)).error(error.message());
        let places: Places = toml::from_str(text).map_err(located)?;
        if *places.schema.get_ref() != SCHEMA {
            let message = format!("this pack has schema {}, and this guard reads schema {SCHEMA}", places.schema);
            return Err(at(places.schema.span().start).error(message));
        }
        let mut pack: Self = toml::from_str(text).map_err(located)?;
        pack.origins = places.words.into_iter().map(|(name, list)| (name, at(list.span().start))).collect();
        pack.origins.extend(places.thresholds.map(|table| ("[thresholds]".to_owned(), at(table.span().start))));
        pack.origins.extend(places.lists.into_iter().map(|(name, list)| (list_key(&name), at(list.span().start))));
        let mut ids = BTreeSet::new();
        for (rule, place) in pack.rules.iter_mut().zip(places.rule) {
            (rule.origin, rule.pack) = (at(place.id.span().start), pack.name.clone());
            let repeated = (!ids.insert(rule.id.clone())).then_some("is in this pack twice");
            if let Some(fault) = repeated.or(fault(rule)).or(surface_fault(rule, pack.surface)) {
                return Err(rule.origin.error(format!("the rule `{}` {fault}", rule.id)));
            }
        }
        Ok(pack)
    }
}

/// The key in [`Pack::origins`] of a list, which may share its name with a word list.
pub(crate) fn list_key(name: &str) -> String {
    format!("[lists] {name}")
}

fn fault(rule: &PackRule) -> Option<&'static str> {
    if rule.id.is_empty() || !rule.id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
        Some("needs an id of ASCII letters, digits, `-`, `_` and `.`")
    } else if rule.weight.is_some_and(|weight| !(-MAX_WEIGHT..=MAX_WEIGHT).contains(&weight)) {
        Some("needs a weight between -1000 and 1000")
    } else if rule.selector.is_some() && !rule.patterns.is_empty() {
        Some("can have `patterns` or a `selector`, not both")
    } else if (rule.selector.is_some() || !rule.patterns.is_empty()) && rule.matches.is_empty() {
        Some("needs an example in `matches`")
    } else {
        None
    }
}

fn surface_fault(rule: &PackRule, is_surface: bool) -> Option<&'static str> {
    if !is_surface && (rule.reach.is_some() || [&rule.near, &rule.unless, &rule.on].iter().any(|it| !it.is_empty())) {
        Some("can have `near`, `reach`, `unless` or `on` only in a pack with `surface = true`")
    } else if !rule.near.is_empty() && (!rule.patterns.is_empty() || rule.matches.is_empty()) {
        Some("has `near`, so it needs an example in `matches` and can have no `patterns`")
    } else {
        None
    }
}
