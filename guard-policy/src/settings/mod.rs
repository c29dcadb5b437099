//! The settings, and how layers of them add up.

mod layer;

use std::path::PathBuf;

pub use layer::{Layer, SettingsError};
use serde::{Deserialize, Serialize};

use crate::vocabulary::name_matches;
use crate::{Mode, Role};

/// The entry that stands for a list's default.
const DEFAULT: &str = "@default";

/// How long a taint lasts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Until the person's next prompt, unless it came from a flagged result.
    Run,
    /// Until the person clears it.
    Session,
}

/// A bundle of choices.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// None.
    #[serde(alias = "default")]
    None,
    /// Every write and command is gated, every time, and the scope defaults to the session.
    Strict,
}

/// Globs over tool names. `@default` stands for guard's own judgement, and `bash` for the host's shell.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ToolList(pub Vec<String>);

impl ToolList {
    pub(crate) fn has_default(&self) -> bool {
        self.0.iter().any(|entry| entry == DEFAULT)
    }

    pub(crate) fn names(&self, tool: &str, role: Role) -> bool {
        self.0.iter().any(|glob| name_matches(glob, tool) || (role == Role::Shell && name_matches(glob, "bash")))
    }
}

/// All the settings. `docs/settings.md` describes each under its name in camel case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Settings {
    /// How results are treated.
    pub mode: Mode,
    /// Tools whose results come from strangers.
    pub untrusted_tools: ToolList,
    /// Tools whose results come from this machine.
    pub local_tools: ToolList,
    /// Tools that need a yes in a tainted run.
    pub sensitive_tools: ToolList,
    /// Command prefixes that the gate lets by.
    pub safe_commands: Vec<String>,
    /// Tools that guard ignores.
    pub skip_tools: ToolList,
    /// Folders whose files pass as they are.
    pub trusted_paths: Vec<PathBuf>,
    /// Hosts whose images are not reported.
    pub allow_hosts: Vec<String>,
    /// The scope, if one was chosen. [`Settings::scope`] gives the one in force.
    pub taint_scope: Option<Scope>,
    /// The preset.
    pub preset: Preset,
    /// How much of a result is scanned. The rest is dropped.
    pub max_scan_bytes: usize,
    /// Regexes whose match is an instruction.
    pub extra_phrases: Vec<String>,
    /// More rule packs.
    pub packs: Vec<PathBuf>,
    /// Whether a fetched page's style sheets are loaded.
    pub linked_styles: bool,
    /// Whether the directive is offered.
    pub directive: bool,
    /// Whether the skill is offered.
    pub skill: bool,
    /// Whether the `document-reviewer` subagent is offered, where the host has subagents.
    pub agent: bool,
    /// Whether skills, rules files and tool descriptions are checked.
    pub surface: bool,
    /// The skills, tools and scripts that pass that check.
    pub trusted_surface: Vec<String>,
    /// How many findings are remembered.
    pub log_limit: usize,
}

impl Default for Settings {
    fn default() -> Self {
        let by_default = || ToolList(vec![DEFAULT.to_owned()]);
        Self {
            mode: Mode::default(),
            untrusted_tools: by_default(),
            local_tools: by_default(),
            sensitive_tools: by_default(),
            safe_commands: Vec::new(),
            skip_tools: ToolList(vec!["skill".to_owned(), "question".to_owned()]),
            trusted_paths: Vec::new(),
            allow_hosts: Vec::new(),
            taint_scope: None,
            preset: Preset::None,
            max_scan_bytes: 2 << 20,
            extra_phrases: Vec::new(),
            packs: Vec::new(),
            linked_styles: true,
            directive: true,
            skill: true,
            agent: true,
            surface: true,
            trusted_surface: Vec::new(),
            log_limit: 50,
        }
    }
}

impl Settings {
    /// The defaults in a host.
    pub fn for_host(host: &str) -> Self {
        Self { mode: if host == "opencode" { Mode::Standard } else { Mode::default() }, ..Self::default() }
    }

    /// The scope in force.
    pub fn scope(&self) -> Scope {
        self.taint_scope.unwrap_or(if self.is_strict() { Scope::Session } else { Scope::Run })
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.preset == Preset::Strict
    }
}
