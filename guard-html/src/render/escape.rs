//! Writes text so that Markdown shows it as it is.

/// Appends one word. Only what could start syntax is escaped, since a model reads the backslashes too.
pub fn word(word: &str, starts_line: bool, out: &mut String) {
    let bytes = word.as_bytes();
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_alphanumeric = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
    for (at, c) in word.char_indices() {
        let is_syntax = match c {
            '*' | '`' | '[' | ']' | '|' => true,
            '\\' => !is_alphanumeric(at + 1),
            '<' => word != "<",
            '_' => !(at > 0 && is_alphanumeric(at - 1) && is_alphanumeric(at + 1)),
            '~' => bytes.get(at + 1) == Some(&b'~'),
            '&' => bytes[at..].iter().take(34).any(|&byte| byte == b';'),
            '>' => starts_line && at == 0,
            '#' | '-' | '+' | '=' => starts_line && at == 0 && word.chars().all(|other| other == c),
            '.' | ')' => starts_line && digits > 0 && at == digits && at + 1 == word.len(),
            _ => false,
        };
        out.extend(is_syntax.then_some('\\').into_iter().chain([c]));
    }
}

pub fn phrase(text: &str) -> String {
    let mut out = String::new();
    for (index, piece) in text.split_whitespace().enumerate() {
        out.push_str(if index > 0 { " " } else { "" });
        word(piece, false, &mut out);
    }
    out
}

pub fn address(address: &str) -> String {
    let escape = |c: char| {
        if " ()<>|\\\"`".contains(c) || c.is_ascii_control() { format!("%{:02X}", u32::from(c)) } else { c.to_string() }
    };
    address.chars().map(escape).collect()
}

/// At least `least` backticks, and more than `code` has in a row.
pub fn fence(code: &str, least: usize) -> String {
    "`".repeat(code.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}
