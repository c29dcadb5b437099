//! guard's rule packs: phrases, weights, thresholds and selectors, as versioned TOML.
//!
//! A pack only holds data, and this crate only reads and merges it. Each layer takes from the [`RuleSet`] the rules
//! that it understands. The built-in packs are validated when the crate is built, so loading them parses no TOML.
//!
//! ```
//! use guard_rules::{Pack, RuleSet};
//!
//! let toml = r#"
//!     name = "mine"
//!     schema = 1
//!     version = "1.0"
//!
//!     [[rule]]
//!     id = "data-url"
//!     enabled = false
//! "#;
//! let mut rules = RuleSet::builtin();
//! rules.add(Pack::parse(toml, "mine.toml")?);
//! assert!(!rules.get("data-url").unwrap().is_enabled());
//! # Ok::<(), guard_rules::PackError>(())
//! ```

mod command;
mod pack;
mod set;

pub use command::{FirstOperand, PackCommand, Reach, Rest};
pub use pack::{Origin, Pack, PackError, PackRule, PackThresholds, SCHEMA};
pub use set::{PackId, RuleSet, WordList};

/// The name and version of each built-in pack, between commas.
pub const BUILTIN_PACKS: &str = env!("BUILTIN_PACKS");
