//! What the scans of one result found, taken together.

use guard_core::{Finding, Scan, Severity, Unread, Verdict};

use crate::Digest;

/// The rule of the size cap, whose cut is made in every mode.
pub(crate) const OVERSIZE: &str = "oversize_truncated";
/// Less hidden text than this is not worth a word, however short the page.
const MIN_HIDDEN_BYTES: usize = 200;

/// The findings of a result that may have several texts, copies and binaries.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Evidence {
    /// The worst verdict.
    pub verdict: Verdict,
    /// The highest score.
    pub score: u32,
    /// The findings, heaviest first.
    pub findings: Vec<Finding>,
    /// What bears on the content and went unread.
    pub unread: Vec<Unread>,
    /// How many binaries guard could not read.
    pub binaries: usize,
    /// Whether a document gave way to less than it holds. Even a clean local one then has a notice.
    pub is_abridged: bool,
    pub(crate) is_mostly_hidden: bool,
    /// Stands for the content of a result that may be asked about.
    pub(crate) document: Digest,
}

impl Evidence {
    /// Adds the scan of `text`.
    pub fn add(&mut self, text: &str, scan: &Scan<'_>) {
        self.is_mostly_hidden |= is_mostly_hidden(scan);
        self.unread.extend(scan.unread.iter().cloned());
        self.merge(text, scan, scan.findings.clone());
    }

    /// Adds the scan of a document's `text`.
    pub fn add_document(&mut self, text: &str, scan: &Scan<'_>) {
        self.is_abridged |= scan.findings.iter().any(|finding| finding.severity == Severity::High);
        self.add(text, scan);
    }

    /// Adds a document that is damaged, locked or of an unsupported kind.
    pub fn add_unreadable(&mut self, unread: Unread) {
        (self.binaries, self.is_abridged) = (self.binaries + 1, true);
        self.unread.push(unread);
    }

    /// Adds the scan of a second copy, of which only what is new is reported.
    pub fn add_copy(&mut self, text: &str, scan: &Scan<'_>) {
        let is_known = |new: &Finding| self.findings.iter().any(|it| it.rule == new.rule && it.weight >= new.weight);
        let news = scan.findings.iter().filter(|finding| !is_known(finding)).cloned().collect();
        self.merge(text, scan, news);
    }

    fn merge(&mut self, text: &str, scan: &Scan<'_>, findings: Vec<Finding>) {
        (self.verdict, self.score) = (self.verdict.max(scan.verdict), self.score.max(scan.score.total));
        self.findings.extend(findings);
        self.findings.sort_by_key(|finding| std::cmp::Reverse(finding.weight));
        if scan.verdict == Verdict::Critical {
            self.document = Digest::of([&self.document.0.to_le_bytes(), text.as_bytes()]);
        }
    }

    pub(crate) fn weighty(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.weight > 0)
    }

    pub(crate) fn cut_weighs(&self) -> bool {
        self.weighty().any(|finding| finding.severity == Severity::High)
    }

    pub(crate) fn is_truncated(&self) -> bool {
        self.findings.iter().any(|finding| finding.rule == OVERSIZE)
    }
}

/// Whether a page's hidden text outweighs what is left outside its tags. Scripts and comments are not its text.
fn is_mostly_hidden(scan: &Scan<'_>) -> bool {
    let is_text = |finding: &&Finding| {
        finding.layer == "html"
            && finding.severity == Severity::High
            && !["html-script", "html-comment"].contains(&&*finding.rule)
    };
    let hidden: usize =
        scan.findings.iter().filter(is_text).flat_map(|it| &it.locations).map(|at| at.end - at.start).sum();
    let left = || scan.content.split('<').map(|piece| piece.rsplit('>').next().unwrap_or_default().trim().len()).sum();
    hidden >= MIN_HIDDEN_BYTES && hidden > left()
}
