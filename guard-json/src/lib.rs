//! Hands the keys and strings of JSON to the other layers, unescaped.
//!
//! The JSON is never parsed into values and written again. Each string becomes a passage that maps back to its
//! escapes, so a cut removes whole escapes, the result still parses, and layout, key order and numbers stay as they are.
//!
//! ```
//! use guard_core::{Input, Pipeline};
//!
//! let pipeline = Pipeline::new().with_layer(guard_json::JsonLayer).with_layer(guard_unicode::UnicodeLayer);
//! let scan = pipeline.scan(&Input::new(r#"{ "price":1.10, "name": "m\u200bug" }"#))?;
//! assert_eq!(scan.content, r#"{ "price":1.10, "name": "mug" }"#);
//! # Ok::<(), guard_core::Error>(())
//! ```

pub mod strings;
pub mod syntax;

use guard_core::{Child, Exposure, Format, Layer, Passage, Report, Rule, bytes};

/// The layer for JSON. It has no rules of its own.
#[derive(Debug, Clone, Copy, Default)]
pub struct JsonLayer;

impl Layer for JsonLayer {
    fn id(&self) -> &'static str {
        "json"
    }

    fn rules(&self) -> &[Rule] {
        &[]
    }

    fn inspect(&self, passage: &Passage<'_>, report: &mut Report<'_>) {
        let text = passage.text();
        if !matches!(passage.format(), Format::Json | Format::Notebook | Format::Unknown) {
            return;
        }
        let parses = syntax::is_json(text);
        if parses {
            report.claim(strings::rejoins);
        } else if passage.format() == Format::Unknown {
            return;
        }
        let format = if passage.is_root() { passage.input().string_format } else { Format::Unknown };
        let mut plain = Child::new(Exposure::Visible).batch().escaped_by(strings::escape);
        let mut marked_up = Child::new(Exposure::Visible).with_format(format).escaped_by(strings::escape);
        // Later layers read broken JSON as text, and would miss only what its escapes and markup hide.
        for (range, has_special) in strings::literals(text) {
            let raw = &text[range.clone()];
            if (has_special || raw.starts_with("---")) && may_be_markup(raw.as_bytes()) {
                strings::unescape(raw, range.start, &mut marked_up);
                report.child(&mut marked_up);
            } else if parses || (has_special && raw.contains('\\')) {
                if has_special {
                    strings::unescape(raw, range.start, &mut plain)
                } else {
                    plain.push(raw, range.start)
                }
                plain.end_part(None);
                if plain.is_full() {
                    report.child(&mut plain);
                }
            }
        }
        report.child(&mut plain);
    }
}

/// Whether a string, still escaped, could hold HTML, JSON or Markdown. The others share one passage.
#[inline]
fn may_be_markup(raw: &[u8]) -> bool {
    const SHORTEST: usize = 8;
    let is_markup = |at: usize| match raw[at..] {
        [b'\\', b'\\' | b'"', ..] | [b'\\', b'u', b'0', b'0', b'0'..=b'7', ..] => true,
        [byte, ..] => byte != b'\\',
        [] => false,
    };
    let special = |from| bytes::find_near(raw, from, strings::is_special);
    let mut specials = std::iter::successors(special(0), |at| special(at + 1));
    raw.len() >= SHORTEST && (raw.starts_with(b"---") || specials.any(is_markup))
}
