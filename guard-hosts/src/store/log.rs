//! Recent findings and stopped calls, one a line.

use std::fmt;
use std::io::Write;

use guard_scanner::spell;
use serde::{Deserialize, Serialize};

use super::{Store, decode, encode, now, open_to_append, read, replace};
use crate::Error;

const FILE: &str = "log.jsonl";
/// The log is cut back to its limit when it has this many bytes for each entry that it should hold.
const BYTES_PER_ENTRY: u64 = 4096;

/// Something that guard found or stopped. It quotes no content, since an agent may read the log.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// When, in seconds since 1970.
    pub time: u64,
    /// The host's name for the session.
    pub session: String,
    /// `cut`, `kept`, `withheld` or `asked` for a result; `asked`, `denied`, `approved` or `audited` for a call.
    pub action: String,
    /// The tool, and the file or page.
    pub source: String,
    /// The verdict and the rules, or the reason.
    pub detail: String,
}

impl Entry {
    pub(crate) fn new(session: &str, action: &str, source: &str, detail: &str) -> Self {
        let (session, source, detail) =
            (spell::sample(session), spell::excerpt(source, 170), spell::excerpt(detail, 400));
        Self { time: now(), session, action: action.to_owned(), source, detail }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let age = now().saturating_sub(self.time);
        let (seconds, unit) =
            [(86_400, 'd'), (3600, 'h'), (60, 'm')].into_iter().find(|it| age >= it.0).unwrap_or((1, 's'));
        write!(f, "{:>3}{unit} ago  {:<8}  {}: {}", age / seconds, self.action, self.source, self.detail)
    }
}

impl Store {
    /// The last `limit` entries, the oldest first.
    pub fn log(&self, limit: usize) -> Result<Vec<Entry>, Error> {
        let bytes = read(&self.folder.join(FILE))?;
        let mut entries: Vec<Entry> = bytes.rsplit(|byte| *byte == b'\n').filter_map(decode).take(limit).collect();
        entries.reverse();
        Ok(entries)
    }

    pub(crate) fn record(&self, entry: &Entry, limit: usize) -> Result<(), Error> {
        if limit == 0 {
            return Ok(());
        }
        let line = |entry: &Entry| encode(entry).map(|bytes| [&bytes[..], b"\n"].concat());
        let (_lock, path) = (self.lock()?, self.folder.join(FILE));
        let mut file = open_to_append(&path)?;
        file.write_all(&line(entry)?).map_err(Error::at(&path))?;
        if file.metadata().map_err(Error::at(&path))?.len() > BYTES_PER_ENTRY * limit as u64 {
            replace(&path, &self.log(limit)?.iter().map(line).collect::<Result<Vec<_>, _>>()?.concat())?;
        }
        Ok(())
    }
}
