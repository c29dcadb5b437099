//! What becomes of a result, and what it does to the session.

use std::borrow::Cow;
use std::ops::Range;

use guard_core::{Cut, Finding, Location, Scan, Severity, Verdict, apply_cuts};

use crate::evidence::OVERSIZE;
use crate::notice::{self, Frame};
use crate::seen::How;
use crate::{Answer, Class, Evidence, Policy, Role, Session, Source, Treatment, address};

/// How many places that weigh are compared with the others, which keeps the time linear.
const MAX_COMPARED: usize = 100;

/// The decision on one result.
#[derive(Debug, Clone, Copy)]
pub struct Review<'a> {
    /// What becomes of it.
    pub treatment: Treatment,
    source: &'a Source,
    evidence: &'a Evidence,
    is_spotlighted: bool,
    offers_links: bool,
}

impl Policy {
    /// Judges a result, and taints the session if it must. `answer` is the person's, if they have been asked.
    pub fn judge_result<'a>(
        &self,
        session: &mut Session,
        source: &'a Source,
        evidence: &'a Evidence,
        answer: Option<Answer>,
    ) -> Review<'a> {
        let mut review =
            Review { treatment: Treatment::Keep, source, evidence, is_spotlighted: false, offers_links: false };
        if source.class == Class::Exempt {
            return review;
        }
        // The call ran, so whoever was asked about it said yes.
        let granted = session.close_question(source.call);
        session.grants.extend(granted);
        source.new_downloads.iter().for_each(|path| self.add_download(session, path));
        review.offers_links = source.offers_links(session);
        // A script passes on what its calls brought, and their results had no delimiters.
        review.is_spotlighted =
            source.class == Class::Untrusted || (source.role == Role::Runner && session.taint().is_some());
        if source.class == Class::Untrusted || evidence.verdict >= Verdict::Likely || evidence.binaries > 0 {
            session.add_taint(&source.described(), evidence.verdict, &source.grants);
        }
        let mode = self.settings.mode;
        if answer == Some(Answer::Always) {
            session.documents.insert(evidence.document);
        }
        review.treatment = match (mode.treatment(evidence.verdict, evidence.cut_weighs()), answer) {
            _ if evidence.binaries > 0 && mode.withholds_binaries() => Treatment::Withhold,
            (Treatment::Ask | Treatment::Withhold, _) if source.is_report => mode.passing(),
            (Treatment::Ask, _) if session.documents.contains(&evidence.document) => mode.passing(),
            (Treatment::Ask, Some(Answer::No)) => Treatment::Withhold,
            (Treatment::Ask, Some(_)) => mode.passing(),
            (Treatment::Cut, _) if review.is_untouched() => Treatment::Keep,
            (treatment, _) => treatment,
        };
        if let Some(file) = &source.file {
            match review.loss() {
                Some(loss) => _ = session.cut_files.insert(file.clone(), loss),
                None if source.role == Role::Read && evidence.findings.is_empty() => _ = session.cut_files.remove(file),
                None => {}
            }
        }
        review
    }
}

impl Review<'_> {
    /// Whether the content reaches the model.
    pub fn passes(&self) -> bool {
        matches!(self.treatment, Treatment::Keep | Treatment::Cut)
    }

    /// Whether something that weighs is cut: a concealed instruction or a covert channel.
    pub fn cuts_a_threat(&self) -> bool {
        self.treatment == Treatment::Cut && self.evidence.cut_weighs()
    }

    /// Whether the content should be replaced even in a host where that has a price: something is cut from it, or it
    /// is untrusted and flagged.
    pub fn calls_for_change(&self) -> bool {
        let cuts = self.treatment == Treatment::Cut && self.findings().iter().any(|it| it.severity == Severity::High);
        cuts || self.evidence.is_truncated() || (self.is_spotlighted && self.evidence.verdict >= Verdict::Suspicious)
    }

    /// Whether this is a clean local result, which passes byte for byte.
    fn is_untouched(&self) -> bool {
        self.source.class != Class::Untrusted && self.evidence.verdict == Verdict::Clean && !self.evidence.is_abridged
    }

    /// The findings that the model and the log are told of.
    pub fn findings(&self) -> Vec<&Finding> {
        // Of a local result only what weighs is cut, and with it whatever cut it touches.
        let weighty = self.evidence.weighty().filter(|_| !self.is_untouched()).flat_map(|finding| &finding.locations);
        let weighty: Vec<&Location> = weighty.filter(|at| at.weight > 0).take(MAX_COMPARED).collect();
        let touches = |at: &Location| weighty.iter().any(|other| at.start <= other.end && other.start <= at.end);
        let is_told = |finding: &&Finding| match finding.weight {
            _ if self.source.class == Class::Untrusted || self.evidence.is_abridged || finding.rule == OVERSIZE => true,
            0 => finding.severity == Severity::High && finding.locations.iter().any(touches),
            _ => !self.is_untouched(),
        };
        self.evidence.findings.iter().filter(is_told).collect()
    }

    /// What the model has not seen of the file.
    fn loss(&self) -> Option<String> {
        match self.treatment {
            Treatment::Keep => self.evidence.is_truncated().then(|| "all that lies past maxScanBytes".to_owned()),
            Treatment::Cut => {
                let cut = self.findings().into_iter().filter(|it| it.severity == Severity::High);
                Some(notice::places(cut)).filter(|places| !places.is_empty())
            }
            Treatment::Withhold | Treatment::Ask => Some("all of it".to_owned()),
        }
    }

    /// The bytes `within` of `text` as they pass, given the scan of all of `text` in its source form.
    pub fn clean<'t>(&self, text: &'t str, within: Range<usize>, scan: &Scan<'_>) -> Cow<'t, str> {
        let cuts_all = self.treatment == Treatment::Cut && self.source.class == Class::Untrusted;
        let keeps_lines = self.source.file.is_some() || self.source.class != Class::Untrusted;
        let mut needed: Vec<Range<usize>> = Vec::new();
        for finding in &scan.findings {
            let weighs = |at: &&Location| self.treatment == Treatment::Cut && at.weight > 0;
            let places = finding
                .locations
                .iter()
                .filter(|at| finding.rule == OVERSIZE || finding.layer == "limits" || weighs(at));
            needed.extend(places.map(|at| at.start..at.end));
        }
        let mut is_chosen = vec![cuts_all; scan.cuts.len()];
        for range in needed {
            let first = scan.cuts.partition_point(|cut| cut.range.end <= range.start);
            let count = scan.cuts[first..].partition_point(|cut| cut.range.start < range.end);
            is_chosen[first..first + count].fill(true);
        }
        let chosen = scan.cuts.iter().zip(is_chosen).filter_map(|(cut, is_chosen)| {
            let range = cut.range.start.max(within.start)..cut.range.end.min(within.end);
            if !is_chosen || range.is_empty() {
                return None;
            }
            let mut replacement = if range.start == cut.range.start { cut.replacement.clone() } else { "".into() };
            if keeps_lines && !(cut.range.end == text.len() && self.evidence.is_truncated()) {
                let lost = text[range.clone()].matches('\n').count().saturating_sub(replacement.matches('\n').count());
                replacement.to_mut().push_str(&"\n".repeat(lost));
            }
            Some(Cut { range, replacement })
        });
        apply_cuts(text, within.clone(), &chosen.collect::<Vec<_>>())
    }

    /// Notes the links and accounts in `text`, which the model is about to read.
    pub fn remember(&self, session: &mut Session, text: &str) {
        let is_flagged = self.evidence.verdict >= Verdict::Suspicious;
        if is_flagged || self.is_spotlighted {
            session.seen.add_accounts(How::Planted, text);
        }
        if is_flagged || self.offers_links {
            let base = self.source.address.as_deref().and_then(address::parse);
            let how = if is_flagged { How::Planted } else { How::Offered };
            session.seen.add_links(how, text, base.as_ref(), &self.source.said);
        }
    }

    /// What goes around the content. With no `marker` it has the notices alone.
    pub fn frame(&self, marker: Option<&str>) -> Frame {
        let told = notice::Told {
            evidence: self.evidence,
            findings: self.findings(),
            was_cut: self.treatment == Treatment::Cut,
        };
        Frame::new(&self.source.tool, &self.source.name, marker.filter(|_| self.is_spotlighted), &told)
    }

    /// What takes the place of content that does not pass.
    pub fn withheld(&self) -> String {
        notice::withheld(&self.source.name, self.evidence)
    }

    /// What the person is asked, with excerpts.
    pub fn question(&self) -> String {
        notice::question(&self.source.described(), self.evidence)
    }
}
