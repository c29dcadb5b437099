//! Documents and images in a result. The model gets their visible text, or the file itself if it hides nothing.

use std::collections::BTreeSet;

use data_encoding::BASE64;
use guard_fetch::Fetcher;
use guard_policy::{Review, Role, Treatment};
use guard_scanner::{Content, Document, DocumentError, DocumentKind, Input, Origin, Severity, Unread, Unreadable};
use serde_json::{Value, json};

use super::scanning::{Piece, Scanned, Scanning};
use super::shape::{self, Part};
use crate::{Error, disk};

const MAX_FILE_BYTES: usize = 64 << 20;
/// The kind of a file shows within this many bytes.
const HEAD_BYTES: usize = 1024;
/// As much as the hosts' own read tools show at once.
const PAGE_BYTES: usize = 50 << 10;
/// What hosts say in place of a file that they have opened and cannot show.
const REFUSALS: [&str; 4] = ["binary", "exceeds", "beyond end of file", "out of range"];
const IMAGE_LEFT_OUT: &str = "[The image was left out, since its metadata carries an instruction.]";

/// Text that takes the place of a part.
pub(super) struct StandIn {
    text: String,
    /// What a mode that keeps passes instead.
    kept: Scanned,
}

impl StandIn {
    pub fn clean(self, review: &Review<'_>) -> Part {
        let kept = self.kept.clean(review);
        match &kept {
            _ if review.treatment == Treatment::Keep => kept,
            // A resource that has an address stays one.
            Part::Binary(block) if let Some(uri) = block["resource"]["uri"].as_str().filter(|uri| !uri.is_empty()) => {
                Part::Json(
                    json!({ "type": "resource", "resource": { "uri": uri, "mimeType": "text/plain", "text": self.text } }),
                )
            }
            _ => Part::Text(self.text),
        }
    }
}

type Reading = Result<Document, DocumentError>;

/// The document in `bytes`, or why it cannot be read. `None` for text and for other binaries.
fn read(bytes: &[u8], origin: Origin<'_>) -> Option<Reading> {
    match Content::read(bytes, origin) {
        Ok(Content::Document(document)) => Some(Ok(document)),
        Err(Unreadable::Document(error)) => Some(Err(error)),
        Ok(Content::Text(_)) | Err(Unreadable::Binary(_)) => None,
    }
}

/// The lines of `text` that a read with these arguments asks for.
fn page(text: &str, input: &Value) -> String {
    let number = |key: &str| input[key].as_u64().filter(|it| *it > 0).map(|it| it as usize);
    let (first, mut page) = (number("offset").unwrap_or(1), String::new());
    for (count, line) in text.split_inclusive('\n').skip(first - 1).enumerate() {
        if Some(count) == number("limit") || (count > 0 && page.len() + line.len() > PAGE_BYTES) {
            return format!("{page}\n[The document's text goes on. Use offset={} to continue.]", first + count);
        }
        page += line;
    }
    page
}

impl Scanning<'_> {
    fn scan_document(&self, document: &Document) -> Result<Piece, Error> {
        let scan = self.guard.scanner.scan(&document.input().with_size_cap(self.budget))?.into_owned();
        Ok(Piece::whole(document.text.clone(), scan, true))
    }

    /// Text that is guard's own, or has been cleaned.
    fn as_it_is(&self, text: String) -> Result<Scanned, Error> {
        Ok(Scanned::Text(vec![Piece::whole(text, self.guard.scanner.scan(&Input::new(""))?, false)]))
    }

    fn unreadable(&mut self, error: DocumentError) -> String {
        self.evidence.add_unreadable(Unread::new(&self.source.name, &error.to_string()));
        format!("[Not read: {error}]")
    }

    /// Counts a document whose text the model gets, and gives that text. `shape` picks what is shown of it.
    pub(super) fn converted(&mut self, document: &Document, shape: impl Fn(&str) -> String) -> Result<Scanned, Error> {
        let piece = self.scan_document(document)?;
        self.count_document(&piece);
        let text = with_unread(shape(&piece.scan.content), &piece.scan.unread);
        // With nothing cut, all of the text would only add the metadata.
        let all = &piece.text[..piece.text.floor_char_boundary(self.guard.policy.settings().max_scan_bytes)];
        let kept = self.as_it_is(if piece.has_cuts() { shape(all) } else { text.clone() })?;
        Ok(Scanned::StandIn(StandIn { text, kept }.into()))
    }

    fn count_document(&mut self, piece: &Piece) {
        self.budget = self.budget.saturating_sub(piece.text.len());
        self.evidence.add_document(&piece.text, &piece.scan);
    }

    /// What takes the place of `shown`, if that is a document or was made from one.
    pub(super) fn document_behind(&mut self, shown: &str) -> Result<Option<Scanned>, Error> {
        let request = self.request;
        if shown.is_empty() || self.has_document {
            return Ok(None);
        }
        let is_read = self.source.role == Role::Read;
        let (read, is_raw) = match () {
            () if request.fetch_document => (self.fetched(), true),
            () if let Some(found) = self.on_disk(shown) => found,
            () => {
                let name = self.source.file.as_deref().filter(|_| is_read).map(|path| path.to_string_lossy());
                let origin =
                    Origin { name: name.as_deref(), media_type: request.content_type.as_deref(), charset: None };
                // With neither, a tool's text that starts like a mail may go on as something else.
                let is_mail = (origin.name.is_some() || origin.media_type.is_some())
                    && DocumentKind::of(shown.as_bytes(), origin.name, origin.media_type) == Some(DocumentKind::Mail);
                (is_mail.then(|| read(shown.as_bytes(), origin).filter(Result::is_ok)).flatten(), true)
            }
        };
        let shape = |text: &str| if is_read { page(text, &request.input) } else { text.to_owned() };
        let scanned = match read {
            Some(Ok(document)) if is_raw || self.has_leaked(&document, shown)? => self.converted(&document, shape)?,
            Some(Err(error)) if is_raw => {
                let message = self.unreadable(error);
                self.as_it_is(message)?
            }
            _ => return Ok(None),
        };
        self.has_document = true;
        Ok(Some(scanned))
    }

    /// Whether some program's text of a document has an instruction that the document conceals.
    fn has_leaked(&self, document: &Document, shown: &str) -> Result<bool, Error> {
        Ok(guard_scanner::is_leaked(document, shown) && self.scan_document(document)?.cuts_a_threat())
    }

    /// The document at the address of a fetch that the host refused for its type. With no text it is left to the host.
    fn fetched(&self) -> Option<Reading> {
        match Fetcher::new().linked_styles(false).fetch(self.source.address.as_deref()?).map(|page| page.content) {
            Ok(Content::Document(document)) if document.pieces.iter().any(|it| it.label == Some("")) => {
                Some(Ok(document))
            }
            Err(guard_fetch::Error::Unreadable(Unreadable::Document(error))) => Some(Err(error)),
            _ => None,
        }
    }

    /// The document in the one file of the call, and whether `shown` is a read tool's try at showing its bytes.
    fn on_disk(&self, shown: &str) -> Option<(Option<Reading>, bool)> {
        let path = self.source.file.as_deref()?;
        let name = path.to_string_lossy();
        let kind = DocumentKind::of(&disk::read_head(path, HEAD_BYTES).ok()?, Some(&name), None)?;
        let bytes = disk::read_file(path, MAX_FILE_BYTES).ok().filter(|_| kind != DocumentKind::Image)?;
        let first_line = shown.lines().find(|line| !line.is_empty()).unwrap_or(shown);
        let is_raw = || {
            String::from_utf8_lossy(&bytes).contains(&first_line[..first_line.floor_char_boundary(64)])
                || REFUSALS.iter().any(|words| first_line.contains(words))
        };
        Some((read(&bytes, Origin::named(&name)), self.source.role == Role::Read && is_raw()))
    }

    /// Scans the file in an image block or a resource. `original` is that block, but for the scan of its file.
    pub(super) fn file(&mut self, block: &Value, original: Scanned) -> Result<Scanned, Error> {
        let holder = block.get("resource").unwrap_or(block);
        let uri = holder["uri"].as_str().filter(|uri| !uri.is_empty());
        let bytes = BASE64.decode(shape::file_data(block).unwrap_or_default().as_bytes()).unwrap_or_default();
        let origin = Origin { name: uri, media_type: holder["mimeType"].as_str(), charset: None };
        let is_image = DocumentKind::of(&bytes, None, None) == Some(DocumentKind::Image);
        let text = match Some(&bytes).filter(|bytes| !bytes.is_empty()).and_then(|bytes| read(bytes, origin)) {
            Some(Err(error)) => self.unreadable(error),
            Some(Ok(document)) => {
                let piece = self.scan_document(&document)?;
                if is_image && !piece.cuts_a_threat() {
                    self.evidence.binaries += 1;
                    return Ok(original);
                }
                self.count_document(&piece);
                // Pages that guard could not read are a binary like any other.
                let is_partial = !piece.scan.unread.is_empty();
                let is_refused = is_partial && self.guard.policy.settings().mode.withholds_binaries();
                if !piece.has_cuts() && !is_refused {
                    self.evidence.binaries += usize::from(is_partial);
                    return Ok(original);
                }
                self.evidence.is_abridged = true;
                if is_image {
                    IMAGE_LEFT_OUT.to_owned()
                } else {
                    with_unread(piece.scan.content.into_owned(), &piece.scan.unread)
                }
            }
            None => {
                self.evidence.binaries += 1;
                return Ok(original);
            }
        };
        Ok(Scanned::StandIn(StandIn { text, kept: original }.into()))
    }
}

/// `text` with a line for each cause for which parts of the document are missing from it. Names are left out, since
/// they are not scanned.
fn with_unread(mut text: String, unread: &[Unread]) -> String {
    let causes: BTreeSet<&str> = unread.iter().map(|it| it.why.as_str()).collect();
    for cause in causes {
        let count = unread.iter().filter(|it| it.why == cause).count();
        text += &format!("\n[Not read ({count} of its pages or parts): {cause}]");
    }
    text
}

impl Piece {
    fn has_cuts(&self) -> bool {
        self.scan.findings.iter().any(|finding| finding.severity == Severity::High)
    }

    fn cuts_a_threat(&self) -> bool {
        self.scan.findings.iter().any(|finding| finding.severity == Severity::High && finding.weight > 0)
    }
}
