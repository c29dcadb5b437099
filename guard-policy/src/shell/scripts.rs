//! Whether a script for sed, awk, jq or printf only prints. Each check accepts a plain subset of its language.

use std::str::Chars;

use guard_rules::FirstOperand;

use super::words::Word;

pub(super) fn only_reads(language: FirstOperand, script: &Word) -> bool {
    let text = script.text.as_str();
    match language {
        FirstOperand::Pattern => true,
        _ if !script.is_exact() => false,
        FirstOperand::Sed => sed(&mut text.chars()).is_some(),
        FirstOperand::Awk => awk(text),
        FirstOperand::Jq => jq(text),
        // `%n` assigns to a variable.
        FirstOperand::Printf => {
            let is_modifier = |c: char| !c.is_ascii_alphabetic() || "hjlLtz".contains(c);
            !text.split('%').skip(1).any(|rest| rest.trim_start_matches(is_modifier).starts_with('n'))
        }
    }
}

/// Output is redirected only by `>` or `|` after a `print`, so before the first one they are a comparison or a regex.
fn awk(program: &str) -> bool {
    let printing = program.find("print").map_or("", |at| &program[at..]);
    !["system", "getline", "ENVIRON", "ARGV", "SYMTAB", "extension", "@", "\\\n"].iter().any(|it| program.contains(it))
        && !printing.replace(">=", "").replace("||", "").contains(['>', '|'])
}

/// A filter can read the environment, and load modules.
fn jq(filter: &str) -> bool {
    let is_builtin = |(at, _): (usize, &str)| !filter[..at].ends_with(|c: char| c == '.' || c.is_ascii_alphabetic());
    !["env", "ENV", "import", "include"].iter().any(|name| filter.match_indices(name).any(is_builtin))
}

fn sed(script: &mut Chars<'_>) -> Option<()> {
    while let Some(c) = script.next() {
        match c {
            // Addresses, separators, and the commands that take no file, text or label.
            '0'..='9' | '$' | ',' | '~' | '+' | '!' | ' ' | '\t' | ';' | '\n' | '{' | '}' | 'I' => {}
            'p' | 'P' | 'd' | 'D' | 'q' | 'Q' | 'n' | 'N' | 'g' | 'G' | 'h' | 'H' | 'x' | 'l' | 'z' | '=' => {}
            '/' => delimited(script, '/', true)?,
            // The flags `e` and `w` are refused as the commands of those names are.
            's' | 'y' => {
                let delimiter = script.next().filter(|it| "/|#,:@!%_".contains(*it))?;
                delimited(script, delimiter, c == 's')?;
                delimited(script, delimiter, false)?;
                *script = script.as_str().trim_start_matches(|flag: char| "giImMp0123456789".contains(flag)).chars();
            }
            _ => return None,
        }
    }
    Some(())
}

/// Skips past the closing delimiter. One inside brackets is refused, since seds differ on whether it closes.
fn delimited(script: &mut Chars<'_>, delimiter: char, is_regex: bool) -> Option<()> {
    loop {
        match script.next()? {
            '\n' => return None,
            '\\' => _ = script.next()?,
            '[' if is_regex => {
                let rest = script.as_str();
                let class = &rest[..bracket_length(rest)?];
                if class.contains([delimiter, '\n']) {
                    return None;
                }
                *script = rest[class.len()..].chars();
            }
            c if c == delimiter => return Some(()),
            _ => {}
        }
    }
}

/// The length of a bracket expression, from after its `[` to after its `]`.
fn bracket_length(text: &str) -> Option<usize> {
    let members = text.strip_prefix('^').unwrap_or(text);
    let mut rest = members.strip_prefix(']').unwrap_or(members);
    loop {
        rest = &rest[rest.find(['[', ']'])?..];
        rest = match rest.as_bytes() {
            [b']', ..] => return Some(text.len() - rest.len() + 1),
            [b'[', b':', ..] => rest[2..].split_once(":]")?.1,
            [b'[', b'.' | b'=', ..] => return None,
            _ => &rest[1..],
        };
    }
}
