//! Scanned text made safe to show: whatever is invisible, or could steer a terminal, is spelled `U+XXXX`.

use std::fmt::Write;

const SAMPLE_CHARS: usize = 80;

/// Whether a character is a control, is drawn as nothing, or has no agreed look.
pub fn is_unseen(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}')
        || matches!(c, '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{e000}'..='\u{f8ff}' | '\u{fe00}'..='\u{fe0f}')
        || matches!(c, '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}')
        || matches!(c, '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..)
}

fn push(out: &mut String, c: char) {
    if is_unseen(c) && c != '\t' {
        write!(out, "U+{:04X}", u32::from(c)).expect("writing to a string");
    } else {
        out.push(c);
    }
}

/// All of `text`, on one line.
pub fn out(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    text.chars().for_each(|c| push(&mut out, c));
    out
}

/// The start of `text` in at most `limit` characters, with white space collapsed.
pub fn excerpt(text: &str, limit: usize) -> String {
    let mut out = String::new();
    // `fits` is the last length that leaves room for an ellipsis.
    let (mut chars, mut fits) = (0, 0);
    for c in text.trim_ascii().chars() {
        let before = out.len();
        if !c.is_ascii_whitespace() {
            push(&mut out, c);
        } else if !out.ends_with(' ') {
            out.push(' ');
        }
        chars += out[before..].chars().count();
        if chars > limit {
            out.truncate(fits);
            out.push('…');
            break;
        } else if chars < limit {
            fits = out.len();
        }
    }
    out
}

/// The excerpt that a finding carries.
pub fn sample(text: &str) -> String {
    excerpt(text, SAMPLE_CHARS)
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_excerpt_is_short_and_inert() {
        assert_eq!(super::excerpt(" a\r\n b\u{1b}[2J\u{202e}", 80), "a bU+001B[2JU+202E");
        assert_eq!(super::excerpt("abc\u{200b}def", 8), "abc…");
        assert_eq!(super::excerpt("abcdefgh", 8), "abcdefgh");
    }
}
