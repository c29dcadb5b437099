//! Checks rules against the examples that their packs give.

use guard_rules::PackRule;

use crate::{Content, Error, Origin, Scanner, Unreadable};

/// An example on which a rule does the opposite of what its pack says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Failure<'a> {
    /// The example.
    pub example: &'a str,
    /// Whether the rule should have matched it.
    pub should_match: bool,
}

impl Scanner {
    /// The examples of `rule` that fail.
    pub fn test_rule<'a>(&self, rule: &'a PackRule) -> Result<Vec<Failure<'a>>, Error> {
        let examples = rule.matches.iter().map(|it| (it, true)).chain(rule.ignores.iter().map(|it| (it, false)));
        let mut failures = Vec::new();
        for (example, should_match) in examples {
            if self.matches(rule, example)? != should_match {
                failures.push(Failure { example, should_match });
            }
        }
        Ok(failures)
    }

    fn matches(&self, rule: &PackRule, example: &str) -> Result<bool, Error> {
        #[cfg(feature = "surface")]
        if let Some(matches) = self.surface.matches(rule, example) {
            return Ok(matches);
        }
        #[cfg(feature = "phrases")]
        if !rule.patterns.is_empty() {
            return Ok(self.cues_in(example).iter().any(|(cue, _)| *cue == rule.id));
        }
        let usual_name = if rule.selector.is_some() { "page.html" } else { "note.txt" };
        let name = rule.example_name.as_deref().unwrap_or(usual_name);
        let content = match Content::read(example.as_bytes(), Origin::named(name)) {
            Err(Unreadable::Binary(_)) => Content::Text(example.into()),
            other => other?,
        };
        let input = content.input().named(name);
        #[cfg(feature = "surface")]
        let input = crate::surface::recognise(&input, false).map_or(input, |surface| input.with_surface(surface));
        let scan = self.scan(&input)?;
        Ok(scan.findings.iter().any(|finding| finding.rule == rule.id))
    }
}
