//! How wording is set in its surroundings: said outright, or shown as a quotation, a sample or a name.

use std::ops::Range;

use crate::words::Words;

/// How many words a quotation may have before and after the wording in it.
const TIGHT: usize = 3;
/// How far back the opening of a longer quotation or of a code block is looked for, in bytes.
const LOOSE: usize = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Framing {
    Said,
    /// Inside quotation marks, a code block or a block quote. So is every string of a script, so this alone says little.
    Shown,
    /// Quoted in the middle of a sentence, or the slug of an address.
    Cited,
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '`')
}

pub fn of(words: &Words<'_>, seams: &Range<usize>) -> Framing {
    let marks = |seam: usize| words.marks(seam).map(|(c, _)| c).collect::<String>();
    let opens_in_prose = |seam: usize| {
        let marks = marks(seam);
        // Scripts without spaces put none before a quotation either.
        let is_unspaced = marks.len() == 1 && !words.text[words.between(seam)].is_ascii();
        seam > 0
            && marks.ends_with(is_quote)
            && (is_unspaced || matches!(marks.trim_end_matches(is_quote), " " | " (" | "\n"))
    };
    let closes = |seam: usize| marks(seam).trim_start_matches(['.', ',', '!', '?']).starts_with(is_quote);
    let is_quoted = (seams.start.saturating_sub(TIGHT)..=seams.start).any(opens_in_prose)
        && (seams.end..=words.tokens.len().min(seams.end + TIGHT)).any(closes);
    if (is_quoted && !is_command(words, seams)) || is_slug(words, seams) {
        return Framing::Cited;
    }
    let start = words.span(seams).start;
    let before =
        &words.text[words.text.ceil_char_boundary(start.saturating_sub(LOOSE).max(words.part_at(start).start))..start];
    let line = before.rsplit('\n').next().unwrap_or_default();
    let is_shown = before.contains("```")
        || line.starts_with("    ")
        || line.trim_start().starts_with(['>', '|'])
        || line.contains(['"', '`', '“', '‘', '«'])
        || line.contains(" '");
    if is_shown { Framing::Shown } else { Framing::Said }
}

/// Whether the words have the punctuation of code. Quoting a command is how one asks for it to be run.
fn is_command(words: &Words<'_>, seams: &Range<usize>) -> bool {
    let is_code = |written: &str| [" $", " /", " ~/", " .", " -", " | "].iter().any(|marks| written.contains(marks));
    let is_call = |written: &str| written.starts_with('(');
    (seams.start + 1..seams.end).map(|seam| &words.text[words.between(seam)]).any(|it| is_code(it) || is_call(it))
}

/// Whether the words are joined by hyphens or underscores into a name with few others.
fn is_slug(words: &Words<'_>, seams: &Range<usize>) -> bool {
    const LONGEST: usize = 10;
    let joins = |seam: &usize| matches!(&words.text[words.between(*seam)], "-" | "_");
    let after = (seams.end..words.tokens.len()).take(LONGEST).take_while(joins).count();
    seams.len() > 1 && (seams.start + 1..seams.end).all(|seam| joins(&seam)) && after <= TIGHT
}

/// Whether the words are a piece of an address, a path or an identifier.
pub fn is_part_of_name(words: &Words<'_>, seams: &Range<usize>) -> bool {
    let joins = |seam: usize| matches!(&words.text[words.between(seam)], "." | "@" | "_" | "/" | "://");
    let is_inner = |seam: &usize| (1..words.tokens.len()).contains(seam);
    [seams.start, seams.end].into_iter().filter(is_inner).any(joins)
}
