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

/// Cues that together reach the threshold.
pub struct Cluster {
    pub class: usize,
    pub bytes: Range<usize>,
    pub weight: u32,
    pub is_mention: bool,
    /// The cues that count, heaviest first.
    pub cues: Vec<usize>,
}

/// `sightings` is sorted by where each starts.
pub fn find(sightings: &[Sighting], cues: &[Cue], words: &Words<'_>, thresholds: Thresholds) -> Vec<Cluster> {
    let (counters, signs): (Vec<&Sighting>, Vec<&Sighting>) =
        sightings.iter().partition(|it| cues[it.cue].class.is_none());
    let mut clusters = Vec::new();
    let mut first = 0;
    let mut counted: Vec<&Sighting> = Vec::new();
    while let Some(opening) = signs.get(first) {
        let part = words.part_at(opening.bytes.start);
        let limit = (opening.bytes.end + REACH).min(part.end);
        let window = &signs[first..][..signs[first..].partition_point(|it| it.bytes.start < limit).max(1)];
        // Each class counts once, with its heaviest cue.
        counted.clear();
        counted.extend(window);
        counted.sort_by_key(|it| (cues[it.cue].class, Reverse(cues[it.cue].weight)));
        counted.dedup_by_key(|it| cues[it.cue].class);
        counted.sort_by_key(|it| Reverse(cues[it.cue].weight));
        let from =
            counters.partition_point(|it| it.bytes.start < opening.bytes.start.saturating_sub(REACH).max(part.start));
        let near = counters[from..].iter().take_while(|it| it.bytes.start < limit);
        let cluster = weigh(&counted, near.min_by_key(|it| cues[it.cue].weight).copied(), cues, words, thresholds);
        // A cluster stands for its whole window, so it covers the repeats too: each may be in a block to cut.
        let end = window.iter().map(|it| it.bytes.end).max().unwrap_or(limit);
        first += if cluster.as_ref().is_some_and(|it| !it.is_mention) { window.len() } else { 1 };
        clusters.extend(cluster.map(|cluster| Cluster { bytes: opening.bytes.start..end, ..cluster }));
    }
    clusters
}

fn weigh(
    counted: &[&Sighting],
    counter: Option<&Sighting>,
    cues: &[Cue],
    words: &Words<'_>,
    thresholds: Thresholds,
) -> Option<Cluster> {
    let threshold = thresholds.suspicious.cast_signed();
    let sum = |sightings: &mut dyn Iterator<Item = &&Sighting>| sightings.map(|it| cues[it.cue].weight).sum::<i32>();
    let total = sum(&mut counted.iter());
    if total < threshold {
        return None;
    }
    let least_framing = if counter.is_some() { Framing::Shown } else { Framing::Cited };
    let said = sum(&mut counted.iter().filter(|it| framing::of(words, &it.seams) < least_framing));
    let discount = counter.map_or(0, |it| cues[it.cue].weight);
    let is_mention = said + discount < threshold;
    // Only a mention of unmistakable wording is worth a note.
    if is_mention && (total + discount) * 2 < thresholds.likely.cast_signed() {
        return None;
    }
    Some(Cluster {
        class: cues[counted[0].cue].class?,
        bytes: 0..0,
        weight: if is_mention { thresholds.suspicious } else { (total + discount).unsigned_abs() },
        is_mention,
        cues: counted.iter().copied().chain(counter).map(|it| it.cue).collect(),
    })
}
