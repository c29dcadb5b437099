//! Reads a stream of JSON lines in bounded memory.

use std::io::{self, BufRead, Read};

/// A longer line is never parsed.
const MAX_LINE_BYTES: usize = 128 << 20;
/// How much of each end of it is kept, to find its id in.
const END_BYTES: usize = 200;

/// Gives `take` each line of `input` that is not blank, until that ends or `take` fails.
pub(crate) fn each(input: impl BufRead, take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    each_within(MAX_LINE_BYTES, input, take)
}

fn each_within(limit: usize, mut input: impl BufRead, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut line = Vec::new();
    loop {
        let count = input.by_ref().take(limit as u64).read_until(b'\n', &mut line)?;
        if count == limit && !line.ends_with(b"\n") {
            // JSON has no NUL, so the two ends cannot pass for a whole.
            line.splice(END_BYTES..line.len() - END_BYTES, [0]);
        } else if line.is_empty() {
            return Ok(());
        } else {
            if !line.trim_ascii().is_empty() {
                take(&line)?;
            }
            line.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_past_the_limit_does_not_parse_and_keeps_its_ends() {
        let input = format!("[1{}2]\n\n[3]", " ".repeat(10_050));
        let mut lines = Vec::new();
        let keep = |line: &[u8]| {
            lines.push(String::from_utf8_lossy(line).replace(' ', ""));
            Ok(())
        };
        super::each_within(1000, input.as_bytes(), keep).unwrap();
        assert_eq!(lines, ["[1\u{0}2]\n", "[3]"]);
    }
}
