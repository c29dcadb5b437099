//! Finds tags, comments and raw text by byte offset, as the tokenizer of the HTML standard would.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use crate::dom::Attribute;

pub const MAX_ATTRIBUTES: usize = 256;

pub enum Markup {
    /// Its attributes have been added to the list.
    Tag {
        name: Range<usize>,
        is_end: bool,
        closes_itself: bool,
    },
    /// A comment, or anything else that the standard drops, with its content.
    Comment(Range<usize>),
    Doctype,
    Cdata(Range<usize>),
    TooManyAttributes,
}

#[inline(always)]
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\x0c' | b'\r')
}

#[inline(always)]
fn ends_name(byte: u8) -> bool {
    is_space(byte) || byte == b'/' || byte == b'>'
}

#[inline(always)]
fn skip(bytes: &[u8], mut at: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
    while bytes.get(at).is_some_and(|&byte| is_skipped(byte)) {
        at += 1;
    }
    at
}

/// Where the next piece of markup starts, at or after `from`.
#[inline]
pub fn next_markup(bytes: &[u8], from: usize) -> Option<usize> {
    let opens = |at: &usize| matches!(bytes[at + 1..], [b'a'..=b'z' | b'A'..=b'Z' | b'!' | b'?', ..] | [b'/', _, ..]);
    if bytes.get(from) == Some(&b'<') && opens(&from) {
        return Some(from);
    }
    memchr_iter(b'<', &bytes[from..]).map(|offset| from + offset).find(opens)
}

/// Reads the markup at `at`, and gives its end. CDATA is markup only in SVG and MathML.
#[inline]
pub fn read<'a>(
    source: &'a str,
    at: usize,
    attributes: &mut Vec<Attribute<'a>>,
    is_foreign: impl Fn() -> bool,
) -> (Markup, usize) {
    let bytes = source.as_bytes();
    let to_bracket =
        |from: usize| memchr(b'>', &bytes[from..]).map_or((bytes.len(), bytes.len()), |it| (from + it, from + it + 1));
    match &bytes[at + 1..] {
        [first, ..] if first.is_ascii_alphabetic() => tag(source, at + 1, false, attributes),
        [b'/', first, ..] if first.is_ascii_alphabetic() => tag(source, at + 2, true, attributes),
        [b'!', b'-', b'-', ..] => comment(bytes, at + 4),
        [b'!', rest @ ..] if rest.get(..7).is_some_and(|word| word.eq_ignore_ascii_case(b"doctype")) => {
            (Markup::Doctype, to_bracket(at).1)
        }
        [b'!', rest @ ..] if rest.starts_with(b"[CDATA[") && is_foreign() => {
            let end = source[at..].find("]]>").map(|length| at + length);
            (Markup::Cdata(at + 9..end.unwrap_or(bytes.len())), end.map_or(bytes.len(), |end| end + 3))
        }
        _ => {
            let (content_end, end) = to_bracket(at + 2);
            (Markup::Comment(at + 2..content_end), end)
        }
    }
}

fn comment(bytes: &[u8], start: usize) -> (Markup, usize) {
    for at in memchr_iter(b'>', &bytes[start..]).map(|offset| start + offset) {
        // The dashes of the opening may serve twice, as in `<!-->`, but not before an exclamation mark.
        if bytes[start - 2..at].ends_with(b"--") {
            return (Markup::Comment(start..(at - 2).max(start)), at + 1);
        } else if bytes[start..at].ends_with(b"--!") {
            return (Markup::Comment(start..at - 3), at + 1);
        }
    }
    (Markup::Comment(start..bytes.len()), bytes.len())
}

#[inline]
fn tag<'a>(source: &'a str, start: usize, is_end: bool, attributes: &mut Vec<Attribute<'a>>) -> (Markup, usize) {
    let bytes = source.as_bytes();
    let name = start..skip(bytes, start, |byte| !ends_name(byte));
    let (mut at, first) = (name.end, attributes.len());
    loop {
        let gap = at;
        at = skip(bytes, at, |byte| is_space(byte) || byte == b'/');
        match bytes.get(at) {
            Some(b'>') => {
                return (Markup::Tag { name, is_end, closes_itself: at > gap && bytes[at - 1] == b'/' }, at + 1);
            }
            Some(_) if attributes.len() - first < MAX_ATTRIBUTES => {}
            ending => {
                attributes.truncate(first);
                return (if ending.is_some() { Markup::TooManyAttributes } else { Markup::Comment(start..at) }, at);
            }
        }
        let name = &source[at..skip(bytes, at + 1, |byte| !ends_name(byte) && byte != b'=')];
        at += name.len();
        let equals = skip(bytes, at, is_space);
        let (mut value, mut is_quoted) = (at..at, true);
        if bytes.get(equals) == Some(&b'=') {
            at = skip(bytes, equals + 1, is_space);
            if let Some(&quote @ (b'"' | b'\'')) = bytes.get(at) {
                value = at + 1..memchr(quote, &bytes[at + 1..]).map_or(bytes.len(), |length| at + 1 + length);
                at = bytes.len().min(value.end + 1);
            } else {
                (value, is_quoted) = (at..skip(bytes, at, |byte| !is_space(byte) && byte != b'>'), false);
                at = value.end;
            }
        }
        attributes.push(Attribute { name, at: value.start as u32, raw: &source[value], is_quoted });
    }
}

fn has_tag_name(bytes: &[u8], at: usize, name: &str) -> bool {
    let written = bytes.get(at..=at + name.len());
    written.is_some_and(|it| it[..name.len()].eq_ignore_ascii_case(name.as_bytes()) && ends_name(it[name.len()]))
}

/// Where the raw text of the element `name` ends.
pub fn raw_text_end(bytes: &[u8], from: usize, name: &str) -> usize {
    let closes = |at: &usize| bytes.get(at + 1) == Some(&b'/') && has_tag_name(bytes, at + 2, name);
    memchr_iter(b'<', &bytes[from..]).map(|offset| from + offset).find(closes).unwrap_or(bytes.len())
}

/// Where a script ends. After `<!--` and `<script`, an end tag does not end it.
pub fn script_end(bytes: &[u8], from: usize) -> usize {
    let (mut at, mut escapes) = (from, 0);
    loop {
        let found = if escapes == 0 { memchr(b'<', &bytes[at..]) } else { memchr::memchr2(b'<', b'>', &bytes[at..]) };
        let Some(found) = found.map(|offset| at + offset) else { return bytes.len() };
        at = found + 1;
        match (&bytes[found..], escapes) {
            ([b'>', ..], _) if bytes[..found].ends_with(b"--") => escapes = 0,
            ([b'<', b'!', b'-', b'-', ..], 0) => escapes = 1,
            ([b'<', b'/', ..], 2) if has_tag_name(bytes, found + 2, "script") => escapes = 1,
            ([b'<', b'/', ..], _) if has_tag_name(bytes, found + 2, "script") => return found,
            ([b'<', ..], 1) if has_tag_name(bytes, found + 1, "script") => escapes = 2,
            _ => {}
        }
    }
}
