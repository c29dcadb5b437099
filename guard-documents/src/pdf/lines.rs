//! What only shows in several words together.

use super::text::Word;
use crate::geometry::length;
use crate::rules::{COVERED, INVISIBLE, TINY};
use crate::sight::Seen;

/// This many different words that start at one place cannot be read.
const PILE: usize = 4;

fn distance(a: &Word, b: &Word) -> [f32; 2] {
    let (size, offset) = (length(a.spot.up), [0, 1].map(|axis| b.spot.start[axis] - a.spot.start[axis]));
    let across = (offset[0] * a.spot.up[0] + offset[1] * a.spot.up[1]).abs() / size;
    [length(offset) / size, across / size]
}

/// Hides words that are printed on one another.
pub fn hide_piles(words: &mut [Word], text: &str) {
    let is_on = |a: &Word, b: &Word| a.seen.is_hidden() == b.seen.is_hidden() && distance(a, b)[0] < 0.05;
    for pile in words.chunk_by_mut(is_on).filter(|pile| pile.len() >= PILE) {
        let differs =
            |pair: &&[Word]| pair[1].text.len() > 1 && text[pair[0].text.clone()] != text[pair[1].text.clone()];
        if pile.windows(2).filter(differs).count() >= PILE - 1 {
            pile.iter_mut()
                .for_each(|word| (word.seen, word.follows_space) = (word.seen.or_worse(Seen::Hidden(TINY)), true));
        }
    }
}

/// A photo shows something at some words of a line with no ink, and nothing at others. Unless most of such a line passes
/// for a scan, all of it is one aside, so that an instruction in it is read whole.
pub fn even_out_scans(words: &mut [Word]) {
    for line in words.chunk_by_mut(|a, b| a.inks.len() == b.inks.len() && distance(a, b)[1] < 0.3) {
        let doubt = line.iter().map(|word| word.seen).find(|seen| matches!(seen, Seen::Aside(INVISIBLE | COVERED)));
        let visible = line.iter().filter(|word| word.seen == Seen::Visible).count();
        if let Some(doubt) = doubt.filter(|_| 3 * visible < 2 * line.len()) {
            let pictured =
                line.iter_mut().filter(|word| matches!(word.seen, Seen::Visible | Seen::Hidden(INVISIBLE | COVERED)));
            pictured.for_each(|word| word.seen = doubt);
        }
    }
}
