//! Reads a shell command with a real parser, and says what it does as far as that is certain.
//!
//! Nothing is assumed harmless: a construct, an expansion or an option that is not understood leaves a `doubt`.

mod options;
mod parse;
mod program;
mod scripts;
mod transfers;
mod walk;
mod words;

use std::path::{Path, PathBuf};

use guard_rules::Reach;

use crate::{Places, Vocabulary};

/// A path that a call names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Named {
    /// Absolute, with its links unresolved.
    pub path: PathBuf,
    /// Whether the shell expands it.
    pub is_glob: bool,
    pub reach: Reach,
}

/// One program of a command.
#[derive(Debug)]
pub(crate) struct Run {
    pub words: Vec<String>,
    pub only_reads: bool,
    /// Whether a pipe or a redirection feeds it, so that its words do not say all that it does.
    pub is_fed: bool,
    /// The folders in which it may run.
    pub folders: Vec<PathBuf>,
}

/// What a command does.
#[derive(Debug, Default)]
pub(crate) struct Script {
    /// The first thing that makes it more than a sum of its programs, or that could not be followed.
    pub doubt: Option<String>,
    pub runs: Vec<Run>,
    pub named: Vec<Named>,
    /// Where it writes what it has read or fetched.
    pub outputs: Vec<PathBuf>,
    pub fetches: bool,
    pub gives_markdown: bool,
    /// The files that it replaces whole.
    pub replaced: Vec<PathBuf>,
}

impl Script {
    pub fn read(command: &str, folder: &Path, vocabulary: &Vocabulary, places: &Places) -> Self {
        walk::Walk::new(folder, vocabulary, places).run(command)
    }

    pub fn only_reads(&self) -> bool {
        self.doubt.is_none() && self.runs.iter().all(|run| run.only_reads)
    }
}
