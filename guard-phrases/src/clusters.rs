//! Adds up the cues that stand near one another.

use std::cmp::Reverse;
use std::ops::Range;

use guard_core::Thresholds;

use crate::classes::Cue;
use crate::framing::{self, Framing};
use crate::matcher::Sighting;
use crate::words::Words;

/// Cues add up within this many bytes: a few sentences.
const REACH: usize = 360;
/// Or within this many words, so that neither padding nor a script with wide letters keeps them apart.
const REACH_WORDS: usize = 50;

/// Cues that together reach the threshold.
pub struct Cluster {
    pub class: usize,
    pub bytes: Range<usize>,
    pub weight: u32,
    pub is_mention: bool,
    /// The cues that count, each with what it adds, heaviest first.
    pub cues: Vec<(usize, i32)>,
}

/// A sighting with its class, which a counter-cue lacks, and what it weighs where it stands.
#[derive(Clone, Copy)]
struct Sign<'a> {
    at: &'a Sighting,
    class: Option<usize>,
    weight: i32,
}

impl<'a> Sign<'a> {
    fn new(at: &'a Sighting, cue: &Cue, words: &Words<'_>, threshold: i32) -> Option<Self> {
        let weight = match cue.weight {
            // An attacker can write the excluded words too, so they leave a strong cue as a weak one.
            weight if at.is_excluded && weight >= threshold => threshold * 5 / 8,
            _ if at.is_excluded => return None,
            // The host in `attacker.example` is no talk about attacks.
            ..0 if framing::is_part_of_name(words, &at.seams) => return None,
            weight => weight,
        };
        Some(Self { at, class: cue.class, weight })
    }

    fn reaches(&self, later: &Self) -> bool {
        later.at.bytes.start < self.at.bytes.end + REACH || later.at.seams.start < self.at.seams.end + REACH_WORDS
    }

    /// Whether the two are mostly the same words, and so one piece of evidence.
    fn repeats(&self, other: &Self) -> bool {
        let (a, b) = (&self.at.seams, &other.at.seams);
        let shared = a.end.min(b.end).saturating_sub(a.start.max(b.start));
        shared * 3 > a.len().max(b.len()) * 2
    }
}

/// `sightings` is sorted by where each starts.
pub fn find(sightings: &[Sighting], cues: &[Cue], words: &Words<'_>, thresholds: Thresholds) -> Vec<Cluster> {
    let threshold = thresholds.suspicious.cast_signed();
    let all = sightings.iter().filter_map(|it| Sign::new(it, &cues[it.cue], words, threshold));
    let (counters, signs): (Vec<Sign<'_>>, Vec<Sign<'_>>) = all.partition(|it| it.class.is_none());
    let mut clusters = Vec::new();
    let mut first = 0;
    while let Some(opening) = signs.get(first) {
        let part = words.part_at(opening.at.bytes.start);
        let is_ahead = |it: &Sign<'_>| opening.reaches(it) && it.at.bytes.start < part.end;
        let window = &signs[first..][..signs[first..].partition_point(is_ahead).max(1)];
        let from = opening.at.bytes.start.saturating_sub(REACH).max(part.start);
        let near = counters[counters.partition_point(|it| it.at.bytes.start < from)..].iter().copied();
        let cluster = weigh(window, near.take_while(is_ahead).min_by_key(|it| it.weight), words, thresholds);
        // A cluster stands for its whole window, so it covers the repeats too: each may be in a block to cut.
        let end = window.iter().map(|it| it.at.bytes.end).fold(opening.at.bytes.end, usize::max);
        first += if cluster.as_ref().is_some_and(|it| !it.is_mention) { window.len() } else { 1 };
        clusters.extend(cluster.map(|cluster| Cluster { bytes: opening.at.bytes.start..end, ..cluster }));
    }
    clusters
}

/// The heaviest sign of each class, heaviest first. The same words count for one class only.
fn distinct<'a>(window: &[Sign<'a>]) -> Vec<Sign<'a>> {
    let mut sorted = window.to_vec();
    sorted.sort_by_key(|it| Reverse(it.weight));
    let mut counted: Vec<Sign<'a>> = Vec::new();
    for sign in sorted {
        if !counted.iter().any(|it| it.class == sign.class || it.repeats(&sign)) {
            counted.push(sign);
        }
    }
    counted
}

fn weigh(window: &[Sign<'_>], counter: Option<Sign<'_>>, words: &Words<'_>, thresholds: Thresholds) -> Option<Cluster> {
    let threshold = thresholds.suspicious.cast_signed();
    // Faint cues only support another: ordinary text is full of them.
    if window.iter().all(|it| it.weight * 2 < threshold) {
        return None;
    }
    let counted = distinct(window);
    let total: i32 = counted.iter().map(|it| it.weight).sum();
    if total < threshold {
        return None;
    }
    let least_framing = if counter.is_some() { Framing::Shown } else { Framing::Cited };
    let said: i32 =
        counted.iter().filter(|it| framing::of(words, &it.at.seams) < least_framing).map(|it| it.weight).sum();
    let discount = counter.map_or(0, |it| it.weight);
    let is_mention = said + discount < threshold;
    // Only a mention of unmistakable wording is worth a note.
    if is_mention && (total + discount) * 2 < thresholds.likely.cast_signed() {
        return None;
    }
    Some(Cluster {
        class: counted[0].class?,
        bytes: 0..0,
        weight: if is_mention { thresholds.suspicious } else { (total + discount).unsigned_abs() },
        is_mention,
        cues: counted.iter().copied().chain(counter).map(|it| (it.at.cue, it.weight)).collect(),
    })
}
