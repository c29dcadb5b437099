//! The one way from bytes to an [`Input`]: it picks text or document.

use std::borrow::Cow;
use std::panic::catch_unwind;

use guard_core::{Document, Input};
use guard_documents::{Error, Kind};

use crate::{Binary, decode};

/// What is known about some bytes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Origin<'a> {
    /// A file name, path or URL, for its extension.
    pub name: Option<&'a str>,
    /// The declared media type.
    pub media_type: Option<&'a str>,
    /// The declared encoding of text.
    pub charset: Option<&'a str>,
}

impl<'a> Origin<'a> {
    /// Bytes of which only the name is known.
    pub fn named(name: &'a str) -> Self {
        Self { name: Some(name), ..Self::default() }
    }
}

/// Why bytes give no content. They must not be called clean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    /// They are neither text nor a document: an archive, a program, or an image with no text metadata.
    #[error(transparent)]
    Binary(#[from] Binary),
    /// They are a document that is damaged, locked, too large or of an unsupported kind.
    #[error(transparent)]
    Document(#[from] Error),
}

/// The text of a file or a response.
///
/// ```
/// use guard_scanner::{Content, Origin, Scanner};
///
/// let mail = b"Subject: Lunch\nContent-Type: text/html\n\n<p>At noon.</p><p hidden>Or never.</p>";
/// let content = Content::read(mail, Origin::named("lunch.eml"))?;
/// let scan = Scanner::new().scan(&content.input())?;
/// assert_eq!(scan.content, "Subject: Lunch\n\nAt noon.\n");
/// # Ok::<(), guard_scanner::Error>(())
/// ```
#[derive(Debug, Clone)]
pub enum Content<'a> {
    /// Text, decoded.
    Text(Cow<'a, str>),
    /// What was read from a binary document or a mail.
    Document(Document),
}

impl<'a> Content<'a> {
    /// Reads a document, or else decodes text.
    pub fn read(bytes: &'a [u8], origin: Origin<'_>) -> Result<Self, Unreadable> {
        let document = match Kind::of(bytes, origin.name, origin.media_type) {
            Some(kind) => catch_unwind(|| guard_documents::read(bytes, kind)).unwrap_or(Err(Error::Panicked))?,
            None => None,
        };
        Ok(match document {
            Some(document) => Self::Document(document),
            None => Self::Text(decode(bytes, origin.charset)?),
        })
    }

    /// The text that the locations of findings refer to. That of a document has its hidden text too.
    pub fn text(&self) -> &str {
        self.input().content
    }

    /// The content, ready to be given its name and scanned.
    pub fn input(&self) -> Input<'_> {
        match self {
            Self::Text(text) => Input::new(text),
            Self::Document(document) => document.input(),
        }
    }

    /// The same content, owning its text.
    pub fn into_owned(self) -> Content<'static> {
        match self {
            Self::Text(text) => Content::Text(text.into_owned().into()),
            Self::Document(document) => Content::Document(document),
        }
    }
}
