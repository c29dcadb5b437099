//! Findings that no single passage shows, added to a finished scan.

use std::ops::Range;

use crate::finding::{self, Hit};
use crate::{Exposure, Pipeline, Scan, Score};

/// A match that was found by comparing an input with others.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Amendment {
    /// The id of a rule that some layer declares.
    pub rule: &'static str,
    /// The bytes of the source.
    pub range: Range<usize>,
    /// What it weighs.
    pub weight: u32,
}

impl Pipeline {
    /// Puts `amendments` in place of the findings of their rules in the scan of `source`, and scores it anew.
    pub fn amend(&self, scan: &mut Scan<'_>, source: &str, amendments: &[Amendment]) {
        let hit = |it: &Amendment| {
            let rule = self.rules.iter().position(|entry| entry.enabled && entry.rule.id == it.rule)?;
            source.get(it.range.clone())?;
            Some(Hit { weight: it.weight, ..self.hit(rule, it.range.clone(), Exposure::Visible, false) })
        };
        let added = finding::gather(self, source, amendments.iter().filter_map(hit).collect());
        if !added.is_empty() {
            scan.findings.retain(|old| added.iter().all(|new| new.rule != old.rule));
            scan.findings.extend(added);
            scan.findings.sort_by_key(|finding| std::cmp::Reverse(finding.weight));
            scan.score = Score::of(&scan.findings, self.thresholds);
            scan.verdict = self.thresholds.verdict(scan.score.total);
        }
    }
}
