//! Tells whether text is JSON, at any depth and without building values.

use crate::strings::literal_end;

#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Value,
    Key,
    Colon,
    CommaOrEnd,
}

/// Whether `text` is one object, array or string, or several objects and arrays in a row as in JSON Lines.
pub fn is_json(text: &str) -> bool {
    let bytes = text.strip_prefix('\u{feff}').unwrap_or(text).trim_ascii().as_bytes();
    if !matches!(bytes, [b'{' | b'[', .., b'}' | b']'] | [b'"', .., b'"']) {
        return false;
    }
    let mut closers = Vec::new();
    let (mut at, mut expect, mut may_close) = (0, Expect::Value, false);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        expect = match (byte, expect) {
            (b' ' | b'\t' | b'\r', _) => continue,
            (b'\n', _) => {
                at = guard_core::bytes::find_near(bytes, at, |it| !it.is(b' ')).unwrap_or(at);
                continue;
            }
            (b'{' | b'[', _) if expect == Expect::Value || closers.is_empty() => {
                closers.push(if byte == b'{' { b'}' } else { b']' });
                (expect, may_close) = (if byte == b'{' { Expect::Key } else { Expect::Value }, true);
                continue;
            }
            (b'}' | b']', _) if may_close && closers.pop() == Some(byte) => Expect::CommaOrEnd,
            (b',', Expect::CommaOrEnd) => match closers.last() {
                Some(b'}') => Expect::Key,
                Some(_) => Expect::Value,
                None => return false,
            },
            (b':', Expect::Colon) => Expect::Value,
            (b'"', Expect::Key | Expect::Value) => {
                let Some(end) = literal_end(bytes, at) else { return false };
                at = end + 1;
                if expect == Expect::Key { Expect::Colon } else { Expect::CommaOrEnd }
            }
            (_, Expect::Value) => {
                let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
                let word = &bytes[at - 1..at + bytes[at..].iter().take_while(is_part).count()];
                if !is_scalar(word) {
                    return false;
                }
                at += word.len() - 1;
                Expect::CommaOrEnd
            }
            _ => return false,
        };
        may_close = expect == Expect::CommaOrEnd;
    }
    closers.is_empty()
}

/// Numbers pass on unscanned, so only what can spell no word is one. Python writes the last three literals.
fn is_scalar(word: &[u8]) -> bool {
    matches!(word, b"true" | b"false" | b"null" | b"NaN" | b"Infinity" | b"-Infinity")
        || (matches!(word[0], b'-' | b'0'..=b'9') && word.iter().all(|byte| b"0123456789+-.eE".contains(byte)))
}
