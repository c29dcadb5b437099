//! What is remembered between the events of one agent and its subagents.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use guard_core::Verdict;
use serde::{Deserialize, Serialize};

use crate::{Artifact, Digest, Policy, Scope, Seen};

/// Results of earlier runs are still in the context, so their markers are kept for a while.
const MAX_MARKERS: usize = 64;
const MAX_OPEN_QUESTIONS: usize = 32;

/// Why a run is tainted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Taint {
    /// The first source, or the first that was flagged. It is safe to print.
    pub source: String,
    /// The worst verdict so far.
    pub verdict: Verdict,
}

/// Text that starts or steers a run.
#[derive(Debug, Clone, Copy)]
pub struct Prompt<'a> {
    /// The text, without attachments.
    pub text: &'a str,
    /// Whether the person wrote it, and not an extension or a parent agent.
    pub by_person: bool,
    /// Whether it arrives while the agent is at work.
    pub mid_run: bool,
}

/// The taint, the marker and the standing answers of one session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    marker: String,
    old_markers: Vec<String>,
    taint: Option<Taint>,
    /// Commands and hosts that the person has said yes to.
    pub(crate) grants: BTreeSet<Digest>,
    /// Calls that were asked about, with what a yes would grant.
    open_questions: Vec<(Digest, Vec<Digest>)>,
    /// Results that the person always lets pass.
    pub(crate) documents: BTreeSet<Digest>,
    /// Files from which something was cut, and what.
    pub(crate) cut_files: BTreeMap<PathBuf, String>,
    /// The skills, tools and rules files that were found to be poisoned.
    #[serde(default)]
    pub(crate) poisoned: Vec<Artifact>,
    /// Files and folders that hold fetched content.
    pub downloads: BTreeSet<PathBuf>,
    /// The links, accounts and paths that it has come across.
    pub seen: Seen,
}

impl Session {
    /// A session with no taint. `marker` is the first run's: some random letters and digits.
    pub fn new(marker: impl Into<String>) -> Self {
        Self {
            marker: marker.into(),
            old_markers: Vec::new(),
            taint: None,
            grants: BTreeSet::new(),
            open_questions: Vec::new(),
            documents: BTreeSet::new(),
            cut_files: BTreeMap::new(),
            poisoned: Vec::new(),
            downloads: BTreeSet::new(),
            seen: Seen::default(),
        }
    }

    /// The marker in this run's delimiters.
    pub fn marker(&self) -> &str {
        &self.marker
    }

    pub(crate) fn markers(&self) -> impl Iterator<Item = &str> {
        self.old_markers.iter().chain([&self.marker]).map(String::as_str)
    }

    /// Why it is tainted, if it is.
    pub fn taint(&self) -> Option<&Taint> {
        self.taint.as_ref()
    }

    /// Clears the taint, on the person's word.
    pub fn clear(&mut self) -> Option<Taint> {
        self.grants.clear();
        self.open_questions.clear();
        self.taint.take()
    }

    /// Notes that untrusted content has arrived. It ends every yes but those in `kept`, which asked for this content.
    pub fn add_taint(&mut self, source: &str, verdict: Verdict, kept: &[Digest]) {
        let is_flagged = verdict >= Verdict::Likely;
        self.grants.retain(|grant| !is_flagged && kept.contains(grant));
        if self.taint.as_ref().is_none_or(|taint| is_flagged && verdict > taint.verdict) {
            self.taint = Some(Taint { source: source.to_owned(), verdict });
        }
    }

    pub(crate) fn open_question(&mut self, call: Digest, grants: Vec<Digest>) {
        self.close_question(call);
        if self.open_questions.len() == MAX_OPEN_QUESTIONS {
            self.open_questions.remove(0);
        }
        self.open_questions.push((call, grants));
    }

    /// What a yes to the question about `call` grants, if there was one.
    pub(crate) fn close_question(&mut self, call: Digest) -> Vec<Digest> {
        let index = self.open_questions.iter().position(|(asked, _)| *asked == call);
        index.map(|index| self.open_questions.remove(index).1).unwrap_or_default()
    }
}

impl Policy {
    /// Takes in a prompt. If it starts a run, that run has the random `marker`.
    pub fn prompt(&self, session: &mut Session, prompt: Prompt<'_>, marker: &str) {
        if !prompt.by_person {
            return;
        }
        session.seen.add_prompt(prompt.text);
        if prompt.mid_run {
            return;
        }
        if session.old_markers.len() == MAX_MARKERS {
            session.old_markers.remove(0);
        }
        session.old_markers.push(std::mem::replace(&mut session.marker, marker.to_owned()));
        if self.settings.scope() == Scope::Run && session.taint().is_none_or(|taint| taint.verdict < Verdict::Likely) {
            session.clear();
        }
    }
}
