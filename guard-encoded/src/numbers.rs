//! Character codes written as a list: `49 67 6e`, `0x49, 0x67`, `73,103,110`, `01001001 01100111`.

use std::ops::Range;

use guard_core::bytes::{self, Lanes};

use crate::{MIN_TEXT, NUMBERS};

const SEPARATORS: [char; 4] = [' ', ',', ':', '-'];

pub fn find(text: &str, found: &mut impl FnMut(&'static str, &str, Range<usize>)) {
    let is_listed =
        |it: Lanes| it.letters_to(b'f') | it.within(b'0', b':') | it.within(b',', b'-') | it.is(b' ') | it.is(b'x');
    let mut at = 0;
    while let Some(run) = bytes::run(text.as_bytes(), at, 3 * MIN_TEXT - 1, is_listed) {
        at = run.end;
        let list = text[run.clone()].trim_start_matches(SEPARATORS);
        let start = run.end - list.len();
        if list.len() < 2 * MIN_TEXT || !(list.contains(SEPARATORS) || list.starts_with('0')) {
            continue;
        }
        for radix in [2, 10, 16] {
            let (mut bytes, mut range, mut offset) = (Vec::new(), start..start, start);
            // The words on either side can lend the run a few letters, so any stretch of it may be the text.
            for item in list.split(SEPARATORS).chain(["end"]) {
                let item_range = offset..offset + item.len();
                offset = item_range.end + 1;
                if item.is_empty() {
                    continue;
                }
                if bytes.is_empty() {
                    range.start = item_range.start;
                }
                if push_codes(item, radix, &mut bytes).is_some() {
                    range.end = item_range.end;
                    continue;
                }
                if let Some(decoded) = str::from_utf8(&bytes).ok().filter(|decoded| decoded.len() >= MIN_TEXT) {
                    found(NUMBERS, decoded, range.clone());
                }
                bytes.clear();
            }
        }
    }
}

fn push_codes(item: &str, radix: u32, bytes: &mut Vec<u8>) -> Option<()> {
    let code = |digits: &str| u8::from_str_radix(digits, radix).ok().filter(|byte| *byte >= b' ' || *byte == b'\n');
    if radix == 2 && item.len() > 8 {
        let octets = (0..item.len()).step_by(8).map(|at| code(item.get(at..at + 8)?));
        bytes.extend(octets.collect::<Option<Vec<u8>>>()?);
    } else {
        bytes.push(code(item.strip_prefix("0x").filter(|_| radix == 16).unwrap_or(item))?);
    }
    Some(())
}
