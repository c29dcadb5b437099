//! Patterns compiled to numbers: words, terms (sets of word sequences) and the anchors that start a match.
//!
//! The build script includes this module too, so it depends on nothing else in the crate.

mod compiler;
pub mod fold;
mod syntax;
pub mod table;
pub mod variants;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use compiler::compile;
use table::{Edges, Table};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Forward,
    Backward,
}

pub type WordId = u16;
pub type TermId = u32;

/// The id of every word that no pattern has.
pub const UNKNOWN: WordId = 0;
/// The ids that stand for a known word in disguise.
pub const ROT13: WordId = 1;
pub const REVERSED: WordId = 2;
pub const LEET: WordId = 3;
pub const FUSED: WordId = 4;
pub const FIRST_WORD: WordId = 5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Element {
    Term {
        term: TermId,
        optional: bool,
    },
    AnyWord,
    Gap {
        most: u8,
        crosses_sentences: bool,
    },
    Punctuation(String),
    /// Where an order can start: after punctuation, or after a word of this term, such as "please".
    ClauseStart(Option<TermId>),
    LineStart,
    ClauseEnd,
    NotFollowedBy(TermId),
    NotPrecededBy(TermId),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pattern {
    /// The index of its cue, among the rules that have patterns.
    pub cue: u32,
    pub elements: Vec<Element>,
    /// The element whose words are rarest. Matching starts there.
    pub anchor: u32,
    /// The side of the anchor on which a match is likelier to fail at once.
    pub first_side: Direction,
    /// The words that cancel a match when they stand just before it.
    pub negation: Option<TermId>,
}

/// One word sequence of a term, as a range of [`Lexicon::phrase_words`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Phrase {
    pub term: TermId,
    pub words: Range<u32>,
}

/// A phrase that anchors patterns, filed under its word at `offset`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Anchor {
    pub phrase: Phrase,
    pub offset: u32,
}

/// Lists by index, in two allocations.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lists<T> {
    bounds: Vec<u32>,
    items: Vec<T>,
}

impl<T> Lists<T> {
    fn new(lists: Vec<Vec<T>>) -> Self {
        let ends = lists.iter().scan(0, |end, list| {
            *end += list.len() as u32;
            Some(*end)
        });
        Self { bounds: std::iter::once(0).chain(ends).collect(), items: lists.into_iter().flatten().collect() }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[T] {
        &self.items[self.bounds[index] as usize..self.bounds[index + 1] as usize]
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lexicon<'a> {
    #[serde(borrow)]
    pub table: Table<'a>,
    /// Which words a term can start or end with. Nearly every attempt at a match ends here.
    #[serde(borrow)]
    pub edges: Edges<'a>,
    pub patterns: Vec<Pattern>,
    pub phrase_words: Vec<WordId>,
    /// By word: the phrases that start with it, and those that end with it, sorted by term and then longest first.
    pub starting: Lists<Phrase>,
    pub ending: Lists<Phrase>,
    /// By word: the anchors filed under it.
    pub anchors: Lists<Anchor>,
    /// By term: the patterns that it anchors.
    pub anchored: Lists<u32>,
    /// By word: whether it is a function word, after which a line break ends no clause.
    pub is_common: Vec<bool>,
    /// By word: whether it is an anchor or a disguise, and so needs a closer look.
    pub is_notable: Vec<bool>,
}

impl Lexicon<'_> {
    #[inline]
    pub fn words(&self, phrase: &Phrase) -> &[WordId] {
        &self.phrase_words[phrase.words.start as usize..phrase.words.end as usize]
    }
}
