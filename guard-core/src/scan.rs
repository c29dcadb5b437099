//! The result of a scan.

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use crate::{Cut, Finding, Score, Severity, Verdict, spell};

/// Something that bears on the content and could not be read, such as a linked style sheet.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unread {
    /// Its name or address, safe to print.
    pub what: String,
    /// Why it was not read.
    pub why: String,
}

impl Unread {
    /// Notes that `what`, which may come from the content, was not read.
    pub fn new(what: &str, why: &str) -> Self {
        Self { what: spell::excerpt(what, 200), why: why.to_owned() }
    }
}

/// What was found in one input, and the cleaned content.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Scan<'a> {
    /// The verdict for the score.
    pub verdict: Verdict,
    /// The score, and how it was reached.
    pub score: Score,
    /// The findings, heaviest first.
    pub findings: Vec<Finding>,
    /// What went unread.
    pub unread: Vec<Unread>,
    /// The cleaned content, in the form that the input asked for. It borrows the input if nothing changed.
    pub content: Cow<'a, str>,
    /// The cuts that turn the input into its cleaned source form, sorted and disjoint.
    #[serde(skip)]
    pub cuts: Vec<Cut>,
}

/// A few lines for logs and tests: the verdict, each finding, and the content with its invisible characters spelled.
impl fmt::Display for Scan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} (score {})", self.verdict, self.score.total)?;
        for finding in &self.findings {
            let fate = if finding.severity == Severity::High { "cut" } else { "kept" };
            writeln!(f, "{fate} {} x{}: {}", finding.rule, finding.count, finding.sample)?;
        }
        for unread in &self.unread {
            writeln!(f, "unread {}: {}", unread.what, unread.why)?;
        }
        self.content.split('\n').try_for_each(|line| writeln!(f, "| {}", spell::out(line)))
    }
}

impl Scan<'_> {
    /// The same scan, owning its content.
    pub fn into_owned(self) -> Scan<'static> {
        Scan { content: Cow::Owned(self.content.into_owned()), ..self }
    }
}
