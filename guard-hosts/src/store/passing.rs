//! Short lists whose entries lapse. To lose one only brings a question, so a damaged list is an empty one.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, decode, encode, now, read, replace};
use crate::Error;

pub(super) trait Passing: Serialize + DeserializeOwned {
    const FILE: &str;
    /// How many are kept, from the front.
    const MAX: usize;

    /// When it lapses, in seconds since 1970.
    fn end(&self) -> u64;
}

impl Store {
    pub(super) fn read_list<P: Passing>(&self) -> Result<Vec<P>, Error> {
        let mut all: Vec<P> = decode(&read(&self.folder.join(P::FILE))?).unwrap_or_default();
        all.retain(|entry| now() < entry.end());
        Ok(all)
    }

    pub(super) fn change_list<P: Passing, T>(&self, change: impl FnOnce(&mut Vec<P>) -> T) -> Result<T, Error> {
        let _lock = self.lock()?;
        let mut all = self.read_list()?;
        let outcome = change(&mut all);
        all.truncate(P::MAX);
        replace(&self.folder.join(P::FILE), &encode(&all)?).map(|()| outcome)
    }
}
