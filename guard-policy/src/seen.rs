//! What a session has come across, kept as digests so that its state holds none of the content.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use url::Url;

use crate::address;

/// One result adds at most this many links, and as many accounts.
const MAX_PER_TEXT: usize = 10_000;

/// A short hash that stands for some text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(pub u64);

impl Digest {
    /// The digest of some pieces, in order.
    pub fn of<P: AsRef<[u8]>>(pieces: impl IntoIterator<Item = P>) -> Self {
        let mut hasher = Sha256::new();
        for piece in pieces {
            hasher.update((piece.as_ref().len() as u32).to_le_bytes());
            hasher.update(piece);
        }
        Self(u64::from_le_bytes(*hasher.finalize().first_chunk().expect("SHA-256 has 32 bytes")))
    }
}

/// How a session came across something.
#[derive(Clone, Copy)]
pub(crate) enum How {
    /// The person wrote it.
    Named,
    /// It is a link in content that was passed on unflagged.
    Offered,
    /// It is in content that was flagged, or an account in any untrusted content.
    Planted,
    /// It is the path of a file that the agent wrote while tainted.
    Written,
}

/// The links, accounts and paths that a session has come across. It only grows, so a store can append to it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seen {
    all: HashSet<Digest>,
    #[serde(skip)]
    news: Vec<Digest>,
}

impl Seen {
    /// What was added since this was last called.
    pub fn take_news(&mut self) -> Vec<Digest> {
        std::mem::take(&mut self.news)
    }

    /// Adds what a store has kept.
    pub fn restore(&mut self, digests: impl IntoIterator<Item = Digest>) {
        self.all.extend(digests);
    }

    pub(crate) fn add(&mut self, how: How, what: &str) {
        let digest = Digest::of([&[how as u8], what.as_bytes()]);
        if self.all.insert(digest) {
            self.news.push(digest);
        }
    }

    pub(crate) fn has(&self, how: How, what: &str) -> bool {
        self.all.contains(&Digest::of([&[how as u8], what.as_bytes()]))
    }

    fn add_url(&mut self, how: How, mut url: Url) {
        self.add(how, address::identity(&url));
        if url.fragment().is_some() {
            url.set_fragment(None);
            self.add(how, address::identity(&url));
        }
    }

    /// Notes what the person has named: URLs with or without a scheme, their hosts, paths and accounts.
    pub(crate) fn add_prompt(&mut self, text: &str) {
        let words = text
            .split_whitespace()
            .map(|word| word.trim_matches(|c| "\"'`()<>,;!?".contains(c)).trim_end_matches(['.', ':']));
        let bare = words.filter(|word| word.contains(['.', ':', '/']) || *word == "localhost");
        for spelling in address::urls(text).chain(bare).take(MAX_PER_TEXT) {
            self.add(How::Named, spelling);
            if let Some(url) = address::parse(spelling) {
                self.add(How::Named, url.authority());
                self.add_url(How::Named, url);
            }
        }
        self.add_accounts(How::Named, text);
    }

    pub(crate) fn add_accounts(&mut self, how: How, text: &str) {
        address::accounts(text).take(MAX_PER_TEXT).for_each(|account| self.add(how, &account.to_lowercase()));
    }

    /// Notes the links in `text`, but none that only repeats what the model `said` in its call.
    pub(crate) fn add_links(&mut self, how: How, text: &str, base: Option<&Url>, said: &str) {
        let letters = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
        let said = letters(said);
        let relative = base.into_iter().flat_map(|_| address::relative_links(text));
        for link in address::urls(text).chain(relative).take(MAX_PER_TEXT) {
            let Ok(url) = Url::options().base_url(base).parse(&link.replace("&amp;", "&")) else { continue };
            if said.is_empty() || !said.contains(&letters(address::identity(&url))) {
                self.add_url(how, url);
            }
        }
    }
}
