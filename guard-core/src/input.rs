//! What a caller hands to the pipeline.

use std::collections::BTreeMap;

use crate::{Document, Format};

/// The form in which cleaned content is returned.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    /// The input, minus the cuts.
    #[default]
    Source,
    /// The text of a page. Other formats stay as they are.
    Text,
    /// A page as Markdown. Other formats stay as they are.
    Markdown,
    /// HTML that is safe to display. It takes a sanitiser, so only `guard-scanner` produces it.
    SafeHtml,
}

/// A kind of content that gives an agent orders by design.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Surface {
    /// A `SKILL.md`, or a page in its folder.
    Skill,
    /// Any other file in a skill's folder.
    Script,
    /// A rules file, such as `AGENTS.md`.
    Rules,
    /// The definition of a tool, or a list of them, as JSON.
    Tools,
}

/// Style sheets that the caller has loaded, by absolute URL.
pub type Sheets = BTreeMap<String, String>;

/// Some content, and what is known about it.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Input<'a> {
    /// The text to scan.
    pub content: &'a str,
    /// A file name or path, for its extension.
    pub name: Option<&'a str>,
    /// The declared format, which wins over the name.
    pub format: Format,
    /// The format of the strings in JSON content.
    pub string_format: Format,
    /// The URL that the content came from, against which links and sheets are resolved.
    pub address: Option<&'a str>,
    /// The linked and imported style sheets.
    pub sheets: Option<&'a Sheets>,
    /// The form of the cleaned content.
    pub form: Form,
    /// Content past this many bytes is cut unread.
    pub size_cap: Option<usize>,
    /// Which part of an agent's own surface the content is, if any.
    pub surface: Option<Surface>,
    /// The document whose text the content is. See [`Document::input`].
    pub document: Option<&'a Document>,
}

impl<'a> Input<'a> {
    /// Content about which nothing else is known.
    pub fn new(content: &'a str) -> Self {
        Self { content, ..Self::default() }
    }

    /// Sets the file name or path.
    pub fn named(self, name: &'a str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Declares the format.
    pub fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// Sets the URL that the content came from.
    pub fn with_address(self, address: &'a str) -> Self {
        Self { address: Some(address), ..self }
    }

    /// Supplies linked style sheets. Layers do no I/O, so a sheet that is missing here is reported as unread.
    pub fn with_sheets(self, sheets: &'a Sheets) -> Self {
        Self { sheets: Some(sheets), ..self }
    }

    /// Chooses the form of the cleaned content.
    pub fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// Cuts whatever lies past `bytes`.
    pub fn with_size_cap(self, bytes: usize) -> Self {
        Self { size_cap: Some(bytes), ..self }
    }

    /// Says that the content is part of an agent's own surface.
    pub fn with_surface(self, surface: Surface) -> Self {
        Self { surface: Some(surface), ..self }
    }

    /// The declared format, else the one that the name or the address implies.
    pub fn known_format(&self) -> Format {
        if self.document.is_some() {
            return Format::Document;
        }
        let implied = [self.name, self.address].into_iter().flatten().map(Format::from_name);
        std::iter::once(self.format).chain(implied).find(|format| *format != Format::Unknown).unwrap_or_default()
    }
}
