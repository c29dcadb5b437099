//! Tells the person's own words from the files that a host has inlined among them, as `<file name="...">`.

use guard_policy::Places;
use serde::Serialize;

use crate::disk;

const OPENER: &str = "<file name=\"";
const NAME_END: &str = "\">\n";
const CLOSER: &str = "\n</file>";

/// A stretch of a prompt: the text of the file at `path`, or else the person's.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Part<'a> {
    pub text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<&'a str>,
}

/// The parts of `prompt`, which join up to it again.
pub(crate) fn split<'a>(prompt: &'a str, places: &Places) -> Vec<Part<'a>> {
    let (mut parts, mut done, mut searched) = (Vec::new(), 0, 0);
    while let Some(found) = prompt[searched..].find(OPENER) {
        searched += found + OPENER.len();
        let Some((path, rest)) = prompt[searched..].split_once(NAME_END) else { break };
        // An image has its notes on the line of its tag, and no text.
        if path.contains("\">") {
            continue;
        }
        let start = prompt.len() - rest.len();
        searched = start + length(rest, &disk::read_text(&places.absolute(path), rest.len() + 3).unwrap_or_default());
        parts.push(Part { text: &prompt[done..start], path: None });
        parts.push(Part { text: &prompt[start..searched], path: Some(path) });
        done = searched;
    }
    parts.push(Part { text: &prompt[done..], path: None });
    parts
}

/// A file can hold a closing tag of its own. So it ends where the file on disk does, or else at the last such tag.
fn length(rest: &str, on_disk: &str) -> usize {
    let ends_there =
        |text: &&str| !text.is_empty() && rest.strip_prefix(*text).is_some_and(|after| after.starts_with(CLOSER));
    let exact = [on_disk, on_disk.trim_start_matches('\u{feff}')].into_iter().find(ends_there);
    exact.map(str::len).or_else(|| rest.rfind(CLOSER)).unwrap_or(rest.len())
}
