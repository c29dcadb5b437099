//! Character references, decoded as the HTML standard does and with the range of each.

use std::borrow::Cow;
use std::ops::Range;

use guard_core::Child;
use html5ever::data::{C1_REPLACEMENTS, NAMED_ENTITIES};

const LONGEST_NAME: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Text,
    Attribute,
    /// Scripts, styles and CDATA, which have no references.
    Raw,
}

/// Calls `each` for every range of `raw` that stands for something other than itself.
#[inline]
fn replacements(raw: &str, context: Context, mut each: impl FnMut(Range<usize>, &str)) {
    let bytes = raw.as_bytes();
    if bytes.len() < 32 && !bytes.iter().fold(false, |any, &byte| any | (byte == b'&') | (byte == b'\r') | (byte == 0))
    {
        return;
    }
    let ampersand = if context == Context::Raw { 0 } else { b'&' };
    for at in memchr::memchr3_iter(ampersand, b'\r', 0, bytes) {
        match bytes[at] {
            b'\r' if bytes.get(at + 1) == Some(&b'\n') => {}
            b'\r' => each(at..at + 1, "\n"),
            0 => each(at..at + 1, if context == Context::Text { "" } else { "\u{fffd}" }),
            _ => {
                let Some((chars, length)) = reference(&raw[at + 1..], context) else { continue };
                let mut buffer = [0; 8];
                let end = chars.iter().flatten().fold(0, |end, c| end + c.encode_utf8(&mut buffer[end..]).len());
                each(at..at + 1 + length, str::from_utf8(&buffer[..end]).expect("just encoded"));
            }
        }
    }
}

#[inline]
pub fn decode(raw: &str, context: Context) -> Cow<'_, str> {
    let (mut decoded, mut done) = (String::new(), 0);
    replacements(raw, context, |range, text| {
        decoded.extend([&raw[done..range.start], text]);
        done = range.end;
    });
    if done == 0 { Cow::Borrowed(raw) } else { Cow::Owned(decoded + &raw[done..]) }
}

/// Appends `raw`, which stands at `offset` in the source, decoded.
#[inline]
pub fn push(raw: &str, offset: usize, context: Context, child: &mut Child) {
    let mut done = 0;
    replacements(raw, context, |range, text| {
        child.push(&raw[done..range.start], offset + done);
        child.push_decoded(text, offset + range.start..offset + range.end);
        done = range.end;
    });
    child.push(&raw[done..], offset + done);
}

/// The characters that the text after an ampersand refers to, and the length of the reference.
fn reference(rest: &str, context: Context) -> Option<([Option<char>; 2], usize)> {
    let bytes = rest.as_bytes();
    let common = match bytes {
        [b'#', ..] => return numeric(bytes).map(|(c, length)| ([Some(c), None], length)),
        [b'a', b'm', b'p', b';', ..] => Some(('&', 4)),
        [b'q', b'u', b'o', b't', b';', ..] => Some(('"', 5)),
        [b'n', b'b', b's', b'p', b';', ..] => Some(('\u{a0}', 5)),
        [b'l', b't', b';', ..] => Some(('<', 3)),
        [b'g', b't', b';', ..] => Some(('>', 3)),
        _ => None,
    };
    if let Some((c, length)) = common {
        return Some(([Some(c), None], length));
    }
    let name = bytes.iter().take(LONGEST_NAME).take_while(|byte| byte.is_ascii_alphanumeric()).count();
    // The table also has every prefix of a name, as zeros. Only a few old names, of up to six letters, need no semicolon.
    let lengths = (bytes.get(name) == Some(&b';')).then_some(name + 1).into_iter().chain((2..=name.min(6)).rev());
    let (length, &(first, second)) =
        lengths.filter_map(|length| Some((length, NAMED_ENTITIES.get(&rest[..length])?))).find(|(_, it)| it.0 != 0)?;
    let goes_on = bytes[length - 1] != b';'
        && bytes.get(length).is_some_and(|next| *next == b'=' || next.is_ascii_alphanumeric());
    (!(goes_on && context == Context::Attribute))
        .then(|| ([char::from_u32(first), char::from_u32(second).filter(|_| second != 0)], length))
}

fn numeric(bytes: &[u8]) -> Option<(char, usize)> {
    let (start, radix) = if matches!(bytes.get(1), Some(b'x' | b'X')) { (2, 16) } else { (1, 10) };
    let digits = bytes[start..].iter().map_while(|&byte| char::from(byte).to_digit(radix));
    let (count, code) =
        digits.fold((0, 0u32), |(count, code), digit| (count + 1, code.saturating_mul(radix).saturating_add(digit)));
    let c = match code {
        0 => None,
        0x80..0xa0 => C1_REPLACEMENTS[code as usize - 0x80].or(char::from_u32(code)),
        _ => char::from_u32(code),
    };
    let end = start + count;
    (count > 0).then(|| (c.unwrap_or(char::REPLACEMENT_CHARACTER), end + usize::from(bytes.get(end) == Some(&b';'))))
}

/// Writes text so that it stays text in an element or a quoted attribute.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

pub fn escape_unquoted(text: &str) -> String {
    escape(text).replace(' ', "&#32;").replace('\n', "&#10;")
}
