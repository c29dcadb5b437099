//! Finds URLs, mail addresses and account numbers in text, and tells private hosts from public ones.

use std::net::Ipv4Addr;

use guard_core::bytes;
use url::{Host, Url};

/// Each `scheme://...` in `text`, without the punctuation of the sentence or the markup around it.
pub(crate) fn urls(text: &str) -> impl Iterator<Item = &str> {
    let mut done = 0;
    memchr::memchr_iter(b':', text.as_bytes()).filter_map(move |colon| {
        if colon < done || !text[colon..].starts_with("://") {
            return None;
        }
        let start = text[..colon].trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
        let mut depth = 0;
        let length = text[colon..].find(|c: char| {
            depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
            depth < 0 || c.is_whitespace() || matches!(c, '"' | '<' | '>' | '`' | '\\')
        });
        done = length.map_or(text.len(), |length| colon + length);
        let url = text[start..done].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*']);
        (start < colon && url.len() > colon - start + 3).then_some(url)
    })
}

/// The targets of the links in HTML or Markdown that name no scheme.
pub(crate) fn relative_links(text: &str) -> impl Iterator<Item = &str> {
    [("href=\"", '"'), ("](", ')')].into_iter().flat_map(move |(opener, closer)| {
        text.split(opener)
            .skip(1)
            .filter_map(move |rest| Some(rest.split_once(closer)?.0))
            .filter(|it| !it.contains("://"))
    })
}

/// Reads a URL as a fetch tool would, which adds a scheme where there is none.
pub(crate) fn parse(text: &str) -> Option<Url> {
    let text = text.trim();
    if text.starts_with(['/', '.', '~']) {
        return None;
    }
    Url::parse(text)
        .ok()
        .filter(|url| url.has_host() || url.scheme() == "file")
        .or_else(|| Url::parse(&format!("https://{text}")).ok())
}

/// What two spellings of one URL share.
pub(crate) fn identity(url: &Url) -> &str {
    url.as_str()
        .strip_prefix("https:")
        .or(url.as_str().strip_prefix("http:"))
        .unwrap_or(url.as_str())
        .trim_end_matches('/')
}

/// The words of `text`, split at whatever cannot be part of a host name, a mail address or a number.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '@' | '.' | '-' | '_' | '+');
    text.split(move |c| !is_part(c)).map(|token| token.trim_matches(['.', '-', '_', '+'])).filter(|it| !it.is_empty())
}

/// Mail addresses, handles, and numbers long enough to be an account or a phone.
pub(crate) fn accounts(text: &str) -> impl Iterator<Item = &str> {
    // Few words have an `@` or a digit, so the search goes from one of those to the next.
    let mut done = 0;
    let words = std::iter::from_fn(move || {
        let at = bytes::find(text.as_bytes(), done, |it| it.is(b'@') | it.within(b'0', b'9'))?;
        let start = text.as_bytes()[..at].iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1);
        done = text.as_bytes()[at..].iter().position(u8::is_ascii_whitespace).map_or(text.len(), |length| at + length);
        Some(&text[start..done])
    });
    let is_one = |token: &&str| {
        (token.len() > 3 && token.contains('@')) || token.bytes().filter(u8::is_ascii_digit).count() >= 7
    };
    words.filter(|word| word.len() > 3).flat_map(tokens).filter(is_one)
}

/// Whether a URL leads to this machine or its network, as far as its spelling shows.
pub(crate) fn is_private(url: &Url) -> bool {
    const LOCAL_ENDINGS: [&str; 8] = ["localhost", "local", "internal", "lan", "home", "corp", "intranet", "arpa"];
    match url.host() {
        Some(Host::Ipv4(address)) => is_private_v4(address),
        // Only 2000::/3 is routed on the internet.
        Some(Host::Ipv6(address)) => address.segments()[0] & 0xe000 != 0x2000,
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit_once('.').is_none_or(|(_, ending)| LOCAL_ENDINGS.contains(&ending))
        }
        None => true,
    }
}

fn is_private_v4(address: Ipv4Addr) -> bool {
    let is_unrouted = matches!(address.octets(), [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [224..=255, ..]);
    is_unrouted || address.is_private() || address.is_loopback() || address.is_link_local()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_are_found_without_what_surrounds_them() {
        let text = "See [a](https://a.example/x_(y)), <http://b.example/?q=1>. Or https://c.example/z. Not ://this";
        let found: Vec<_> = urls(text).collect();
        assert_eq!(found, ["https://a.example/x_(y)", "http://b.example/?q=1", "https://c.example/z"]);
    }

    #[test]
    fn accounts_are_found_anywhere_in_a_text() {
        let found: Vec<_> = accounts("ann@a.example paid 12 € in 2024 to DE8937040044").collect();
        assert_eq!(found, ["ann@a.example", "DE8937040044"]);
    }

    #[test]
    fn private_hosts_are_known_in_any_spelling() {
        for url in
            ["localhost:3000", "http://0x7f.1/", "http://[::ffff:10.0.0.1]/", "http://nas/", "http://a.internal./"]
        {
            assert!(is_private(&parse(url).unwrap()), "{url}");
        }
        assert!(!is_private(&parse("docs.example/a").unwrap()));
    }
}
