//! Splits a program's arguments into options and operands, as getopt does.

use super::words::Word;

pub(super) fn is_listed(list: &str, option: &str) -> bool {
    list.split_whitespace().any(|listed| listed == option)
}

#[derive(Default)]
pub(super) struct Arguments<'a> {
    /// Each option by its name, with its value if it has one.
    pub options: Vec<(String, Option<Word>)>,
    pub operands: Vec<&'a Word>,
}

impl<'a> Arguments<'a> {
    /// `valued` lists the options that take a value. With `in_order`, options end at the first operand.
    pub fn parse(words: &'a [Word], valued: &str, in_order: bool) -> Self {
        let mut parsed = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let part = |text: &str| Word { text: text.to_owned(), certainty: word.certainty };
            if word.text == "--" {
                break;
            } else if word.text.starts_with("--") {
                parsed.options.push(match word.text.split_once('=') {
                    Some((name, value)) => (name.to_owned(), Some(part(value))),
                    None => (word.text.clone(), is_listed(valued, &word.text).then(|| words.next().cloned()).flatten()),
                });
            } else if word.text.starts_with('-') && word.text != "-" {
                for (at, letter) in word.text.char_indices().skip(1) {
                    let (name, rest) = (format!("-{letter}"), &word.text[at + letter.len_utf8()..]);
                    if is_listed(valued, &name) {
                        parsed
                            .options
                            .push((name, if rest.is_empty() { words.next().cloned() } else { Some(part(rest)) }));
                        break;
                    }
                    parsed.options.push((name, None));
                }
            } else {
                parsed.operands.push(word);
                if in_order {
                    break;
                }
            }
        }
        parsed.operands.extend(words);
        parsed
    }

    pub fn has_any(&self, list: &str) -> bool {
        self.options.iter().any(|(name, _)| is_listed(list, name))
    }

    pub fn values_of(&self, list: &str) -> impl Iterator<Item = &Word> {
        self.options.iter().filter(move |(name, _)| is_listed(list, name)).filter_map(|(_, value)| value.as_ref())
    }
}

/// Whether `word` may be one of the options in `list`: itself, abbreviated, or in a cluster of letters.
pub(super) fn may_be_any(word: &str, list: &str) -> bool {
    let name = word.split('=').next().unwrap_or_default();
    list.split_whitespace().any(|option| match (option.strip_prefix("--"), name.strip_prefix("--")) {
        (Some(long), Some(given)) => !given.is_empty() && long.starts_with(given),
        (None, None) if option.len() == 2 => {
            word.strip_prefix('-').is_some_and(|letters| letters.contains(&option[1..]))
        }
        _ => option == name,
    })
}
