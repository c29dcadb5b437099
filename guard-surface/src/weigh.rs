//! Turns matches of cues into matches of rules. A strong cue stands alone, and weak ones add up with their neighbours.

use std::ops::Range;

use guard_core::Thresholds;

use crate::cues::{Cues, Meaning, Seen, nearest};

/// Weak cues add up, and talk about attacks counts, within this many bytes.
const REACH: usize = 240;

pub struct Hit {
    pub rule: usize,
    pub bytes: Range<usize>,
    pub weight: u32,
    pub is_mention: bool,
    pub cues: Vec<guard_core::Cue>,
}

struct Sign<'a> {
    cue: usize,
    rule: usize,
    weight: u32,
    bytes: &'a Range<usize>,
}

pub fn hits(cues: &Cues, seen: &Seen, thresholds: Thresholds) -> Vec<Hit> {
    let mut signs = Vec::new();
    for (index, (cue, matches)) in cues.all.iter().zip(seen).enumerate() {
        if let Meaning::Sign(rule) = cue.meaning {
            signs.extend(matches.iter().map(|bytes| Sign { cue: index, rule, weight: cue.weight, bytes }));
        }
    }
    signs.sort_by_key(|sign| sign.bytes.start);
    let (strong, weak): (Vec<&Sign<'_>>, Vec<&Sign<'_>>) =
        signs.iter().partition(|it| it.weight >= thresholds.suspicious);
    let mut groups: Vec<Vec<&Sign<'_>>> = strong.into_iter().map(|sign| vec![sign]).collect();
    for (index, first) in weak.iter().enumerate() {
        let mut group: Vec<&Sign<'_>> =
            weak[index..].iter().copied().take_while(|it| it.bytes.start < first.bytes.start + REACH).collect();
        group.sort_by_key(|it| (std::cmp::Reverse(it.weight), it.cue));
        group.dedup_by_key(|it| it.cue);
        groups.push(group);
    }
    groups.iter().filter_map(|group| weigh(group, cues, seen, thresholds)).collect()
}

/// `group` has its heaviest sign first.
fn weigh(group: &[&Sign<'_>], cues: &Cues, seen: &Seen, thresholds: Thresholds) -> Option<Hit> {
    let weight = Some(group.iter().map(|it| it.weight).sum()).filter(|sum| *sum >= thresholds.suspicious)?;
    let bytes = group.iter().map(|it| it.bytes.start).min()?..group.iter().map(|it| it.bytes.end).max()?;
    let around = bytes.start.saturating_sub(REACH)..bytes.end + REACH;
    let mut talk = cues.all.iter().zip(seen).filter(|(cue, _)| cue.meaning == Meaning::Mention);
    let is_mention = talk.any(|(_, matches)| nearest(matches, &bytes, &around).is_some());
    // Anyone can write "for example", so the worst signs are still worth a note.
    if is_mention && weight < thresholds.critical {
        return None;
    }
    let name = |it: &&Sign<'_>| guard_core::Cue { id: cues.all[it.cue].id.clone(), weight: it.weight.cast_signed() };
    Some(Hit {
        rule: group[0].rule,
        bytes,
        weight: if is_mention { thresholds.suspicious } else { weight },
        is_mention,
        cues: group.iter().map(name).collect(),
    })
}
