//! What the person is asked about a call. Whatever comes from the model or from content is spelled out as plain text.

use guard_core::{Verdict, spell};

use crate::call::Study;
use crate::concern::Concern;
use crate::seen::How;
use crate::{Digest, Session, address, notice};

const MAX_CALL_CHARS: usize = 2000;
const MAX_LISTED: usize = 5;

/// A call that needs a yes.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question {
    /// The call, as a person reads it.
    pub call: String,
    /// Why it is asked about, where the taint came from, and what in the call came from content.
    pub reason: String,
    /// The entries of `safeCommands` that would let it by, if any would.
    pub safe_commands: Vec<String>,
    /// What is the same when the call is made again.
    pub identity: Digest,
}

impl Question {
    pub(crate) fn new(session: &Session, study: &Study<'_>, concerns: &[Concern]) -> Self {
        let whys = distinct(concerns.iter().map(|concern| concern.why.clone()));
        let mut reason = format!("This needs a yes because {}.", listed(&whys, "; "));
        if let Some(taint) = session.taint() {
            let flag =
                if taint.verdict >= Verdict::Likely { format!(", flagged {}", taint.verdict) } else { String::new() };
            reason += &format!("\nUntrusted content came from {}{flag}.", taint.source);
        }
        let borrowed = from_content(session, study);
        if !borrowed.is_empty() {
            reason += &format!("\nFrom content, and not from the person: {}", listed(&borrowed, ", "));
        }
        let safe_commands: Option<Vec<String>> = concerns.iter().map(|concern| concern.safe_command.clone()).collect();
        let safe_commands = distinct(safe_commands.into_iter().flatten());
        Self { call: describe(study), reason, safe_commands, identity: study.identity() }
    }

    /// The whole question.
    pub fn text(&self) -> String {
        format!("{}\n\n{}", self.call, self.reason)
    }

    /// What the model is told where nobody can be asked: the reason, and the ways out.
    pub fn denial(&self) -> String {
        let mut ways = "run `guard-cli approve` in a terminal to let it through once".to_owned();
        if !self.safe_commands.is_empty() {
            let entries = serde_json::Value::from(self.safe_commands.clone());
            ways += &format!(", or add `safeCommands = {entries}` to guard's settings");
        }
        format!("guard denied this call, since nobody can be asked. {}\nTell the person, who can {ways}.", self.reason)
    }
}

fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut known = std::collections::HashSet::new();
    items.filter(|item| known.insert(item.clone())).collect()
}

fn listed(items: &[String], separator: &str) -> String {
    match items.split_at_checked(MAX_LISTED) {
        Some((first, rest @ [_, ..])) => format!("{}{separator}and {} more", first.join(separator), rest.len()),
        _ => items.join(separator),
    }
}

/// Line ends become a visible sign, so that no line of a call passes for one of guard's or scrolls another away.
fn describe(study: &Study<'_>) -> String {
    let whole = study.command.as_ref().map_or_else(|| study.call.input.to_string(), |(text, ..)| text.clone());
    let line = spell::excerpt(&whole.trim().replace('\n', " \u{21b5} "), usize::MAX);
    let tool = notice::source_name(study.call.tool);
    match line.char_indices().nth(MAX_CALL_CHARS) {
        Some((end, _)) => {
            format!("{tool}: {} [and {} more characters, not shown]", &line[..end], line[end..].chars().count())
        }
        None => format!("{tool}: {line}"),
    }
}

/// The URLs and accounts in a call that content has, and the person's prompts do not.
fn from_content(session: &Session, study: &Study<'_>) -> Vec<String> {
    let seen = &session.seen;
    let is_borrowed =
        |key: &str| !seen.has(How::Named, key) && (seen.has(How::Planted, key) || seen.has(How::Offered, key));
    let texts = || study.arguments.iter().map(|argument| argument.text);
    let urls = texts()
        .flat_map(address::urls)
        .filter(|it| address::parse(it).is_some_and(|url| is_borrowed(address::identity(&url))));
    let accounts = texts().flat_map(address::accounts).filter(|account| is_borrowed(&account.to_lowercase()));
    distinct(urls.chain(accounts).map(|text| spell::excerpt(text, 120)))
}
