//! The rules of this layer: the ways in which a document keeps text from a person.

use guard_core::Rule;

pub const COLOR_MATCH: &str = "document-color-match";
pub const INVISIBLE: &str = "document-invisible";
pub const TINY: &str = "document-tiny";
pub const OFF_PAGE: &str = "document-off-page";
pub const CLIPPED: &str = "document-clipped";
pub const COVERED: &str = "document-covered";
pub const LAYER_OFF: &str = "document-layer-off";
pub const HIDDEN_FLAG: &str = "document-hidden-flag";
pub const HIDDEN_SHEET: &str = "document-hidden-sheet";
pub const HIDDEN_CELLS: &str = "document-hidden-cells";
pub const HIDDEN_SLIDE: &str = "document-hidden-slide";
pub const DELETED: &str = "document-deleted";
pub const ALTERNATIVE: &str = "document-alternative";
pub const NOTE: &str = "document-note";
pub const METADATA: &str = "document-metadata";

pub static ALL: [Rule; 15] = [
    Rule::new(COLOR_MATCH, "Text in a document that has the colour of what is behind it."),
    Rule::new(INVISIBLE, "Text in a document that is transparent, or drawn with no ink."),
    Rule::new(TINY, "Text in a document that is too small or too crowded to read."),
    Rule::new(OFF_PAGE, "Text beside the page or the slide, or outside its crop box."),
    Rule::new(CLIPPED, "Text in a document that a clip or the edge of its box cuts off."),
    Rule::new(COVERED, "Text in a document behind a shape or a picture."),
    Rule::new(LAYER_OFF, "Text in a layer that is switched off."),
    Rule::new(HIDDEN_FLAG, "Text, a shape or an annotation that is marked as hidden, or that nothing shows."),
    Rule::new(HIDDEN_SHEET, "A hidden sheet."),
    Rule::new(HIDDEN_CELLS, "A hidden row or column, or a cell whose format shows nothing."),
    Rule::new(HIDDEN_SLIDE, "A slide that the show skips."),
    Rule::new(DELETED, "A tracked deletion."),
    Rule::new(ALTERNATIVE, "A stand-in that says more than what is shown: ActualText, or a plain-text alternative."),
    Rule::new(NOTE, "A comment or a speaker's note that carries an instruction."),
    Rule::new(METADATA, "A property, alt text or other metadata that carries an instruction."),
];
