//! What a reader makes of a file that has no source form to keep, such as a PDF or a mail.

use std::ops::Range;

use crate::{Exposure, Format, Input, Unread};

/// A stretch of a document's text with one exposure.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    /// Its bytes in [`Document::text`].
    pub range: Range<usize>,
    /// How a person meets it.
    pub exposure: Exposure,
    /// The rule that is reported if it is cut.
    pub rule: Option<&'static str>,
    /// Its syntax, as for the HTML part of a mail.
    pub format: Format,
    /// The white space since the last piece that is read along with it.
    pub gap: &'static str,
    /// What it comes out with in front, such as `[Comment] `. With `None` it is only scanned.
    pub label: Option<&'static str>,
}

/// All the text of a document, hidden or not. The locations of its findings refer to this text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Document {
    /// The text of every piece, in order, with white space between.
    pub text: String,
    /// The pieces, in order. The cleaned content is these, cleaned and joined.
    pub pieces: Vec<Piece>,
    /// What the reader could not read.
    pub unread: Vec<Unread>,
}

impl Document {
    /// The document, ready to scan.
    pub fn input(&self) -> Input<'_> {
        Input { document: Some(self), ..Input::new(&self.text) }
    }
}
