//! Stretches that are spelled wholly in percent, entity or backslash escapes.
//!
//! Wording is matched through escapes anyway. Decoding a stretch uncovers what else it can hold: another encoding,
//! or invisible characters.

use guard_core::bytes::{self, Lanes};
use guard_core::{Child, Exposure, Report, escapes};

use crate::MIN_TEXT;

fn is_in_escape(bytes: Lanes) -> Lanes {
    let marks = bytes.within(b'#', b'&') | bytes.is(b';') | bytes.is(b'\\') | bytes.is(b'{') | bytes.is(b'}');
    marks
        | bytes.letters_to(b'f')
        | bytes.within(b'0', b'9')
        | bytes.is(b'x')
        | bytes.is(b'X')
        | bytes.is(b'u')
        | bytes.is(b'U')
}

pub fn inspect(text: &str, report: &mut Report<'_>) {
    let bytes = text.as_bytes();
    let mut child = Child::new(Exposure::Visible).copy().batch();
    let mut decoded = String::new();
    let mut at = 0;
    while let Some(run) = bytes::run(bytes, at, 3 * MIN_TEXT, is_in_escape) {
        at = run.start;
        while at < run.end {
            let start = at;
            while let Some((c, length)) = escapes::decode(&bytes[at..run.end]) {
                decoded.push(c);
                at += length;
            }
            // Text in other scripts is escaped as a matter of course, and can hold no further encoding.
            let is_disguise = |c: char| c.is_ascii_alphabetic() || guard_core::spell::is_unseen(c);
            if decoded.len() >= MIN_TEXT && decoded.contains(is_disguise) {
                child.push_decoded(&decoded, start..at);
                child.end_part(None);
            }
            decoded.clear();
            at = at.max(start + 1);
        }
    }
    report.child(&mut child);
}
