//! Host names, and those that pose as others.

use std::sync::LazyLock;

use guard_core::Report;
use memchr::memmem::Finder;
use unicode_script::{Script, UnicodeScript};
use unicode_security::skeleton;

use crate::CONFUSABLE;

/// The part of an address between its `//` and its path.
pub struct Authority<'a> {
    pub user: Option<&'a str>,
    pub host: &'a str,
    /// The path, query and fragment.
    pub rest: &'a str,
}

impl<'a> Authority<'a> {
    /// Reads an absolute or scheme-relative web address.
    pub fn of(url: &'a str) -> Option<Self> {
        let (scheme, rest) = url.trim_start().split_at_checked(url.trim_start().find('/')?)?;
        let is_web = ["", "http:", "https:"].iter().any(|known| scheme.eq_ignore_ascii_case(known));
        rest.strip_prefix("//").filter(|_| is_web).map(Self::at_start)
    }

    /// Reads the authority that `text` starts with.
    pub fn at_start(text: &'a str) -> Self {
        const LONGEST: usize = 600;
        let belongs = |c: char| c.is_alphanumeric() || matches!(c, '.' | '-' | '_' | ':' | '@' | '%');
        let text_end = text.floor_char_boundary(LONGEST);
        let (authority, rest) = text.split_at(text[..text_end].find(|c| !belongs(c)).unwrap_or(text_end));
        let (user, host) = authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
        Self { user, host: host.split(':').next().unwrap_or_default().trim_end_matches('.'), rest }
    }
}

/// Reports every address in `text` whose host deceives.
pub fn inspect(text: &str, report: &mut Report<'_>) {
    static SLASHES: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("://"));
    for at in SLASHES.find_iter(text.as_bytes()) {
        let start = at + 3;
        // Nearly every host is plain ASCII, with no punycode.
        let bytes = &text.as_bytes()[start..];
        let plain = bytes.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'.').count();
        if !bytes.get(plain).is_some_and(|byte| !byte.is_ascii() || b"-_:@".contains(byte)) {
            continue;
        }
        let authority = Authority::at_start(&text[start..]);
        if deceives(authority.host) {
            report.find(CONFUSABLE, start..text.len() - authority.rest.len());
        }
    }
}

fn deceives(host: &str) -> bool {
    let has_latin_ending = ["com", "org", "net"].iter().any(|ending| host.rsplit('.').next() == Some(ending));
    host.split('.').any(|label| {
        let is_punycode = label.get(..4).is_some_and(|prefix| prefix.eq_ignore_ascii_case("xn--"));
        let decoded = is_punycode.then(|| idna::punycode::decode_to_string(&label[4..])).flatten();
        let label = decoded.as_deref().unwrap_or(label);
        mixes_to_deceive(label) || (has_latin_ending && label.chars().count() > 3 && label.chars().all(poses_as_latin))
    })
}

/// Whether `c` is a letter of another alphabet that looks like an ASCII one.
fn poses_as_latin(c: char) -> bool {
    matches!(c.script(), Script::Cyrillic | Script::Greek | Script::Armenian | Script::Cherokee)
        && skeleton(c.encode_utf8(&mut [0; 4])).all(|like| like.is_ascii_alphabetic())
}

/// Whether a word looks all Latin and is not.
pub fn mixes_to_deceive(word: &str) -> bool {
    let foreign = || word.chars().filter(|c| c.is_alphabetic() && c.script() != Script::Latin);
    !word.is_ascii()
        && word.chars().any(|c| c.is_ascii_alphabetic())
        && foreign().next().is_some()
        && foreign().all(poses_as_latin)
}

pub fn is_under(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|before| before.is_empty() || before.ends_with('.'))
}
