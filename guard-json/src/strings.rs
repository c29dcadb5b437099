//! String literals: finding them, undoing their escapes, and escaping replacements.

use std::ops::Range;

use guard_core::Child;
use guard_core::bytes::{self, Lanes};

/// The offset of the quote that closes the literal whose content starts at `from`.
#[inline]
pub fn literal_end(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let at = bytes::find_near(bytes, from, |it| it.is(b'"') | it.is(b'\\'))?;
        if bytes[at] == b'"' {
            return Some(at);
        }
        from = at + 2;
    }
}

/// The bytes that can start an escape or markup.
#[inline(always)]
pub fn is_special(bytes: Lanes) -> Lanes {
    bytes.is(b'<') | bytes.within(b'[', b'\\') | bytes.is(b'`') | bytes.is(b'~')
}

/// The content of every literal, and whether it has a special byte. One that is never closed runs to the end.
pub fn literals(text: &str) -> impl Iterator<Item = (Range<usize>, bool)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = bytes::find_near(bytes, at, |it| it.is(b'"'))? + 1;
        let first = bytes::find_near(bytes, start, |it| it.is(b'"') | is_special(it)).unwrap_or(bytes.len());
        let is_plain = bytes.get(first).is_none_or(|byte| *byte == b'"');
        let end = if is_plain { first } else { literal_end(bytes, first).unwrap_or(bytes.len()) };
        at = end + 1;
        Some((start..end, !is_plain))
    })
}

/// Appends the content of a literal, which stands at `offset` in the parent.
#[inline]
pub fn unescape(raw: &str, offset: usize, child: &mut Child) {
    let mut done = 0;
    for at in memchr::memchr_iter(b'\\', raw.as_bytes()) {
        if at < done {
            continue;
        }
        let Some((c, length)) = escaped_char(&raw[at..]) else { continue };
        child.push(&raw[done..at], offset + done);
        done = at + length;
        child.push_decoded(c.encode_utf8(&mut [0; 4]), offset + at..offset + done);
    }
    child.push(&raw[done..], offset + done);
}

fn escaped_char(escape: &str) -> Option<(char, usize)> {
    let c = match escape.as_bytes().get(1)? {
        b'b' => '\x08',
        b'f' => '\x0c',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        byte @ (b'"' | b'\\' | b'/') => char::from(*byte),
        _ => {
            let units = [Some(code_unit(escape)?), escape.get(6..).and_then(code_unit)];
            let c = char::decode_utf16(units.into_iter().flatten()).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((c, 6 * c.len_utf16()));
        }
    };
    Some((c, 2))
}

fn code_unit(escape: &str) -> Option<u16> {
    let digits = escape.strip_prefix("\\u")?.get(..4)?;
    u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

/// `text` as the content of a literal.
pub fn escape(text: &str) -> String {
    text.chars()
        .map(|c| match c {
            '"' | '\\' => format!("\\{c}"),
            '\n' => "\\n".to_owned(),
            '\0'..' ' => format!("\\u{:04x}", u32::from(c)),
            _ => c.to_string(),
        })
        .collect()
}

/// A cut can bring together two halves of a surrogate pair, or complete an escape that was broken.
pub fn rejoins(text: &str, cut: &Range<usize>) -> bool {
    let before = &text.as_bytes()[cut.start.saturating_sub(6)..cut.start];
    let is_half = matches!(before, [b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', _, _]);
    let digits = before.iter().rev().take(4).take_while(|byte| byte.is_ascii_hexdigit()).count();
    is_half || before.ends_with(b"\\") || (digits < 4 && before[..before.len() - digits].ends_with(b"\\u"))
}
