//! What guard has fetched or read by itself, and so knows more of than any host could say.

use guard_fetch::Page;
use guard_scanner::sheets::Loaded;
use guard_scanner::{Content, Document, Form, Scan, Scanner};

use crate::Error;

#[derive(Debug)]
pub(crate) enum Material {
    Page(Page),
    File { name: String, content: Content<'static>, sheets: Loaded },
}

impl Material {
    pub(super) fn document(&self) -> Option<&Document> {
        let (Self::Page(Page { content, .. }) | Self::File { content, .. }) = self;
        content.input().document
    }

    /// Its source, and its scan in the form of Markdown.
    pub(super) fn scan(&self, scanner: &Scanner, size_cap: usize) -> Result<(String, Scan<'static>), Error> {
        let (input, sheets) = match self {
            Self::Page(page) => (page.input(), &page.sheets),
            Self::File { name, content, sheets } => (content.input().named(name).with_sheets(&sheets.sheets), sheets),
        };
        let input = input.with_form(Form::Markdown).with_size_cap(size_cap);
        let mut scan = scanner.scan(&input)?.into_owned();
        sheets.explain(&mut scan);
        Ok((input.content.to_owned(), scan))
    }
}
