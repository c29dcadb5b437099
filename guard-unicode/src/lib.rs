//! Removes invisible characters, and keeps those that a script or an emoji needs.
//!
//! No character is good or bad by itself. A joiner is spelling in Persian and a binary digit in a run of forty, so
//! invisible characters are judged as runs, by the visible characters on either side. What is cut is also decoded,
//! and the decoded text goes through the layers as a hidden passage.
//!
//! ```
//! use guard_core::{Input, Pipeline};
//! use guard_unicode::UnicodeLayer;
//!
//! let pipeline = Pipeline::new().with_layer(UnicodeLayer);
//! let scan = pipeline.scan(&Input::new("pay\u{200b}day for 👩\u{200d}💻"))?;
//! assert_eq!(scan.content, "payday for 👩\u{200d}💻");
//! # Ok::<(), guard_core::Error>(())
//! ```

mod bidi;
mod channels;
mod needs;
mod runs;
mod splits;

use guard_core::{Kind, Layer, Passage, Report, Rule};

use crate::runs::{Class, Mark};

const ZERO_WIDTH: &str = "unicode-zero-width";
const TAGS: &str = "unicode-tags";
const SELECTORS: &str = "unicode-variation-selectors";
const BIDI: &str = "unicode-bidi";
const BIDI_RTL: &str = "unicode-bidi-rtl";
const FILLERS: &str = "unicode-fillers";
const SYMBOL_FONT: &str = "unicode-symbol-font";
const SOFT_HYPHEN: &str = "unicode-soft-hyphen";

const fn covert(id: &'static str, summary: &'static str, weight: u32) -> Rule {
    Rule::new(id, summary).weighing(weight).of_kind(Kind::Covert)
}

static RULES: [Rule; 8] = [
    covert(ZERO_WIDTH, "Zero-width characters that no script needs. They weigh when they carry data.", 20),
    covert(TAGS, "Tag characters outside the standard flags. They weigh when they spell text.", 40),
    covert(SELECTORS, "Variation selectors that select nothing. They weigh when they carry data.", 20),
    covert(BIDI, "Bidi controls in text with no right-to-left script. They weigh when they reorder it.", 20),
    covert(BIDI_RTL, "Unbalanced bidi controls in right-to-left text. An override of other text weighs.", 20),
    covert(FILLERS, "Runs of blank Hangul fillers. They weigh when they carry data.", 20),
    covert(SYMBOL_FONT, "Private-use code points of a symbol font that spell words.", 20),
    Rule::new(SOFT_HYPHEN, "Soft hyphens that split the words of an instruction.").weighing(10),
];

/// The layer for invisible Unicode.
#[derive(Debug, Clone, Copy, Default)]
pub struct UnicodeLayer;

impl Layer for UnicodeLayer {
    fn id(&self) -> &'static str {
        "unicode"
    }

    fn rules(&self) -> &[Rule] {
        &RULES
    }

    fn inspect(&self, passage: &Passage<'_>, report: &mut Report<'_>) {
        if !passage.format().is_content() {
            return;
        }
        let text = passage.text();
        let mut marks = runs::marks(text);
        if marks.is_empty() {
            return;
        }
        needs::drop_needed(passage, &mut marks);
        let of = |classes: &[Class]| -> Vec<Mark> {
            marks.iter().filter(|mark| classes.contains(&mark.class)).copied().collect()
        };
        let blanks = of(&[Class::ZeroWidth, Class::Direction, Class::Filler]);
        channels::tags(&of(&[Class::Tag]), text, report);
        channels::selectors(&of(&[Class::Selector]), report);
        channels::digits(&blanks, report);
        channels::symbols(&of(&[Class::Symbol]), text, report);
        bidi::inspect(&of(&[Class::Bidi]), passage, report);
        splits::as_spaces(&blanks, passage, report);
        splits::soft_hyphens(&of(&[Class::SoftHyphen]), passage, report);
    }
}
