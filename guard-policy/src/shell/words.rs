//! What the shell makes of one word: quotes, variables, braces and globs.

use brush_parser::ParserOptions;
use brush_parser::word::{self, BraceExpressionMember, BraceExpressionOrText, Parameter, ParameterExpr};
use brush_parser::word::{SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource};
use guard_core::spell;

use super::walk::Walk;
use crate::places::has_wildcard;

/// The word parser backtracks over each opening bracket.
const MAX_OPENERS: usize = 6;
const MAX_ALTERNATIVES: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    /// The program gets this very text.
    Exact,
    /// It gets any number of paths that match the text.
    Glob,
    /// It may get anything.
    Unknown,
}

#[derive(Debug, Clone)]
pub(super) struct Word {
    pub text: String,
    pub certainty: Certainty,
}

impl Word {
    pub fn exact(text: impl Into<String>) -> Self {
        Self { text: text.into(), certainty: Certainty::Exact }
    }

    pub fn unknown() -> Self {
        Self { text: String::new(), certainty: Certainty::Unknown }
    }

    pub fn is_exact(&self) -> bool {
        self.certainty == Certainty::Exact
    }

    /// Whether it may turn into an option that its text does not show. An agent can create a file named `-delete`.
    pub fn may_hide_option(&self) -> bool {
        match self.certainty {
            Certainty::Exact => false,
            Certainty::Glob => match self.text.split_once('=') {
                Some((name, _)) if name.starts_with("--") => has_wildcard(name),
                _ => self.text.starts_with(['*', '?', '[', '-']),
            },
            Certainty::Unknown => true,
        }
    }

    fn push(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.certainty = self.certainty.max(other.certainty);
    }
}

/// A word as it is put together, and the parts of it that were not in quotes.
struct Draft {
    word: Word,
    bare: String,
}

impl Walk<'_> {
    /// The words that `raw` becomes as an argument.
    pub fn words(&mut self, raw: &str) -> Vec<Word> {
        let draft = self.draft(raw);
        if !has_braces(&draft.bare) {
            // `{name}>file` assigns to a variable.
            if raw.starts_with('{') && raw.ends_with('}') && raw != "{}" {
                self.doubt("it has a word in braces");
            }
            return vec![draft.word];
        }
        let is_simple = raw.matches('{').count() <= MAX_OPENERS && !raw.contains(['$', '`', '\\', '"', '\'']);
        let parsed = is_simple.then(|| word::parse_brace_expansions(raw, &ParserOptions::default()).ok()?).flatten();
        match parsed.and_then(|parts| alternatives(&parts)) {
            Some(spellings) => spellings.iter().filter(|it| !it.is_empty()).map(|it| self.word(it)).collect(),
            None => vec![Word::unknown()],
        }
    }

    /// The one word that `raw` becomes, if it has no braces to expand.
    pub fn word(&mut self, raw: &str) -> Word {
        let draft = self.draft(raw);
        if has_braces(&draft.bare) { Word::unknown() } else { draft.word }
    }

    fn draft(&mut self, raw: &str) -> Draft {
        let mut draft = Draft { word: Word::exact(""), bare: String::new() };
        if raw == "[" || raw.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte)) {
            draft.word.text.push_str(raw);
            return draft;
        }
        let nests = ["$(", "${", "$["].iter().any(|it| raw.contains(it)) || !raw.starts_with(['"', '\'']);
        let is_shallow = !nests || raw.matches(['(', '{', '[']).count() <= MAX_OPENERS;
        match is_shallow.then(|| word::parse(raw, &ParserOptions::default()).ok()).flatten() {
            Some(pieces) => self.pieces(&pieces, false, &mut draft),
            None => {
                self.doubt("it has a word that could not be parsed");
                self.guess_transfers(raw);
                draft.word = Word::unknown();
            }
        }
        // Extended globs, and zsh's qualifiers that run code.
        if draft.bare.contains(['(', ')']) {
            self.doubt("it has a pattern in parentheses");
        }
        draft
    }

    fn pieces(&mut self, pieces: &[WordPieceWithSource], is_quoted: bool, draft: &mut Draft) {
        for piece in pieces {
            let value = match &piece.piece {
                WordPiece::Text(text) => self.text(text, is_quoted, draft),
                WordPiece::SingleQuotedText(text) => Word::exact(text),
                WordPiece::AnsiCQuotedText(text) => {
                    let text = text.replace("\\t", "\t").replace("\\n", "\n").replace("\\r", "\r");
                    if text.contains('\\') {
                        self.doubt("it spells text in escapes");
                    }
                    Word::exact(text)
                }
                WordPiece::DoubleQuotedSequence(inner) => {
                    self.pieces(inner, true, draft);
                    continue;
                }
                WordPiece::EscapeSequence(escape) if !escape.ends_with('\n') => {
                    let escaped = escape.strip_prefix('\\').unwrap_or(escape);
                    Word::exact(if is_quoted && !escaped.starts_with(['$', '`', '"', '\\']) { escape } else { escaped })
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => Word::exact(self.places.home.to_string_lossy()),
                WordPiece::ParameterExpansion(ParameterExpr::Parameter { parameter, indirect: false }) => {
                    self.parameter(parameter, is_quoted)
                }
                WordPiece::CommandSubstitution(command) | WordPiece::BackquotedCommandSubstitution(command) => {
                    // Where these end is what parsers disagree on.
                    let is_backquoted = matches!(piece.piece, WordPiece::BackquotedCommandSubstitution(_));
                    if is_backquoted || command.contains(['#', '\n']) || command.starts_with('(') {
                        self.doubt("it has a command substitution that is hard to delimit");
                    }
                    self.uncertainly(|walk| walk.source(command));
                    Word::unknown()
                }
                _ => {
                    self.doubt("it has an expansion that can evaluate code");
                    Word::unknown()
                }
            };
            draft.word.push(&value);
        }
    }

    fn text(&mut self, text: &str, is_quoted: bool, draft: &mut Draft) -> Word {
        if ["`", "$(", "${", "$[", "\\\n"].iter().any(|opener| text.contains(opener)) {
            self.doubt("it has an expansion that could not be parsed");
        }
        if is_quoted {
            return Word::exact(text);
        }
        draft.bare.push_str(text);
        let is_glob = has_wildcard(text);
        Word { text: text.to_owned(), certainty: if is_glob { Certainty::Glob } else { Certainty::Exact } }
    }

    fn parameter(&mut self, parameter: &Parameter, is_quoted: bool) -> Word {
        let value = match parameter {
            Parameter::Special(SpecialParameter::LastExitStatus) => Word::unknown(),
            Parameter::Named(name) if self.variables.contains_key(name) => self.variables[name].clone(),
            Parameter::Named(name) if name == "HOME" => Word::exact(self.places.home.to_string_lossy()),
            Parameter::Named(name) if self.vocabulary.lists.public_variables.has(name) => Word::unknown(),
            other => {
                self.doubt(format!(
                    "it reads the variable {}, which may hold a secret",
                    spell::sample(&other.to_string())
                ));
                Word::unknown()
            }
        };
        // Outside quotes a value is split and globbed again.
        let changes = value.text.is_empty() || value.text.contains(char::is_whitespace) || has_wildcard(&value.text);
        if !is_quoted && changes { Word::unknown() } else { value }
    }
}

/// Whether text outside quotes may hold a brace expansion.
fn has_braces(bare: &str) -> bool {
    let inside = bare.split_once('{').and_then(|(_, rest)| rest.rsplit_once('}'));
    inside.is_some_and(|(inside, _)| inside.contains(',') || inside.contains(".."))
}

/// The spellings that lists in braces stand for. Sequences are not followed.
fn alternatives(parts: &[BraceExpressionOrText]) -> Option<Vec<String>> {
    let mut spellings = vec![String::new()];
    for part in parts {
        let mut choices = Vec::new();
        match part {
            BraceExpressionOrText::Text(text) => choices.push(text.clone()),
            BraceExpressionOrText::Expr(members) => {
                for member in members {
                    let BraceExpressionMember::Child(inner) = member else { return None };
                    choices.extend(alternatives(inner)?);
                }
            }
        }
        if spellings.len() * choices.len() > MAX_ALTERNATIVES {
            return None;
        }
        spellings = spellings.iter().flat_map(|start| choices.iter().map(move |end| format!("{start}{end}"))).collect();
    }
    Some(spellings)
}
