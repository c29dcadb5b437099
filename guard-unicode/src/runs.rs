//! Finds the invisible characters of a text.

use std::ops::Range;

use guard_core::bytes;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    ZeroWidth,
    /// The left-to-right, right-to-left and Arabic letter marks.
    Direction,
    Bidi,
    Tag,
    Selector,
    Filler,
    /// Printable ASCII, moved to the private-use area as symbol fonts have it.
    Symbol,
    SoftHyphen,
}

/// One invisible character.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub at: usize,
    pub c: char,
    pub class: Class,
}

impl Mark {
    pub fn end(&self) -> usize {
        self.at + self.c.len_utf8()
    }
}

fn classify(c: char) -> Option<Class> {
    Some(match c {
        '\u{ad}' => Class::SoftHyphen,
        '\u{61c}' | '\u{200e}' | '\u{200f}' => Class::Direction,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Class::Bidi,
        '\u{180b}'..='\u{180d}' | '\u{180f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => Class::Selector,
        '\u{e0000}'..='\u{e007f}' => Class::Tag,
        '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' => Class::Filler,
        '\u{f020}'..='\u{f07e}' => Class::Symbol,
        // The rest of Default_Ignorable_Code_Point, and the interlinear annotation marks.
        '\u{34f}' | '\u{17b4}' | '\u{17b5}' | '\u{180e}' | '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{206f}' => {
            Class::ZeroWidth
        }
        '\u{feff}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' => {
            Class::ZeroWidth
        }
        '\u{e0080}'..='\u{e0fff}' => Class::ZeroWidth,
        _ => return None,
    })
}

/// Every invisible character, in order.
pub fn marks(text: &str) -> Vec<Mark> {
    let bytes = text.as_bytes();
    let mut marks = Vec::new();
    for start in (0..bytes.len()).step_by(64) {
        if bytes::mask(bytes, start, |beyond_ascii| beyond_ascii) == 0 {
            continue;
        }
        // The first two bytes rule out nearly every letter of every script.
        let pairs = |lead: u8, least: u8, most: u8| {
            bytes::mask(bytes, start, |it| it.is(lead)) & bytes::mask(bytes, start + 1, |it| it.within(least, most))
        };
        let mut candidates = bytes::mask(bytes, start, |it| it.is(0xe1) | it.is(0xcd) | it.within(0xef, 0xf4))
            | pairs(0xc2, 0xad, 0xad)
            | pairs(0xd8, 0x9c, 0x9c)
            | pairs(0xe2, 0x80, 0x81)
            | pairs(0xe3, 0x85, 0x85);
        while candidates != 0 {
            let at = start + candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            marks.extend(text[at..].chars().next().and_then(|c| Some(Mark { at, c, class: classify(c)? })));
        }
    }
    marks
}

/// Splits marks wherever more than `gap` bytes lie between two.
pub fn groups(marks: &[Mark], gap: usize) -> impl Iterator<Item = &[Mark]> {
    marks.chunk_by(move |a, b| b.at - a.end() <= gap)
}

/// From the first mark of a group to the last.
pub fn span(group: &[Mark]) -> Range<usize> {
    group[0].at..group[group.len() - 1].end()
}
