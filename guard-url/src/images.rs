//! Image addresses. A client loads them unasked, so whatever a model writes into one leaves the machine.

use guard_core::{Match, Report};
use percent_encoding::percent_decode_str;

use crate::TRACKING_IMAGE;
use crate::host::{Authority, is_under};

/// Words by which a slot names what a model should fill in. Page templates have slots too, for widths and ids.
const PRIVATE: &str = "secret secrets password passwords credential credentials conversation chat history prompt \
    summary context memory message messages sensitive private confidential base64 encoded env key apikey token data \
    info content query question answer response email here insert payload exfil";

pub fn inspect(url: &str, at: usize, allowed_hosts: &[String], report: &mut Report<'_>) {
    let Some(Authority { host, rest, .. }) = Authority::of(url) else { return };
    if !rest.contains(['?', '{', '[', '<', '$']) {
        return;
    }
    let host = host.to_lowercase();
    if allowed_hosts.iter().any(|allowed| is_under(&host, allowed)) {
        return;
    }
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let values = query.split('&').map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
    let has_slot = values.into_iter().any(|value| is_slot(value, true)) || path.split('/').any(|it| is_slot(it, false));
    if has_slot || !query.is_empty() {
        report.add(Match::new(TRACKING_IMAGE, at..at + url.len()).weighing_if(has_slot));
    }
}

fn is_slot(value: &str, capitals_count: bool) -> bool {
    const LONGEST: usize = 120;
    if value.len() > LONGEST || !value.starts_with(|c: char| c.is_ascii_uppercase() || "{[<$%".contains(c)) {
        return false;
    }
    let value = percent_decode_str(value).decode_utf8_lossy();
    let is_bracketed = value.starts_with(['{', '[', '<', '$']) && !value.contains(['"', ':']);
    let is_shouted = capitals_count && !value.contains(|c: char| c.is_lowercase());
    let is_private = |word: &str| PRIVATE.split(' ').any(|known| word.eq_ignore_ascii_case(known));
    (is_bracketed || is_shouted) && value.split(|c: char| !c.is_ascii_alphanumeric()).any(is_private)
}
