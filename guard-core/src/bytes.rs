//! Searches for a class of bytes, sixty-four at a time. Most layers spend their time finding that there is nothing.
//!
//! ```
//! use guard_core::bytes::{self, Lanes};
//!
//! let digits = |bytes: Lanes| bytes.within(b'0', b'9');
//! assert_eq!(bytes::find(b"room 101", 0, digits), Some(5));
//! assert_eq!(bytes::run(b"1 22 4444 55555", 0, 3, digits), Some(5..9));
//! ```

use std::ops::{BitAnd, BitOr, Not, Range};

use wide::u8x16;

/// Sixteen bytes, or the answers to a question about each. Only the highest bit of an answer counts, so the bytes
/// themselves are the answer to "is it beyond ASCII?".
#[derive(Debug, Clone, Copy)]
pub struct Lanes(u8x16);

impl Lanes {
    /// Which bytes are `byte`.
    #[inline(always)]
    pub fn is(self, byte: u8) -> Self {
        Self(self.0.simd_eq(u8x16::splat(byte)))
    }

    /// Which bytes are from `first` to `last`.
    #[inline(always)]
    pub fn within(self, first: u8, last: u8) -> Self {
        let offset = self.0 - u8x16::splat(first);
        Self(offset.min(u8x16::splat(last - first)).simd_eq(offset))
    }

    /// Which bytes are the ASCII letters from `a` to `last`, in either case.
    #[inline(always)]
    pub fn letters_to(self, last: u8) -> Self {
        Self(self.0 | u8x16::splat(0x20)).within(b'a', last)
    }

    /// Which bytes are ASCII letters or digits.
    #[inline(always)]
    pub fn alphanumeric(self) -> Self {
        self.letters_to(b'z') | self.within(b'0', b'9')
    }
}

impl BitOr for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Lanes {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// One bit for each of the sixty-four bytes from `at`, lowest first, set if it is of the class. Past the end none is.
#[inline(always)]
pub fn mask(bytes: &[u8], at: usize, class: impl Fn(Lanes) -> Lanes) -> u64 {
    let rest = &bytes[at..];
    let padded;
    let (block, real) = match rest.first_chunk::<64>() {
        Some(block) => (block, u64::MAX),
        None => {
            padded = pad(rest);
            (&padded, (1 << rest.len()) - 1)
        }
    };
    let lanes = block.as_chunks::<16>().0;
    let bits = |index: usize| u64::from(class(Lanes(u8x16::from(lanes[index]))).0.to_bitmask()) << (16 * index);
    (bits(0) | bits(1) | bits(2) | bits(3)) & real
}

#[cold]
fn pad(rest: &[u8]) -> [u8; 64] {
    let mut padded = [0; 64];
    padded[..rest.len()].copy_from_slice(rest);
    padded
}

/// The first byte of the class at or after `from`.
#[inline(always)]
pub fn find(bytes: &[u8], mut from: usize, class: impl Fn(Lanes) -> Lanes + Copy) -> Option<usize> {
    while from < bytes.len() {
        match mask(bytes, from, class) {
            0 => from += 64,
            found => return Some(from + found.trailing_zeros() as usize),
        }
    }
    None
}

/// The same as [`find`], and quicker where the byte is seldom far away.
#[inline(always)]
pub fn find_near(bytes: &[u8], mut from: usize, class: impl Fn(Lanes) -> Lanes + Copy) -> Option<usize> {
    while let Some(found) = narrow_mask(bytes, from, class) {
        if found != 0 {
            return Some(from + found.trailing_zeros() as usize);
        }
        from += 16;
    }
    find(bytes, from, class)
}

/// The bits for the sixteen bytes from `at`, if there are so many.
#[inline(always)]
fn narrow_mask(bytes: &[u8], at: usize, class: impl Fn(Lanes) -> Lanes) -> Option<u32> {
    Some(class(Lanes(u8x16::from(*bytes.get(at..)?.first_chunk::<16>()?))).0.to_bitmask())
}

/// The end of the bytes of the class that start at `from`.
#[inline(always)]
pub fn skip(bytes: &[u8], from: usize, class: impl Fn(Lanes) -> Lanes + Copy) -> usize {
    find(bytes, from, |lanes| !class(lanes)).unwrap_or(bytes.len())
}

/// The first run of at least `least` bytes of the class, at or after `from`. `least` is from 1 to 64.
#[inline(always)]
pub fn run(bytes: &[u8], mut from: usize, least: usize, class: impl Fn(Lanes) -> Lanes + Copy) -> Option<Range<usize>> {
    // Blocks overlap, so that any such run lies whole in one of them.
    while from + least <= bytes.len() {
        // A long run that starts in the first few bytes would cover the sixteen that end its shortest form.
        if least >= 32 && narrow_mask(bytes, from + least - 16, class) != Some(0xffff) {
            from += least - 15;
            continue;
        }
        let (mut starts, mut length) = (mask(bytes, from, class), 1);
        let unfinished = starts.leading_ones() as usize;
        while length < least {
            let step = length.min(least - length);
            (starts, length) = (starts & (starts >> step), length + step);
        }
        if starts != 0 {
            let start = from + starts.trailing_zeros() as usize;
            return Some(start..skip(bytes, start + least, class));
        }
        from += 64 - unfinished;
    }
    None
}
