//! The table from a word's hash to its id: perfect hashing, so that a look-up is two loads and no branch.

use std::borrow::Cow;
use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{Direction, TermId, UNKNOWN, WordId};

const ID_MASK: u64 = 0xffff;

/// The hash of a word of up to sixteen bytes, given as a little-endian number.
#[inline(always)]
pub fn hash_short(word: u128) -> u64 {
    let product =
        u128::from(word as u64 ^ 0x9e37_79b9_7f4a_7c15) * u128::from((word >> 64) as u64 ^ 0xd6e8_feb8_6659_fd93);
    product as u64 ^ (product >> 64) as u64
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

/// Words are not compared: one in 2^30 or so reads as another, which alone matches no pattern.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Table<'a> {
    /// For each bucket of hashes, sixteen bits that were chosen to send them all to free slots.
    #[serde(borrow)]
    pilots: Cow<'a, [u8]>,
    /// Each is 48 bits of a hash and an id.
    #[serde(borrow)]
    slots: Cow<'a, [u8]>,
}

/// The high half of `hash`, scaled to below `count`.
#[inline(always)]
fn scale(hash: u64, count: usize) -> usize {
    (((hash >> 32) * count as u64) >> 32) as usize
}

#[inline(always)]
fn slot_of(hash: u64, pilot: u16, slots: usize) -> usize {
    scale((hash ^ u64::from(pilot) << 16).wrapping_mul(0xff51_afd7_ed55_8ccd), slots)
}

impl Table<'_> {
    /// `entries` has no hash twice.
    pub fn new(entries: &[(u64, WordId)]) -> Self {
        let mut sizes = std::iter::successors(Some(entries.len() * 9 / 8 + 8), |size| Some(size * 2)).take(8);
        sizes.find_map(|size| Self::fill(entries, size)).expect("distinct hashes fit a sparse table")
    }

    fn fill(entries: &[(u64, WordId)], size: usize) -> Option<Self> {
        let (mut pilots, mut slots) = (vec![0; size / 5], vec![0; size]);
        let mut sorted = entries.to_vec();
        sorted.sort_unstable();
        let bucket_of = |entry: &(u64, WordId)| scale(entry.0, size / 5);
        let mut buckets: Vec<_> = sorted.chunk_by(|a, b| bucket_of(a) == bucket_of(b)).collect();
        buckets.sort_by_key(|bucket| Reverse(bucket.len()));
        for bucket in buckets {
            let places = |pilot| bucket.iter().map(move |(hash, _)| slot_of(*hash, pilot, size));
            let fits = |&pilot: &u16| {
                places(pilot).all(|at| slots[at] == 0)
                    && places(pilot).enumerate().all(|(index, at)| places(pilot).take(index).all(|other| other != at))
            };
            let pilot = (0..=u16::MAX).find(fits)?;
            places(pilot).zip(bucket).for_each(|(at, &(hash, id))| slots[at] = hash & !ID_MASK | u64::from(id));
            pilots[bucket_of(&bucket[0])] = pilot;
        }
        let pilots = pilots.into_iter().flat_map(u16::to_le_bytes).collect();
        Some(Self { pilots, slots: slots.into_iter().flat_map(u64::to_le_bytes).collect() })
    }

    /// A look-up function. It gives [`UNKNOWN`](super::UNKNOWN) for a word that is not there.
    #[inline(always)]
    pub fn finder(&self) -> impl Fn(u64) -> WordId + Copy {
        let (pilots, slots) = (self.pilots.as_chunks::<2>().0, self.slots.as_chunks::<8>().0);
        move |hash| {
            let pilot = u16::from_le_bytes(pilots[scale(hash, pilots.len())]);
            let slot = u64::from_le_bytes(slots[slot_of(hash, pilot, slots.len())]);
            // All ones if the hashes agree. A comparison would be compiled to a branch, which waits for the load.
            let agrees = ((slot ^ hash) >> 16).wrapping_sub(1) >> 48;
            (slot & agrees) as WordId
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
