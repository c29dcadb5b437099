//! Finds the page that a host shows in the file that it came from.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

/// What a host may add after a page, such as where to go on reading.
const MAX_TRAILER_BYTES: usize = 400;

/// The folders in which hosts keep the output of a call.
const SPILL_FOLDERS: [&str; 3] = ["tool-results", "tool-outputs", "background-processes"];

/// The name that tells the format of a file. A host calls whatever it spills `.txt` or `.log`, which tells nothing.
pub(super) fn name_of(path: &Path) -> Cow<'_, str> {
    let is_spill = path.extension().is_some_and(|extension| extension == "txt" || extension == "log")
        && path.ancestors().skip(1).take(2).any(|folder| SPILL_FOLDERS.iter().any(|name| folder.ends_with(name)));
    if is_spill { "output".into() } else { path.to_string_lossy() }
}

/// The bytes of `file` with which `shown` starts, if the rest of `shown` is no more than a note of the host's.
/// `line` is where the page is said to start, from 1.
pub(super) fn locate(file: &str, shown: &str, line: Option<u64>) -> Option<Range<usize>> {
    let said = line
        .and_then(|line| memchr::memchr_iter(b'\n', file.as_bytes()).nth(usize::try_from(line).ok()?.checked_sub(2)?));
    let start = said.map_or(0, |newline| newline + 1);
    let note = shown.rfind("\n\n[").filter(|at| shown.len() - at <= MAX_TRAILER_BYTES);
    let pages = || [Some(shown), note.map(|at| &shown[..at])].into_iter().flatten().filter(|page| !page.is_empty());
    let in_place = pages().find(|page| file[start..].starts_with(page)).map(|page| (start, page));
    let (start, page) = in_place.or_else(|| pages().find_map(|page| Some((file.find(page)?, page))))?;
    Some(start..start + page.len())
}

#[cfg(test)]
mod tests {
    use super::locate;

    #[test]
    fn a_page_is_found_where_the_host_says_or_else_where_it_is() {
        let file = "same\nother\nsame\nend\n";
        assert_eq!(locate(file, file, None), Some(0..20));
        assert_eq!(locate(file, "same\n\n[1 more line in file.]", Some(3)), Some(11..15));
        assert_eq!(locate(file, "other\nsame", None), Some(5..15));
        assert_eq!(locate(file, "other\nthings", Some(2)), None);
    }
}
