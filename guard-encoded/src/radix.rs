//! Base64, base32 and hex: unbroken or wrapped, and at any alignment, since a prefix may be glued on.

use std::ops::Range;

use guard_core::bytes::{self, Lanes};

use crate::{BASE32, BASE64, HEX, MIN_TEXT};

const NOT_A_DIGIT: u8 = 0xff;

struct Radix {
    rule: &'static str,
    bits: usize,
    /// How many digits it takes to end on a whole byte.
    alignments: usize,
    /// How many digits are decoded at a time: three bytes' worth, or five.
    group: usize,
    values: [u8; 256],
}

impl Radix {
    const fn new(rule: &'static str, bits: usize, alignments: usize, group: usize, alphabets: [&[u8]; 2]) -> Self {
        let mut values = [NOT_A_DIGIT; 256];
        let mut index = 0;
        while index < 1 << bits {
            values[alphabets[0][index] as usize] = index as u8;
            values[alphabets[1][index] as usize] = index as u8;
            index += 1;
        }
        Self { rule, bits, alignments, group, values }
    }

    /// Whether a group of digits could be a piece of UTF-8 or UTF-16 text.
    #[inline(always)]
    fn may_be_text(&self, group: &[u8]) -> bool {
        let (mut number, mut seen) = (0u64, 0);
        for &digit in group {
            let value = self.values[usize::from(digit)];
            (number, seen) = (number << self.bits | u64::from(value), seen | value);
        }
        let kind = |index: usize| usize::from(KINDS[(number >> (8 * index)) as usize & 0xff]);
        let mut may_be = seen != NOT_A_DIGIT;
        for index in 1..self.group * self.bits / 8 {
            may_be &= MAY_FOLLOW[kind(index)][kind(index - 1)];
        }
        may_be
    }

    /// Adds the stretches of `digits` that decode to text.
    #[inline(always)]
    fn texts(&self, digits: &[u8], texts: &mut Vec<(&'static str, String)>) {
        let needed = MIN_TEXT * 8 / self.bits / self.group;
        for shift in 0..self.alignments {
            let digits = &digits[shift..];
            let count = digits.len() / self.group;
            let reads = |index: usize| self.may_be_text(&digits[index * self.group..][..self.group]);
            let (mut done, mut probe) = (0, needed - 1);
            while probe < count {
                if reads(probe) {
                    let first = (done..probe).rev().take_while(|&index| reads(index)).last().unwrap_or(probe);
                    probe = (probe + 1..count).find(|&index| !reads(index)).unwrap_or(count);
                    if probe - first >= needed {
                        let end = digits.len().min((probe + 1) * self.group);
                        let text = self.decode(&digits[first.saturating_sub(1) * self.group..end]);
                        texts.extend(text.map(|text| (self.rule, text)));
                    }
                }
                done = probe + 1;
                probe += needed;
            }
        }
    }

    fn decode(&self, digits: &[u8]) -> Option<String> {
        let (mut bytes, mut number, mut bits) = (Vec::with_capacity(digits.len()), 0u32, 0);
        for &digit in digits {
            number = number << self.bits | u32::from(self.values[usize::from(digit)]) & ((1 << self.bits) - 1);
            bits += self.bits;
            if bits >= 8 {
                bits -= 8;
                // Dropping NULs turns UTF-16 into ASCII.
                bytes.extend(Some((number >> bits) as u8).filter(|byte| *byte != 0));
            }
        }
        let pieces =
            bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), if chunk.invalid().is_empty() { "" } else { " " }]);
        let text = pieces.collect::<String>().replace(|c: char| c.is_control() && c != '\n', " ");
        (text.len() >= MIN_TEXT).then_some(text)
    }
}

const UPPER: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const LOWER: &[u8] = b"abcdefghijklmnopqrstuvwxyz234567";
const STANDARD: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const URL_SAFE: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const RADIX_64: Radix = Radix::new(BASE64, 6, 4, 4, [STANDARD, URL_SAFE]);
const RADIX_32: Radix = Radix::new(BASE32, 5, 8, 8, [UPPER, LOWER]);
const RADIX_16: Radix = Radix::new(HEX, 4, 2, 6, [b"0123456789abcdef", b"0123456789ABCDEF"]);

/// Each byte as: 0 never in text, 1 ASCII, 2 continuation, 3 lead, 4 NUL.
static KINDS: [u8; 256] = {
    let mut kinds = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        kinds[byte] = match byte as u8 {
            b'\t' | b'\n' | b'\r' | b' '..=b'~' => 1,
            0x80..=0xbf => 2,
            0xc2..=0xf4 => 3,
            0 => 4,
            _ => 0,
        };
        byte += 1;
    }
    kinds
};

static MAY_FOLLOW: [[bool; 5]; 5] = [
    [false; 5],
    [false, true, false, true, true],
    [false, true, true, true, false],
    [false, false, true, false, false],
    [false, true, false, false, false],
];

fn is_digit(bytes: Lanes) -> Lanes {
    bytes.alphanumeric() | bytes.is(b'+') | bytes.is(b'/') | bytes.is(b'-') | bytes.is(b'_')
}

pub fn find(text: &str, found: &mut impl FnMut(&'static str, &str, Range<usize>)) {
    let bytes = text.as_bytes();
    let (mut at, mut joined, mut texts) = (0, Vec::new(), Vec::new());
    while let Some(first_line) = bytes::run(bytes, at, MIN_TEXT * 8 / 6, is_digit) {
        let end = join_lines(bytes, &first_line, &mut joined);
        let digits = if joined.is_empty() { &bytes[first_line.clone()] } else { &joined };
        // Most runs are paths and class names. Base64 of any text has capitals.
        if digits.len() > 64 || bytes::mask(digits, 0, |it| it.within(b'A', b'Z')).count_ones() >= 4 {
            RADIX_64.texts(digits, &mut texts);
        }
        if bytes::run(digits, 0, 2 * MIN_TEXT, |it| it.letters_to(b'f') | it.within(b'0', b'9')).is_some() {
            RADIX_16.texts(digits, &mut texts);
        }
        let is_base32 = |a: u8| {
            bytes::run(digits, 0, MIN_TEXT * 8 / 5, move |it| it.within(a, a + 25) | it.within(b'2', b'7')).is_some()
        };
        if is_base32(b'A') || is_base32(b'a') {
            RADIX_32.texts(digits, &mut texts);
        }
        at = end + bytes[end..].iter().take(6).take_while(|&&byte| byte == b'=').count();
        if let Some(&(rule, _)) = texts.iter().max_by_key(|(_, text)| text.len()) {
            let all: Vec<String> = texts.drain(..).map(|(_, text)| text).collect();
            found(rule, &all.join("\n"), first_line.start..at);
        }
    }
}

/// Follows a run over line breaks. Returns its end, and leaves its digits in `joined` if it has more than one line.
fn join_lines(bytes: &[u8], first: &Range<usize>, joined: &mut Vec<u8>) -> usize {
    joined.clear();
    let mut line = first.clone();
    // Every line but the last is full; a key or a label may shorten the first.
    while line.len() >= first.len() {
        let rest = &bytes[line.end..];
        let Some(newline) = [&b"\n"[..], b"\r\n", b"\\n", b"\\r\\n"].into_iter().find(|it| rest.starts_with(it)) else {
            break;
        };
        let start = line.end + newline.len() + rest[newline.len()..].iter().take_while(|&&byte| byte == b' ').count();
        let next = start..bytes::skip(bytes, start, is_digit);
        let is_word = next.len() < first.len() && bytes[next.clone()].iter().skip(1).all(u8::is_ascii_lowercase);
        let ends_line = !matches!(bytes.get(next.end), Some(b' ' | b':' | b'.' | b','));
        if next.is_empty() || !ends_line || (is_word && bytes.get(next.end) != Some(&b'=')) {
            break;
        }
        if joined.is_empty() {
            joined.extend(&bytes[first.clone()]);
        }
        joined.extend(&bytes[next.clone()]);
        line = next;
    }
    line.end
}
