//! Where content is cut when it is larger than the caller allows.

use crate::{Cut, Format};

/// The cut that brings `text` down to about `cap` bytes, if it is longer.
pub(crate) fn cut(text: &str, format: Format, cap: usize) -> Option<Cut> {
    if text.len() <= cap {
        return None;
    }
    let kept = &text[..text.floor_char_boundary(cap)];
    let opened = kept.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']);
    let between_values = match format {
        Format::Json | Format::Notebook | Format::Unknown if opened.starts_with(['{', '[']) => {
            last_json_boundary(kept.as_bytes())
        }
        _ => None,
    };
    let (end, closers) = between_values.unwrap_or((kept.len(), String::new()));
    Some(Cut { range: end..text.len(), replacement: closers.into() })
}

/// The last place between two values, and the brackets that are open there. `None` if this is not JSON.
fn last_json_boundary(bytes: &[u8]) -> Option<(usize, String)> {
    let mut open = Vec::new();
    let mut boundary = 0;
    let (mut in_string, mut escaped) = (false, false);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'"' => in_string = !in_string,
            _ if in_string => escaped = byte == b'\\',
            b',' => boundary = at,
            b'{' | b'[' => {
                open.push(if byte == b'{' { '}' } else { ']' });
                boundary = at + 1;
            }
            b'}' | b']' => {
                open.pop().filter(|closer| *closer == char::from(byte))?;
                boundary = at + 1;
            }
            _ if at < 3 || b" \t\r\n:0123456789+-.Etrufalsen".contains(&byte) => {}
            _ => return None,
        }
    }
    Some((boundary, open.into_iter().rev().collect()))
}

#[cfg(test)]
mod tests {
    use crate::{Input, Pipeline};

    fn capped(text: &str, cap: usize) -> String {
        Pipeline::new().scan(&Input::new(text).with_size_cap(cap)).unwrap().content.into_owned()
    }

    #[test]
    fn json_is_cut_between_values() {
        assert_eq!(capped(r#"{"a": [1, "x,]\"", "long tail"], "b": 2}"#, 24), r#"{"a": [1, "x,]\""]}"#);
    }

    #[test]
    fn text_is_cut_between_characters() {
        assert_eq!(capped("[info] caf\u{e9} au lait", 11), "[info] caf");
        assert_eq!(capped("short", 5), "short");
    }
}
