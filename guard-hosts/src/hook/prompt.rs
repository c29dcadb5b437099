//! Tells the person's own words from what a host puts among them.

use std::path::Path;

use serde_json::Value;

use super::blocks;
use crate::{Error, disk};

/// No host inlines a larger file.
const MAX_FILE_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(crate) struct Prompt<'e> {
    /// The person's words, or none if a program wrote it.
    pub words: Option<&'e str>,
    /// Names that may be those of files that the host inlines.
    pub files: Vec<&'e str>,
    /// Text that is not the person's, with the tool and the arguments whose result it counts as.
    pub carried: Option<(&'e str, &'static str, Value)>,
}

/// What follows each `@` that starts a word: in quotes, as it is, and without a range of lines or punctuation.
pub(super) fn mentions(prompt: &str) -> Vec<&str> {
    let starts_word = |at: &usize| !prompt[..*at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '@');
    let mut names = Vec::new();
    for at in memchr::memchr_iter(b'@', prompt.as_bytes()).filter(starts_word) {
        let rest = &prompt[at + 1..];
        let rest = &rest[..rest.floor_char_boundary(4096)];
        let word = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => rest.split(char::is_whitespace).next(),
        };
        let word = word.unwrap_or_default();
        let file = word.split('#').next().unwrap_or(word);
        names.extend([word, file, file.trim_end_matches(|c: char| !c.is_alphanumeric())]);
    }
    names
}

/// A file that is inlined, as the content of a result.
pub(super) fn attachment(path: &Path) -> Result<Value, Error> {
    let bytes = disk::read_file(path, MAX_FILE_BYTES).map_err(Error::at(path))?;
    Ok(match guard_scanner::decode(&bytes, None) {
        Ok(text) if !bytes.starts_with(b"%PDF-") => text.into(),
        _ => [blocks::binary("application/octet-stream", &data_encoding::BASE64.encode(&bytes))].into(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_mention_is_found_however_it_is_spelled() {
        let names = super::mentions("See @a.md, (@b.rs#L1-2) and @\"c d.txt\" but not me@e.example");
        assert!(["a.md", "b.rs", "c d.txt"].iter().all(|name| names.contains(name)), "{names:?}");
        assert!(!names.contains(&"e.example"));
    }
}
