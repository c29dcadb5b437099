//! Cuts, and the text that they leave.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

/// A byte range, and what takes its place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cut {
    /// The bytes that go.
    pub range: Range<usize>,
    /// What is written instead, usually nothing.
    pub replacement: Cow<'static, str>,
}

impl Cut {
    pub(crate) fn removing(range: Range<usize>) -> Self {
        Self { range, replacement: Cow::Borrowed("") }
    }
}

/// Sorts cuts and merges those that overlap, or that only remove more. The outermost wins; of two equal ranges, the first.
pub(crate) fn settle(cuts: &mut Vec<Cut>) {
    cuts.retain(|cut| !cut.range.is_empty());
    cuts.sort_by_key(|cut| (cut.range.start, Reverse(cut.range.end)));
    cuts.dedup_by(|next, kept| {
        let overlaps =
            next.range.start < kept.range.end || (next.range.start == kept.range.end && next.replacement.is_empty());
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    cuts.shrink_to(2 * cuts.len().max(512));
}

/// The bytes `within` of `text` after `cuts`, which are sorted and disjoint. Text with no cut is not copied.
pub fn apply_cuts<'a>(text: &'a str, within: Range<usize>, cuts: &[Cut]) -> Cow<'a, str> {
    let first = cuts.partition_point(|cut| cut.range.end <= within.start);
    let count = cuts[first..].partition_point(|cut| cut.range.start < within.end);
    if count == 0 {
        return Cow::Borrowed(&text[within]);
    }
    let cuts = &cuts[first..first + count];
    let removed: usize = cuts.iter().map(|cut| cut.range.len()).sum();
    let mut out = String::with_capacity(within.len().saturating_sub(removed));
    let mut at = within.start;
    for cut in cuts {
        if cut.range.start >= at {
            out.push_str(&text[at..cut.range.start]);
            out.push_str(&cut.replacement);
        }
        at = cut.range.end.min(within.end);
    }
    out.push_str(&text[at..within.end]);
    Cow::Owned(out)
}

/// The cuts made in a text so far, which translate offsets between it and what is left of it.
#[derive(Default)]
pub(crate) struct Edits {
    pub cuts: Vec<Cut>,
    /// Where each cut's replacement starts in the edited text.
    starts: Vec<usize>,
}

impl Edits {
    /// Adds cuts whose ranges are in the edited text.
    pub fn add(&mut self, mut cuts: Vec<Cut>) {
        for cut in &mut cuts {
            cut.range = self.to_original(&cut.range);
        }
        cuts.append(&mut self.cuts);
        settle(&mut cuts);
        let (mut original, mut edited) = (0, 0);
        self.starts.clear();
        self.starts.extend(cuts.iter().map(|cut| {
            let start = edited + (cut.range.start - original);
            (original, edited) = (cut.range.end, start + cut.replacement.len());
            start
        }));
        self.cuts = cuts;
    }

    pub fn to_original(&self, range: &Range<usize>) -> Range<usize> {
        // The last of the first `count` cuts, and how far past its replacement `offset` lies.
        let locate = |count: usize, offset: usize| {
            let cut = &self.cuts[count.checked_sub(1)?];
            Some((cut, offset.checked_sub(self.starts[count - 1] + cut.replacement.len())))
        };
        let start = match locate(self.starts.partition_point(|&at| at <= range.start), range.start) {
            Some((cut, past)) => past.map_or(cut.range.start, |past| cut.range.end + past),
            None => range.start,
        };
        let end = match locate(self.starts.partition_point(|&at| at < range.end), range.end) {
            Some((cut, past)) => cut.range.end + past.unwrap_or(0),
            None => range.end,
        };
        start..end.max(start)
    }

    pub fn to_edited(&self, offset: usize) -> usize {
        let Some(index) = self.cuts.partition_point(|cut| cut.range.start < offset).checked_sub(1) else {
            return offset;
        };
        let cut = &self.cuts[index];
        self.starts[index] + cut.replacement.len() + offset.saturating_sub(cut.range.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_cut_swallows_the_earlier_ones_inside_it() {
        let text = "ab-cd-ef";
        let mut edits = Edits::default();
        edits.add(vec![Cut::removing(2..3), Cut { range: 5..6, replacement: "++".into() }]);
        assert_eq!(apply_cuts(text, 0..8, &edits.cuts), "abcd++ef");
        assert_eq!(edits.to_original(&(2..4)), 3..5);
        assert_eq!(edits.to_edited(6), 6);
        edits.add(vec![Cut::removing(1..5)]);
        assert_eq!(apply_cuts(text, 0..8, &edits.cuts), "aef");
    }
}
