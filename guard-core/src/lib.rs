//! The engine of guard: it composes [`Layer`]s and knows none of them.
//!
//! Layers never call one another. They meet through **passages**: some text, its [`Format`] and its [`Exposure`]. A
//! layer that uncovers text (a hidden element, a JSON string, base64) reports it as a [`Child`], and the child goes
//! through every layer again. The exposure, not the layer, decides what is cut and how much a finding weighs.
//!
//! ```
//! use guard_core::{Input, Layer, Passage, Pipeline, Report, Rule};
//!
//! struct Bells;
//! static RULES: [Rule; 1] = [Rule::new("bell", "The terminal's bell character.")];
//!
//! impl Layer for Bells {
//!     fn id(&self) -> &'static str { "bells" }
//!     fn rules(&self) -> &[Rule] { &RULES }
//!     fn inspect(&self, passage: &Passage<'_>, report: &mut Report<'_>) {
//!         for (at, _) in passage.text().match_indices('\x07') {
//!             report.cut("bell", at..at + 1, "");
//!         }
//!     }
//! }
//!
//! let scan = Pipeline::new().with_layer(Bells).scan(&Input::new("ding\x07 dong"))?;
//! assert_eq!(scan.content, "ding dong");
//! # Ok::<(), guard_core::Error>(())
//! ```

mod amend;
pub mod bytes;
mod child;
mod cut;
mod document;
pub mod escapes;
mod finding;
mod format;
mod input;
mod passage;
mod pipeline;
mod report;
mod rule;
mod run;
mod scan;
mod score;
mod size_cap;
pub mod spell;

pub use amend::Amendment;
pub use child::Child;
pub use cut::{Cut, apply_cuts};
pub use document::{Document, Piece};
pub use finding::{Cue, Finding, Location, Severity};
pub use format::{Format, extension};
pub use input::{Form, Input, Sheets, Surface};
pub use passage::{Exposure, Passage};
pub use pipeline::{Error, Layer, MAX_INPUT_BYTES, Pipeline};
pub use report::{Match, Report};
pub use rule::{Kind, Rule};
pub use scan::{Scan, Unread};
pub use score::{Score, Term, Thresholds, Verdict};
