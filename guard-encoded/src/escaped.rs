//! Stretches that are spelled wholly in percent, entity or backslash escapes.
//!
//! Wording is matched through escapes anyway. Decoding a stretch uncovers what else it can hold: another encoding,
//! or invisible characters.

use guard_core::{Child, Exposure, Report, escapes};

use crate::MIN_TEXT;
use crate::runs::Class;

static IN_ESCAPES: Class = Class::of(b"0123456789abcdefABCDEFxXuU%&#;\\{}");

pub fn inspect(text: &str, report: &mut Report<'_>) {
    let bytes = text.as_bytes();
    let mut child = Child::new(Exposure::Visible).copy().batch();
    let mut decoded = String::new();
    let mut at = 0;
    while let Some(run) = IN_ESCAPES.next_run::<22>(bytes, at) {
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
