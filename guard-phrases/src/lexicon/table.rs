//! The table from a word's hash to its id: cuckoo hashing, so that a look-up is two loads and no branch.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Direction, TermId, UNKNOWN, WordId};

const ID_MASK: u64 = 0xffff;

/// The hash of a word of up to sixteen bytes, given as a little-endian number.
#[inline(always)]
pub fn hash_short(word: u128) -> u64 {
    let product =
        u128::from(word as u64 ^ 0x9e37_79b9_7f4a_7c15) * u128::from((word >> 64) as u64 ^ 0xd6e8_feb8_6659_fd93);
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xff51_afd7_ed55_8ccd)
}

pub fn hash(word: &[u8]) -> u64 {
    let (chunks, rest) = word.as_chunks::<16>();
    let mix = |before: u64, chunk: u128| hash_short(chunk ^ u128::from(before));
    let whole = chunks.iter().fold(0, |before, chunk| mix(before, u128::from_le_bytes(*chunk)));
    let last = match (word.last_chunk::<16>(), rest.len()) {
        (_, 0) => return whole,
        (Some(tail), length) => u128::from_le_bytes(*tail) >> (128 - 8 * length),
        (None, _) => rest.iter().rev().fold(0, |chunk, &byte| chunk << 8 | u128::from(byte)),
    };
    mix(whole, last)
}

/// Each slot is 48 bits of a hash and an id. Words are not compared: one in 2^30 or so reads as another, which alone
/// matches no pattern.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Table<'a> {
    #[serde(borrow)]
    bytes: Cow<'a, [u8]>,
}

#[inline(always)]
fn homes(hash: u64, slots: usize) -> [usize; 2] {
    [(hash >> 44) as usize & (slots - 1), (hash >> 24) as usize & (slots - 1)]
}

impl Table<'_> {
    /// `entries` has no hash twice.
    pub fn new(entries: &[(u64, WordId)]) -> Self {
        let sizes = std::iter::successors(Some((entries.len() * 9 / 4).next_power_of_two()), |size| Some(size * 2));
        let slots =
            sizes.take(8).find_map(|size| Self::fill(entries, size)).expect("distinct hashes fit a sparse table");
        Self { bytes: slots.iter().flat_map(|slot| slot.to_le_bytes()).collect() }
    }

    fn fill(entries: &[(u64, WordId)], size: usize) -> Option<Vec<u64>> {
        let mut slots = vec![0; size];
        for &(hash, id) in entries {
            let (mut entry, mut at) = (hash & !ID_MASK | u64::from(id), homes(hash, size)[0]);
            (0..1000).find(|_| {
                entry = std::mem::replace(&mut slots[at], entry);
                let [first, second] = homes(entry, size);
                at = if at == first { second } else { first };
                entry == 0
            })?;
        }
        Some(slots)
    }

    /// A look-up function. It gives [`UNKNOWN`](super::UNKNOWN) for a word that is not there.
    #[inline(always)]
    pub fn finder(&self) -> impl Fn(u64) -> WordId + Copy {
        let (slots, _) = self.bytes.as_chunks::<8>();
        move |hash| {
            let [first, second] = homes(hash, slots.len()).map(|at| {
                let difference = u64::from_le_bytes(slots[at]) ^ (hash & !ID_MASK);
                std::hint::select_unpredictable(difference <= ID_MASK, difference, 0)
            });
            (first | second) as WordId
        }
    }
}

/// A set of (term, word, direction) as a Bloom filter of one bit each: it may say yes wrongly, and never no.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Edges<'a> {
    #[serde(borrow)]
    bits: Cow<'a, [u8]>,
}

impl Edges<'_> {
    #[inline(always)]
    fn bit(term: TermId, word: WordId, direction: Direction, bytes: usize) -> usize {
        let key = u64::from(term << 1 | direction as u32) << 16 | u64::from(word);
        (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize & (8 * bytes - 1)
    }

    pub fn new(members: Vec<(TermId, WordId, Direction)>) -> Self {
        let mut bits = vec![0; (2 * members.len()).next_power_of_two().min(1 << 19)];
        for (term, word, direction) in members {
            let bit = Self::bit(term, word, direction, bits.len());
            bits[bit / 8] |= 1 << (bit % 8);
        }
        Self { bits: bits.into() }
    }

    #[inline(always)]
    pub fn may_have(&self, term: TermId, word: WordId, direction: Direction) -> bool {
        let bit = Self::bit(term, word, direction, self.bits.len());
        (self.bits[bit / 8] >> (bit % 8) & 1 == 1) & (word != UNKNOWN)
    }
}
