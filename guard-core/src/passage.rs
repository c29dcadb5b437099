//! The unit of text that a layer inspects.

use std::ops::Range;

use serde::Serialize;

use crate::{Form, Format, Input};

/// How a person meets a piece of text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Exposure {
    /// A person reads it. It is kept, and flagged if it carries an instruction.
    Visible,
    /// Out of the reading flow, but honest or one click away. It is kept unless it carries an instruction.
    Aside,
    /// A person cannot read it. It is cut, whatever it says.
    Hidden,
}

/// Some text as the earlier layers left it. Every range that a layer reports is a byte range of [`Passage::text`].
#[derive(Debug, Clone, Copy)]
pub struct Passage<'a> {
    pub(crate) text: &'a str,
    pub(crate) format: Format,
    pub(crate) exposure: Exposure,
    pub(crate) input: &'a Input<'a>,
    /// Where each unrelated part after the first starts.
    pub(crate) breaks: &'a [usize],
    pub(crate) depth: usize,
    pub(crate) form: Form,
    pub(crate) guessed: bool,
    pub(crate) in_browser: bool,
    /// Whether cuts here reach the source. They do not in decoded text, or in text that is cut whole.
    pub(crate) editable: bool,
}

impl<'a> Passage<'a> {
    /// The text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The syntax of the text.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The exposure: the most concealed of this passage's own and its ancestors'.
    pub fn exposure(&self) -> Exposure {
        self.exposure
    }

    /// The input that this passage is a piece of.
    pub fn input(&self) -> &'a Input<'a> {
        self.input
    }

    /// Whether this is the whole input, and not something that a layer uncovered.
    pub fn is_root(&self) -> bool {
        self.depth == 0
    }

    /// Whether the format is only a guess. The text may then be source code, so what markup hides is an aside.
    pub fn is_guessed(&self) -> bool {
        self.guessed
    }

    /// Whether a browser shows this text, so that terminal controls neither erase nor conceal any of it.
    pub fn is_in_browser(&self) -> bool {
        self.in_browser
    }

    /// The form in which a format layer should render this passage.
    pub fn form(&self) -> Form {
        self.form
    }

    /// The part that holds the byte at `offset`.
    ///
    /// Short, unrelated texts such as attribute values share one passage, with a blank line between them. Nothing
    /// should match across parts. Most passages are one part.
    pub fn part_at(&self, offset: usize) -> Range<usize> {
        let next = self.breaks.partition_point(|&start| start <= offset);
        let start = next.checked_sub(1).map_or(0, |index| self.breaks[index]);
        start..self.breaks.get(next).map_or(self.text.len(), |&start| start)
    }
}
