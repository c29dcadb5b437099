//! Calls that were denied because nobody could be asked, and that the person can let through once.

use std::path::{Path, PathBuf};

use guard_policy::{Digest, Question};
use serde::{Deserialize, Serialize};

use super::passing::Passing;
use super::{DAY, Store, now};
use crate::Error;

/// An approval that is not used lapses after this many seconds.
const APPROVAL_LIFE: u64 = 60 * 60;

/// A held call. It belongs to a folder, since a headless host starts a new session for each try.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Held {
    /// Where it was made.
    pub folder: PathBuf,
    /// The call and the reason, safe to print line by line.
    pub question: String,
    identity: Digest,
    is_approved: bool,
    time: u64,
}

impl Held {
    /// A short name for it.
    pub fn id(&self) -> String {
        format!(
            "{:08x}",
            Digest::of([&self.identity.0.to_le_bytes(), self.folder.as_os_str().as_encoded_bytes()]).0 >> 32
        )
    }

    fn is_same_call(&self, other: &Self) -> bool {
        (self.identity, &self.folder) == (other.identity, &other.folder)
    }
}

impl Passing for Held {
    const FILE: &str = "held.json";
    const MAX: usize = 50;

    fn end(&self) -> u64 {
        self.time.saturating_add(if self.is_approved { APPROVAL_LIFE } else { DAY })
    }
}

impl Store {
    /// The calls that wait for the person, the latest first.
    pub fn held(&self) -> Result<Vec<Held>, Error> {
        Ok(self.read_list::<Held>()?.into_iter().filter(|held| !held.is_approved).collect())
    }

    /// Lets a held call through the next time that it is made.
    pub fn approve(&self, call: &Held) -> Result<(), Error> {
        self.change_list(|all: &mut Vec<Held>| {
            all.retain(|held| !held.is_same_call(call));
            all.insert(0, Held { is_approved: true, time: now(), ..call.clone() });
        })
    }

    /// Uses up the approval of a call and says so, or else holds the call.
    pub(crate) fn take_approval_or_hold(&self, folder: &Path, question: &Question) -> Result<bool, Error> {
        let (folder, identity) = (folder.to_owned(), question.identity);
        let call = Held { folder, question: question.text(), identity, is_approved: false, time: now() };
        self.change_list(|all: &mut Vec<Held>| {
            let is_approved = all.iter().any(|held| held.is_same_call(&call) && held.is_approved);
            all.retain(|held| !held.is_same_call(&call));
            if !is_approved {
                all.insert(0, call);
            }
            is_approved
        })
    }
}
