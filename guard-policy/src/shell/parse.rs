//! Runs the shell parser, which recurses and backtracks, on nothing long or deep.

use brush_parser::{ParserOptions, Token, ast};

const MAX_BYTES: usize = 256 << 10;
const MAX_SUBSTITUTIONS: usize = 64;
const MAX_BLOCKS: usize = 96;
const MAX_PARENTHESES: usize = 8;

/// The syntax tree of `text`, unless it is malformed or past a limit.
pub(super) fn parse(text: &str) -> Option<ast::Program> {
    if text.len() > MAX_BYTES
        || ["$(", "${", "$["].map(|it| text.matches(it).count()).iter().sum::<usize>() > MAX_SUBSTITUTIONS
    {
        return None;
    }
    let options = ParserOptions::default();
    let tokens = brush_parser::uncached_tokenize_str(text, &options.tokenizer_options()).ok()?;
    let count = |openers: &[&str]| tokens.iter().map(Token::to_str).filter(|token| openers.contains(token)).count();
    let blocks = count(&["{", "if", "for", "while", "until", "!", "function", "coproc", "&&", "||"]);
    if tokens.iter().any(has_deep_index) || blocks > MAX_BLOCKS || count(&["(", "case"]) > MAX_PARENTHESES {
        return None;
    }
    brush_parser::parse_tokens(&tokens, &options).ok()
}

/// The parser tries each word as an assignment, such as `a[b[0]]=1`.
fn has_deep_index(token: &Token) -> bool {
    let rest = token.to_str().trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    rest.starts_with(['[', '=', '+']) && rest.matches(['[', '(']).count() > MAX_PARENTHESES
}
