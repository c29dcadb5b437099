//! Calls that were denied because nobody could be asked, and that the person can let through once.

use std::path::{Path, PathBuf};

use guard_policy::{Digest, Question};
use serde::{Deserialize, Serialize};

use super::{DAY, Store, decode, encode, now, read, replace};
use crate::Error;

const FILE: &str = "held.json";
const MAX_HELD: usize = 50;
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

impl Store {
    fn read_held(&self) -> Result<Vec<Held>, Error> {
        let mut all: Vec<Held> = decode(&read(&self.folder.join(FILE))?).unwrap_or_default();
        all.retain(|held| now().saturating_sub(held.time) < if held.is_approved { APPROVAL_LIFE } else { DAY });
        Ok(all)
    }

    fn change_held<T>(&self, change: impl FnOnce(&mut Vec<Held>) -> T) -> Result<T, Error> {
        let _lock = self.lock()?;
        let mut all = self.read_held()?;
        let outcome = change(&mut all);
        all.truncate(MAX_HELD);
        replace(&self.folder.join(FILE), &encode(&all)?).map(|()| outcome)
    }

    /// The calls that wait for the person, the latest first.
    pub fn held(&self) -> Result<Vec<Held>, Error> {
        Ok(self.read_held()?.into_iter().filter(|held| !held.is_approved).collect())
    }

    /// Lets a held call through the next time that it is made.
    pub fn approve(&self, call: &Held) -> Result<(), Error> {
        self.change_held(|all| {
            all.retain(|held| !held.is_same_call(call));
            all.insert(0, Held { is_approved: true, time: now(), ..call.clone() });
        })
    }

    /// Uses up the approval of a call and says so, or else holds the call.
    pub(crate) fn take_approval_or_hold(&self, folder: &Path, question: &Question) -> Result<bool, Error> {
        let (folder, identity) = (folder.to_owned(), question.identity);
        let call = Held { folder, question: question.text(), identity, is_approved: false, time: now() };
        self.change_held(|all| {
            let is_approved = all.iter().any(|held| held.is_same_call(&call) && held.is_approved);
            all.retain(|held| !held.is_same_call(&call));
            if !is_approved {
                all.insert(0, call);
            }
            is_approved
        })
    }
}
