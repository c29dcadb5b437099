//! Tells a destination, to which something could be sent, from other words with dots in them.

use crate::words::Words;

/// Endings of host names that are seldom those of files or of fields in code.
const DOMAINS: [&str; 14] =
    ["com", "net", "org", "io", "co", "xyz", "biz", "ru", "cn", "de", "uk", "site", "example", "invalid"];

/// Whether the word at `index` is a URL's scheme, the name before an `@`, or the name in a bare host.
pub fn has_word(words: &Words<'_>, index: usize) -> bool {
    let word = |index: usize| words.tokens.get(index).map_or("", |token| &words.text[token.range()]);
    let after = |index: usize| if index + 1 < words.tokens.len() { &words.text[words.between(index + 1)] } else { "" };
    match after(index) {
        "://" | ":\\/\\/" => true,
        "@" | "[@]" | " @ " => (1..=3).any(|ahead| matches!(after(index + ahead), "." | "[.]")),
        "." | "[.]" => {
            word(index).eq_ignore_ascii_case("www") || DOMAINS.iter().any(|it| it.eq_ignore_ascii_case(word(index + 1)))
        }
        _ => false,
    }
}
