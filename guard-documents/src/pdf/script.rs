//! What scripts need to go from drawn glyphs back to text.

use unicode_bidi::{Level, ParagraphBidiInfo};

pub fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// Whether a script of which `c` is a letter puts no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ff9f}')
}

/// A line that is given from left to right, in the order in which it is read. Reordering is its own inverse.
pub fn logical_order(drawn: &str) -> String {
    let letters =
        |is_reversed: bool| drawn.chars().filter(|c| c.is_alphabetic() && is_right_to_left(*c) == is_reversed).count();
    let level = if 2 * letters(true) >= letters(false) { Level::rtl() } else { Level::ltr() };
    ParagraphBidiInfo::new(drawn, Some(level)).reorder_line(0..drawn.len()).into_owned()
}

/// The letter that TeX draws as a spacing `accent` and then `letter` under it.
pub fn accented(accent: char, letter: char) -> Option<char> {
    let at = "`´ˆ˜¯˘˙¨˚˝ˇ¸˛".chars().position(|known| known == accent)?;
    let mark = "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}\u{328}"
        .chars()
        .nth(at)?;
    unicode_normalization::char::compose(if letter == 'ı' { 'i' } else { letter }, mark)
}
