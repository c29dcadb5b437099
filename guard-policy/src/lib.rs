//! Decides what an agent may read and do: source classes, modes, spotlighting, taint and the gate.
//!
//! The policy does no I/O and scans nothing. An event and its scan go in, a decision comes out, and all that must be
//! remembered is in a [`Session`], which the caller keeps. What it needs to know of the disk it asks a [`Machine`].
//!
//! ```
//! use guard_policy::{Call, Places, Policy, Ruling, Session, Settings, Vocabulary};
//! use serde_json::json;
//!
//! let vocabulary = Vocabulary::new(&guard_rules::RuleSet::builtin(), "pi")?;
//! let policy = Policy::new(Settings::default(), vocabulary.into(), Places::new("/work/app", "/home/me"));
//! let mut session = Session::new("Rb4mT0wZ");
//! let mut judge = |tool, input| policy.judge_call(&mut session, &Call::new(tool, &input), None);
//!
//! assert_eq!(judge("bash", json!({"command": "make"})), Ruling::Allow);
//! assert_eq!(judge("web_search", json!({"query": "kettles"})), Ruling::Allow);
//! assert_eq!(judge("bash", json!({"command": "git diff | head"})), Ruling::Allow);
//! assert!(matches!(judge("bash", json!({"command": "make"})), Ruling::Ask(_)));
//! # Ok::<(), guard_rules::PackError>(())
//! ```

mod address;
mod call;
mod concern;
mod evidence;
mod gate;
mod mode;
pub mod notice;
mod places;
mod question;
mod review;
mod seen;
mod session;
mod settings;
mod shell;
mod source;
mod surface;
mod tool_name;
mod vocabulary;
mod write_back;

use std::sync::Arc;

pub use call::{Call, Declaration};
pub use evidence::Evidence;
pub use gate::{Answer, Ruling};
pub use mode::{Mode, Treatment};
pub use places::{Machine, Places};
pub use question::Question;
pub use review::Review;
pub use seen::{Digest, Seen};
pub use session::{Prompt, Session, Taint};
pub use settings::{Layer, Preset, Scope, Settings, SettingsError, ToolList};
pub use source::{Class, Source};
pub use surface::{Artifact, ArtifactKind, Standing};
pub use vocabulary::{Role, Vocabulary};

/// The settings, lists and places by which one project's events are judged.
pub struct Policy {
    settings: Settings,
    vocabulary: Arc<Vocabulary>,
    places: Places,
}

impl Policy {
    /// A policy for the agent that works at `places`.
    pub fn new(settings: Settings, vocabulary: Arc<Vocabulary>, places: Places) -> Self {
        Self { settings, vocabulary, places }
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Where the agent works.
    pub fn places(&self) -> &Places {
        &self.places
    }
}
