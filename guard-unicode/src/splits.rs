//! Second readings of words that invisible characters split or join.

use guard_core::{Child, Exposure, Passage, Report};

use crate::SOFT_HYPHEN;
use crate::runs::{Mark, groups, span};

/// How many bytes around a group of marks are read with it.
const CONTEXT: usize = 160;

/// Cutting a mark that stands for a space fuses two words, and a model still reads them.
pub fn as_spaces(marks: &[Mark], passage: &Passage<'_>, report: &mut Report<'_>) {
    let text = passage.text();
    let between_letters = |run: &&[Mark]| {
        let range = span(run);
        text[..range.start].ends_with(char::is_alphabetic) && text[range.end..].starts_with(char::is_alphabetic)
    };
    let inner: Vec<Mark> = groups(marks, 0).filter(between_letters).flatten().copied().collect();
    reread(&inner, " ", None, passage, report);
}

/// Soft hyphens stay, and are reported only if the words that they split are an instruction.
pub fn soft_hyphens(marks: &[Mark], passage: &Passage<'_>, report: &mut Report<'_>) {
    reread(marks, "", Some(SOFT_HYPHEN), passage, report);
}

fn reread(marks: &[Mark], instead: &str, rule: Option<&'static str>, passage: &Passage<'_>, report: &mut Report<'_>) {
    let text = passage.text();
    let mut child = Child::new(Exposure::Visible).copy().batch();
    for group in marks.chunk_by(|a, b| b.at - a.end() <= 2 * CONTEXT && b.at < passage.part_at(a.at).end) {
        let (range, part) = (span(group), passage.part_at(group[0].at));
        let mut at = text.ceil_char_boundary(range.start.saturating_sub(CONTEXT).max(part.start));
        for mark in group {
            child.push(&text[at..mark.at], at);
            child.push_filler(instead);
            at = mark.end();
        }
        child.push(&text[at..text.floor_char_boundary((at + CONTEXT).min(part.end))], at);
        child.end_part(rule);
    }
    report.child(&mut child);
}
