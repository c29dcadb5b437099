//! Short texts that one hook leaves for a later one. They need no settings and no lock, so a hook that has failed can
//! still leave one.

use std::fs;
use std::path::PathBuf;

use guard_policy::Digest;

use super::{SESSIONS, Store, decode, encode};
use crate::{Error, disk};

/// What a note is about.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Note {
    /// Why no more requests may go to the model.
    Halt,
    /// The host's name for the run in progress.
    Run,
}

impl Store {
    fn note_path(&self, note: Note, agent: &str) -> PathBuf {
        let extension = match note {
            Note::Halt => "halt",
            Note::Run => "run",
        };
        self.folder.join(SESSIONS).join(format!("{:016x}.{extension}", Digest::of([agent]).0))
    }

    /// The note about `agent`, if there is one. A damaged one is empty.
    pub(crate) fn note(&self, note: Note, agent: &str) -> Result<Option<String>, Error> {
        Ok(super::read_optional(&self.note_path(note, agent))?.map(|bytes| decode(&bytes).unwrap_or_default()))
    }

    pub(crate) fn set_note(&self, note: Note, agent: &str, text: &str) -> Result<(), Error> {
        self.replace_in_sessions(&self.note_path(note, agent), &encode(&text)?)
    }

    pub(super) fn remove_note(&self, note: Note, agent: &str) -> Result<(), Error> {
        let path = self.note_path(note, agent);
        disk::optional(fs::remove_file(&path)).map(drop).map_err(Error::at(&path))
    }
}
