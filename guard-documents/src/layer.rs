//! Hands the pieces of a document to the other layers, and joins what is left of them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use guard_core::{Child, Cut, Document, Exposure, Form, Format, Layer, Passage, Piece, Report, Rule, apply_cuts};

use crate::rules;

/// The layer for documents, SVG files and notebooks. It comes before the layers for HTML and JSON.
#[derive(Debug, Clone, Copy, Default)]
pub struct DocumentLayer;

impl Layer for DocumentLayer {
    fn id(&self) -> &'static str {
        "documents"
    }

    fn rules(&self) -> &[Rule] {
        &rules::ALL
    }

    fn inspect(&self, passage: &Passage<'_>, report: &mut Report<'_>) {
        match (passage.format(), passage.input().document) {
            (Format::Document, Some(document)) => inspect(document, passage, report),
            #[cfg(feature = "svg")]
            _ if crate::svg::is_svg(passage) => crate::svg::inspect(passage, report),
            #[cfg(feature = "notebook")]
            _ if crate::notebook::is_notebook(passage) => crate::notebook::inspect(passage, report),
            #[cfg(feature = "notebook")]
            (Format::Notebook, _) => report
                .unread("the cells", "the notebook is truncated or no valid JSON, so only its strings are scanned"),
            _ => {}
        }
    }
}

/// The pieces as far as the size cap has left them.
fn pieces_within(document: &Document, length: usize) -> Vec<Piece> {
    let begun = document.pieces.iter().take_while(|piece| piece.range.start < length);
    begun.map(|piece| Piece { range: piece.range.start..piece.range.end.min(length), ..piece.clone() }).collect()
}

fn inspect(document: &Document, passage: &Passage<'_>, report: &mut Report<'_>) {
    report.claim(|_, _| false);
    document.unread.iter().for_each(|unread| report.unread(&unread.what, &unread.why));
    let (text, pieces) = (passage.text(), pieces_within(document, passage.text().len()));
    let form = if passage.form() == Form::Markdown { Form::Markdown } else { Form::Text };
    // Each exposure is read as one text, so that spreading a sentence over many pieces hides nothing.
    let mut children = [Exposure::Visible, Exposure::Aside, Exposure::Hidden].map(Child::new);
    let mut values = Child::new(Exposure::Aside).batch();
    let mut renderings = BTreeMap::new();
    let mut last_shown = Exposure::Visible;
    for (index, piece) in pieces.iter().enumerate() {
        let own = &text[piece.range.clone()];
        if piece.format != Format::Text {
            let mut child = Child::new(piece.exposure).with_format(piece.format);
            child.push(own, piece.range.start);
            renderings.extend(report.rendered_child(&mut child, form).map(|rendered| (index, rendered)));
            continue;
        }
        let child = if piece.label == Some("") { &mut children[piece.exposure as usize] } else { &mut values };
        let is_resumed =
            piece.exposure != Exposure::Hidden && std::mem::replace(&mut last_shown, piece.exposure) != piece.exposure;
        child.push_filler(if is_resumed && piece.gap.is_empty() { " " } else { piece.gap });
        child.push(own, piece.range.start);
        child.end_part(piece.rule);
    }
    children.iter_mut().chain([&mut values]).for_each(|child| report.child(child));
    let joined = join(text, &pieces, report.cuts(), renderings);
    report.render(joined);
}

fn join(text: &str, pieces: &[Piece], cuts: &[Cut], mut renderings: BTreeMap<usize, String>) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut gap = "";
    for (index, piece) in pieces.iter().enumerate() {
        let Some(label) = piece.label else { continue };
        let cleaned = renderings.remove(&index).map_or_else(|| apply_cuts(text, piece.range.clone(), cuts), Cow::Owned);
        let cleaned = cleaned.trim_ascii();
        if piece.exposure == Exposure::Hidden && cleaned.is_empty() {
            continue;
        }
        // The break before an aside that was cut still parts its neighbours.
        let width = |gap: &str| (gap.matches('\n').count(), gap.len());
        gap = std::cmp::max_by_key(gap, piece.gap, |gap| width(gap));
        if !cleaned.is_empty() {
            let gap = std::mem::take(&mut gap);
            joined.extend([if joined.is_empty() { "" } else { gap }, label, cleaned]);
        }
    }
    if joined.is_empty() { joined } else { joined + "\n" }
}
