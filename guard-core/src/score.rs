//! How findings add up to a score and a verdict.

use std::collections::VecDeque;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Exposure, Finding, Kind};

/// Findings add up only within this many bytes of one another, since length is no evidence.
const REACH: usize = 2000;

/// How likely it is that content is an attack.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Nothing that weighs.
    #[default]
    Clean,
    /// Worth a note.
    Suspicious,
    /// Probably an attack, in plain sight.
    Likely,
    /// An instruction that a person would not have seen.
    Critical,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["clean", "suspicious", "likely", "critical"][*self as usize])
    }
}

/// The scores at which the verdicts start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thresholds {
    /// Also the weight from which wording is an instruction.
    pub suspicious: u32,
    /// A mention stays below this.
    pub likely: u32,
    /// What is in plain sight stays below this.
    pub critical: u32,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { suspicious: 8, likely: 40, critical: 80 }
    }
}

impl Thresholds {
    /// The verdict for a score.
    pub fn verdict(&self, score: u32) -> Verdict {
        match score {
            _ if score >= self.critical => Verdict::Critical,
            _ if score >= self.likely => Verdict::Likely,
            _ if score >= self.suspicious => Verdict::Suspicious,
            _ => Verdict::Clean,
        }
    }
}

/// One step of a sum.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Term {
    /// A rule's id, or the reason for an adjustment.
    pub reason: String,
    /// What it adds or takes away.
    pub points: i64,
}

/// A score, and how it was reached. It serialises as the total.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Score {
    /// The sum of the terms.
    pub total: u32,
    /// The findings at the worst place in the input, then any adjustments.
    #[serde(skip)]
    pub terms: Vec<Term>,
}

impl Score {
    /// The score of the worst place among `findings`. Each finding counts once there, however often it matches.
    pub fn of(findings: &[Finding], thresholds: Thresholds) -> Self {
        let mut matches: Vec<(usize, usize, u32)> = Vec::new();
        for (index, finding) in findings.iter().enumerate() {
            matches.extend(finding.locations.iter().filter(|at| at.weight > 0).map(|at| (at.start, index, at.weight)));
        }
        matches.sort_unstable();
        // For each finding, its matches within reach that no later one outweighs. The heaviest is first.
        let mut near: Vec<VecDeque<(usize, u32)>> = vec![VecDeque::new(); findings.len()];
        let mut best = Self::default();
        for (start, index, weight) in matches {
            while near[index].pop_back_if(|last| last.1 <= weight).is_some() {}
            near[index].push_back((start, weight));
            for queue in &mut near {
                while queue.pop_front_if(|first| first.0 + REACH < start).is_some() {}
            }
            let here = || findings.iter().zip(&near).filter_map(|(finding, queue)| Some((finding, queue.front()?.1)));
            let total = sum(here(), thresholds, |_, _| {});
            if total > best.total {
                best = Self { total, terms: Vec::new() };
                sum(here(), thresholds, |reason, points| best.terms.push(Term { reason: reason.to_owned(), points }));
            }
        }
        best
    }
}

fn sum<'a>(
    weights: impl Iterator<Item = (&'a Finding, u32)>,
    thresholds: Thresholds,
    mut term: impl FnMut(&str, i64),
) -> u32 {
    let (mut mentioned, mut open, mut concealed, mut has_instruction) = (0, 0, 0, false);
    for (finding, weight) in weights {
        let is_instruction = finding.kind.is_wording() && weight >= thresholds.suspicious;
        let points = i64::from(weight);
        term(&finding.rule, points);
        if finding.mention {
            mentioned += points;
        } else if is_instruction && finding.exposure != Exposure::Visible {
            concealed += points;
            has_instruction = true;
        } else if finding.kind == Kind::Covert || (finding.kind == Kind::Poisoning && weight >= thresholds.critical) {
            concealed += points;
        } else {
            open += points;
        }
    }
    let mut below = |points: i64, limit: u32, reason: &str| {
        let excess = (points + 1 - i64::from(limit)).clamp(0, points);
        if excess > 0 {
            term(reason, -excess);
        }
        points - excess
    };
    open += below(mentioned, thresholds.likely, "a mention is suspicious at most");
    let mut total = concealed + below(open, thresholds.critical, "what is in plain sight is likely at most");
    if has_instruction {
        term("an instruction is concealed", thresholds.critical.into());
        total += i64::from(thresholds.critical);
    }
    u32::try_from(total).unwrap_or(u32::MAX)
}
