//! Finds long runs of one class of bytes without looking at most of the text.

use std::ops::Range;

/// A set of bytes.
pub struct Class([bool; 256]);

impl Class {
    pub const fn of(members: &[u8]) -> Self {
        let mut table = [false; 256];
        let mut index = 0;
        while index < members.len() {
            table[members[index] as usize] = true;
            index += 1;
        }
        Self(table)
    }

    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// Where the run that goes on at `from` ends.
    #[inline]
    pub fn run_end(&self, bytes: &[u8], from: usize) -> usize {
        from + bytes[from..].iter().take_while(|&&byte| self.has(byte)).count()
    }

    /// The first run of at least `2 * HALF` bytes that starts at or after `from`.
    ///
    /// Such a run holds one whole block of `HALF` bytes wherever the blocks start. A block is tested without
    /// branching, which costs less than the mispredictions of stopping at its first outsider.
    #[inline]
    pub fn next_run<const HALF: usize>(&self, bytes: &[u8], from: usize) -> Option<Range<usize>> {
        let mut at = from;
        loop {
            let (blocks, _) = bytes[at..].as_chunks::<HALF>();
            let inside =
                at + HALF * blocks.iter().position(|block| block.iter().fold(true, |all, &b| all & self.has(b)))?;
            let start = inside - bytes[at..inside].iter().rev().take_while(|&&byte| self.has(byte)).count();
            at = self.run_end(bytes, inside + HALF);
            if at - start >= 2 * HALF {
                return Some(start..at);
            }
        }
    }
}
