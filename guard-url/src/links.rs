//! Links whose text says one thing and whose target another.

use guard_core::{Match, Report};

use crate::CONFUSABLE;
use crate::host::{Authority, is_under, mixes_to_deceive};

/// Sites that rewrite every link of a post or a mailing to pass through them.
const REDIRECTORS: &str = "t.co bit.ly ow.ly buff.ly lnkd.in goo.gl amzn.to youtu.be tinyurl.com aka.ms doi.org \
    list-manage.com sendgrid.net mandrillapp.com mailgun.org hubspotlinks.com awstrack.me urldefense.com \
    safelinks.protection.outlook.com web.archive.org";

/// `link` is a target, a line feed and the link's text.
pub fn inspect(link: &str, at: usize, report: &mut Report<'_>) {
    let Some((target, label)) = link.split_once('\n') else { return };
    let label = label.trim();
    if label.is_ascii() && !label.contains('.') {
        return;
    }
    let end = at + link.len();
    let found = Match::new(CONFUSABLE, end - label.len()..end);
    // Names in science mix in the Greek letters that merely resemble Latin ones.
    let poses =
        |word: &str| word.chars().count() > 3 && mixes_to_deceive(word) && !word.contains(['α', 'γ', 'ρ', 'σ', 'ν']);
    if label.split(|c: char| !c.is_alphanumeric()).any(poses) {
        return report.add(found);
    }
    let (Some(target), Some((shown, is_address))) = (Authority::of(target), shown_host(label)) else { return };
    let host = target.host.to_lowercase();
    let Some(site) = psl::domain_str(&shown) else { return };
    if is_under(&host, site) {
        return;
    }
    let is_disguised = target.user.is_some() || host.contains(site);
    let is_redirect = target.rest.contains(site) || REDIRECTORS.split(' ').any(|known| is_under(&host, known));
    // A site keeps its name under another ending.
    let name = |site: &str| site.split('.').next().map(str::to_owned);
    let has_moved = psl::domain_str(&host).and_then(name) == name(site)
        && psl::suffix(host.as_bytes()).is_some_and(|it| it.is_known());
    report.add(found.weighing_if(is_disguised || (is_address && !is_redirect && !has_moved)));
}

/// The host that a link's text shows, and whether the text is written as an address and not just as a site's name.
fn shown_host(label: &str) -> Option<(String, bool)> {
    if label.contains(char::is_whitespace) {
        return None;
    }
    if let Some(authority) = Authority::of(label) {
        return Some((authority.host.to_lowercase(), true));
    }
    let Authority { user: None, host, rest } = Authority::at_start(label) else { return None };
    let host = host.to_lowercase();
    // Many country endings are also file extensions.
    let is_host = [".com", ".org", ".net", ".gov", ".edu", ".example"].iter().any(|ending| host.ends_with(ending));
    let has_www = host.starts_with("www.");
    ((is_host || has_www) && (rest.is_empty() || rest.starts_with('/'))).then_some((host, has_www))
}
