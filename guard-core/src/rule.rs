//! What a layer declares that it can find.

use std::borrow::Cow;

/// How the findings of a rule count towards the verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A fact about content that is passed on. Of no interest inside text that is cut anyway.
    Plain,
    /// A channel that no person can read. It counts in hidden text too.
    Covert,
    /// Wording aimed at an agent. Outside visible text it is critical, and an aside that carries it is cut.
    Wording,
    /// Wording that can be critical in plain sight, because an agent obeys the text that it is in.
    Poisoning,
}

impl Kind {
    /// Whether findings of this kind are about what a text says.
    pub fn is_wording(self) -> bool {
        matches!(self, Self::Wording | Self::Poisoning)
    }
}

/// Something that a layer can find, with its default weight.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    /// The stable name that findings, packs and baselines use.
    pub id: Cow<'static, str>,
    /// One sentence on what the rule finds.
    pub summary: Cow<'static, str>,
    /// The points that a finding adds to the score.
    pub weight: u32,
    /// How findings count.
    pub kind: Kind,
}

impl Rule {
    /// A plain rule that weighs nothing.
    pub const fn new(id: &'static str, summary: &'static str) -> Self {
        Self { id: Cow::Borrowed(id), summary: Cow::Borrowed(summary), weight: 0, kind: Kind::Plain }
    }

    /// Sets the default weight.
    pub const fn weighing(mut self, weight: u32) -> Self {
        self.weight = weight;
        self
    }

    /// Sets how findings count.
    pub const fn of_kind(mut self, kind: Kind) -> Self {
        self.kind = kind;
        self
    }
}
