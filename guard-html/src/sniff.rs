//! Whether text of unknown format is a page.

/// Fetch tools put a status line or a few headers before the page.
const MAX_PREAMBLE_LINES: usize = 6;
const MAX_PREAMBLE_BYTES: usize = 1200;

/// Whether `text` starts with a doctype or `<html`, after any comments, XML declaration or short preamble.
pub fn is_page(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim_ascii_start();
    let Some(first_tag) = memchr::memchr(b'<', &text.as_bytes()[..text.len().min(MAX_PREAMBLE_BYTES)]) else {
        return false;
    };
    let (preamble, mut rest) = text.split_at(first_tag);
    // A page that a program or a document merely holds comes after a quote or a fence.
    let is_preamble = preamble.ends_with('\n')
        && !preamble.contains(['`', '{'])
        && !preamble.trim_end().ends_with(['"', '\'', '=', '(']);
    if !preamble.is_empty()
        && (!is_preamble || preamble.lines().filter(|line| !line.trim().is_empty()).count() > MAX_PREAMBLE_LINES)
    {
        return false;
    }
    while let Some((_, closer)) =
        [("<!--", "-->"), ("<?xml", ">")].into_iter().find(|(opener, _)| rest.starts_with(opener))
    {
        rest = rest.split_once(closer).map_or("", |(_, after)| after.trim_ascii_start());
    }
    let after =
        |start: &str| rest.get(..start.len()).filter(|it| it.eq_ignore_ascii_case(start)).map(|_| &rest[start.len()..]);
    after("<html").is_some_and(|rest| rest.starts_with(['>', ' ', '\n', '\r', '\t']))
        || after("<!doctype")
            .is_some_and(|rest| rest.trim_ascii_start().get(..4).is_some_and(|name| name.eq_ignore_ascii_case("html")))
}

#[cfg(test)]
mod tests {
    use super::is_page;

    #[test]
    fn pages_are_told_from_text_that_holds_one() {
        assert!(is_page("\u{feff} <!-- saved -->\n<!DOCTYPE HTML><p>"));
        assert!(is_page("Contents of https://example.com/:\n<html lang=en>"));
        assert!(!is_page("PAGE = \"\"\"\n<html>"));
        assert!(!is_page("Try this:\n```\n<html>"));
        assert!(!is_page("<p>a fragment</p>"));
    }
}
