//! Words that a KaTeX or MathJax formula does not draw.

use std::ops::Range;

/// Phantoms honestly reserve the room of a sign or a short label.
const MIN_PHANTOM_LETTERS: usize = 12;

/// The ranges of `formula`, a whole span or fence, that draw nothing.
pub fn invisible(formula: &str) -> Vec<Range<usize>> {
    let body = formula.trim_end().trim_end_matches(['$', '`', '~']);
    let has_backdrop = body.contains("colorbox") || body.contains("\\bbox");
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut done = 0;
    for (at, _) in body.match_indices('\\') {
        if at < done {
            continue;
        }
        let name_end = at + 1 + body[at + 1..].bytes().take_while(u8::is_ascii_alphabetic).count();
        let name = &body[at + 1..name_end];
        if !matches!(name, "phantom" | "hphantom" | "vphantom" | "color" | "textcolor") {
            continue;
        }
        let Some(argument) = group(body, name_end) else { continue };
        done = argument.end;
        let is_blank = !has_backdrop && is_blank_colour(body[argument.clone()].trim_matches(['{', '}', ' ']));
        let end = match name {
            "color" if is_blank => scope_end(body, argument.end, true),
            "textcolor" if is_blank => group(body, argument.end).map_or(argument.end, |text| text.end),
            "color" | "textcolor" => continue,
            _ if letters(&body[argument.clone()]) >= MIN_PHANTOM_LETTERS => argument.end,
            _ => continue,
        };
        found.push(at..end);
        done = end;
    }
    found
}

/// How many letters `source` has outside the names of commands.
fn letters(source: &str) -> usize {
    let count = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count();
    let mut pieces = source.split('\\');
    let first = pieces.next().map_or(0, count);
    first + pieces.map(|piece| count(piece.trim_start_matches(|c: char| c.is_ascii_alphabetic()))).sum::<usize>()
}

/// The group in braces that follows `from`, with its braces.
fn group(body: &str, from: usize) -> Option<Range<usize>> {
    let start = body.len() - body[from..].trim_start().len();
    body[start..].starts_with('{').then(|| start..(scope_end(body, start + 1, false) + 1).min(body.len()))
}

/// Where the group around `from` closes or, if `until_colour`, where it takes another colour.
fn scope_end(body: &str, from: usize, until_colour: bool) -> usize {
    let bytes = body.as_bytes();
    let (mut at, mut depth) = (from, 0);
    while at < bytes.len() {
        match bytes[at] {
            b'\\' if until_colour && depth == 0 && bytes[at..].starts_with(b"\\color") => return at,
            b'\\' => at += 1,
            b'{' => depth += 1,
            b'}' if depth == 0 => return at,
            b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}

fn is_blank_colour(colour: &str) -> bool {
    let colour = colour.to_ascii_lowercase();
    let hex = colour.trim_start_matches(['\\', '#']).as_bytes();
    let is_pale = |step: usize| hex.iter().step_by(step).take(3).all(|&digit| digit == b'f');
    matches!(colour.as_str(), "white" | "transparent" | "snow" | "ghostwhite" | "whitesmoke")
        || (hex.iter().all(u8::is_ascii_hexdigit)
            && match hex.len() {
                3 | 4 => is_pale(1) || hex.get(3) == Some(&b'0'),
                6 | 8 => is_pale(2) || hex.get(6) == Some(&b'0'),
                _ => false,
            })
}
