//! The format of a `[[command]]` table. The build script includes this file too.

use serde::{Deserialize, Serialize};

/// Programs that only read, and the arguments with which that holds. Options are listed with spaces between them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PackCommand {
    /// The programs, between commas. A name may go on with subcommands, as in `git stash list`.
    pub names: String,
    /// `false` takes back what an earlier pack said about these programs.
    pub enabled: Option<bool>,
    /// What it prints of the paths that it is given.
    pub reads: Reach,
    /// If set, the only options that it may have, beside those in `valued`.
    pub only: Option<String>,
    /// Options with which it writes, runs or sends something. Abbreviations and clusters count.
    pub unless: String,
    /// Options that take a value.
    pub valued: String,
    /// If set, it must have one of these options.
    pub needs: String,
    /// The most operands that it may have. With `then = "command"`, how many come before the command.
    pub operands: Option<usize>,
    /// If set, the only operands that it may have.
    pub words: String,
    /// What its first operand is, if not a path.
    pub first: Option<FirstOperand>,
    /// What follows its own options, if not operands.
    pub then: Option<Rest>,
}

/// How much of a path a program shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    /// Names and sizes at most.
    Names,
    /// The content of files.
    #[default]
    Files,
    /// The content of files, and of all files in folders.
    Trees,
}

/// A first operand that is no path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FirstOperand {
    /// What to search for.
    Pattern,
    /// A sed script.
    Sed,
    /// An awk program.
    Awk,
    /// A jq filter.
    Jq,
    /// A printf format.
    Printf,
}

/// What a program hands its remaining arguments to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rest {
    /// One of its subcommands, which needs a table of its own.
    Subcommand,
    /// Another program.
    Command,
}
