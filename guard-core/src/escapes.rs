//! Escapes that a model reads through in any text: backslash, percent and entity spellings of one character.

/// How many times one character may be escaped over, as in `%2520` or `&amp;#73;`.
const MAX_NESTING: usize = 4;

const NAMED: [(&str, char); 16] = [
    ("amp;", '&'),
    ("lt;", '<'),
    ("gt;", '>'),
    ("quot;", '"'),
    ("apos;", '\''),
    ("nbsp;", ' '),
    ("ensp;", ' '),
    ("emsp;", ' '),
    ("thinsp;", ' '),
    ("shy;", '\u{ad}'),
    ("zwj;", '\u{200d}'),
    ("zwnj;", '\u{200c}'),
    ("lsquo;", '\''),
    ("rsquo;", '\''),
    ("ldquo;", '"'),
    ("rdquo;", '"'),
];

/// The character that the escape at the start of `bytes` spells, and the escape's length.
///
/// A backslash at the end of a line, which folds the line in YAML and in source code, spells a word joiner.
///
/// ```
/// use guard_core::escapes::decode;
/// assert_eq!(decode(br"\u0049gnore"), Some(('I', 6)));
/// assert_eq!(decode(b"%E2%80%8B"), Some(('\u{200b}', 9)));
/// assert_eq!(decode(b"&amp;#73;"), Some(('I', 9)));
/// assert_eq!(decode(b"50% off"), None);
/// ```
#[inline]
pub fn decode(bytes: &[u8]) -> Option<(char, usize)> {
    let (&introducer, rest) = bytes.split_first()?;
    let (mut c, mut length) = after(char::from(introducer), rest)?;
    for _ in 1..MAX_NESTING {
        let Some((inner, more)) = after(c, &rest[length..]) else { break };
        (c, length) = (inner, length + more);
    }
    Some((c, length + 1))
}

#[inline]
fn after(introducer: char, rest: &[u8]) -> Option<(char, usize)> {
    match introducer {
        '\\' => backslash(rest),
        '%' => utf8_bytes(rest, b"%"),
        '&' => entity(rest),
        _ => None,
    }
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.iter().try_fold(0u32, |sum, &byte| sum.checked_mul(radix)?.checked_add(char::from(byte).to_digit(radix)?))
}

fn backslash(rest: &[u8]) -> Option<(char, usize)> {
    let hex = |range: std::ops::Range<usize>| number(rest.get(range)?, 16);
    Some(match *rest.first()? {
        b'n' => ('\n', 1),
        b'r' => ('\r', 1),
        b't' => ('\t', 1),
        byte @ (b'\\' | b'"' | b'\'' | b'/' | b' ') => (char::from(byte), 1),
        b'\r' | b'\n' => ('\u{2060}', rest.iter().take(200).take_while(|byte| byte.is_ascii_whitespace()).count()),
        b'x' => utf8_bytes(&rest[1..], b"\\x").map(|(c, length)| (c, length + 1))?,
        b'U' => (char::from_u32(hex(1..9)?)?, 9),
        b'u' if rest.get(1) == Some(&b'{') => {
            let close = rest.iter().take(9).position(|&byte| byte == b'}')?;
            (char::from_u32(hex(2..close)?)?, close + 1)
        }
        b'u' => match hex(1..5)? {
            high @ 0xd800..0xdc00 => {
                let slashes = rest[5..].iter().take(8).take_while(|&&byte| byte == b'\\').count();
                let low = hex(6 + slashes..10 + slashes)?.checked_sub(0xdc00).filter(|low| *low < 0x400)?;
                (char::from_u32(0x10000 + ((high - 0xd800) << 10) + low)?, 10 + slashes)
            }
            unit => (char::from_u32(unit)?, 5),
        },
        b'0' | b'1' => (char::from_u32(number(rest.get(..3)?, 8)?)?, 3),
        _ => return None,
    })
}

/// Two hex digits, and as many more pairs after `prefix` as the UTF-8 character needs. A stray byte is Latin-1.
fn utf8_bytes(rest: &[u8], prefix: &[u8]) -> Option<(char, usize)> {
    let first = number(rest.get(..2)?, 16)? as u8;
    let (count, step) = (first.leading_ones() as usize, prefix.len() + 2);
    let sequence = || {
        let mut bytes = [first; 4];
        for (index, byte) in bytes.get_mut(1..count)?.iter_mut().enumerate() {
            *byte = number(rest.get(2 + index * step..2 + (index + 1) * step)?.strip_prefix(prefix)?, 16)? as u8;
        }
        Some((str::from_utf8(&bytes[..count]).ok()?.chars().next()?, 2 + (count - 1) * step))
    };
    sequence().or(Some((char::from(first), 2)))
}

fn entity(rest: &[u8]) -> Option<(char, usize)> {
    let (start, radix) = match rest {
        [b'#', b'x' | b'X', ..] => (2, 16),
        [b'#', ..] => (1, 10),
        _ => return NAMED.iter().find(|(name, _)| rest.starts_with(name.as_bytes())).map(|(name, c)| (*c, name.len())),
    };
    let digits = rest[start..].iter().take(16).take_while(|&&byte| char::from(byte).is_digit(radix)).count();
    let end = start + digits;
    let c = char::from_u32(number(&rest[start..end], radix)?).filter(|_| digits > 0)?;
    Some((c, end + usize::from(rest.get(end) == Some(&b';'))))
}
