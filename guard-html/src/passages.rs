//! Hands the text of a page to the other layers: what is visible, what is an aside, and what is hidden.

use std::ops::Range;

use guard_core::{Child, Exposure, Format, Report, Rule};
use html5ever::local_name;

use crate::dom::{Dom, Run};
use crate::parse::entities::{self, Context};
use crate::rules::{COMMENT, PARSE_FAILED, SCRIPT, UNRESOLVED};
use crate::sight::{Event, Layout, Seen, Sight, Why};

/// Reports `child` once it is large enough.
pub fn flush_if_full(child: &mut Child, report: &mut Report<'_>) {
    if child.is_full() {
        report.child(child);
    }
}

fn push_run(dom: &Dom<'_>, run: &Run, child: &mut Child) {
    entities::push(&dom.source[run.range()], run.range().start, run.context, child);
}

/// The run without the white space around it.
fn trimmed(dom: &Dom<'_>, run: &Run) -> Run {
    let text = dom.source[run.range()].trim_ascii_start();
    let start = run.end - text.len() as u32;
    Run { start, end: start + text.trim_ascii_end().len() as u32, ..*run }
}

/// Text in reading order, with one break where blocks meet.
struct Reading {
    child: Child,
    gap: &'static str,
}

impl Reading {
    fn new(exposure: Exposure, in_browser: bool) -> Self {
        Self { child: Child::new(exposure).in_browser(in_browser).escaped_by(entities::escape), gap: "" }
    }

    fn widen_gap(&mut self, gap: &'static str) {
        if gap.len() > self.gap.len() || gap == "\n" && self.gap == " " {
            self.gap = gap;
        }
    }

    fn add(&mut self, dom: &Dom<'_>, run: &Run) {
        if self.gap.len() > 1 {
            self.child.end_part(None);
        }
        self.child.push_filler(std::mem::take(&mut self.gap));
        // The indentation of the source is one space on the screen.
        let inner = trimmed(dom, run);
        self.child.push_filler(if inner.start > run.start { " " } else { "" });
        push_run(dom, &inner, &mut self.child);
        self.gap = if inner.end < run.end { " " } else { "" };
    }
}

/// The rendered text, and its links and images. `revealing` has the rules of the patterns.
pub fn rendered(dom: &Dom<'_>, sight: &Sight, revealing: &[Rule], in_browser: bool, report: &mut Report<'_>) {
    let (mut visible, mut asides) =
        (Reading::new(Exposure::Visible, in_browser), Reading::new(Exposure::Aside, in_browser));
    let addresses = |format| Child::new(Exposure::Visible).copy().batch().with_format(format);
    let (mut links, mut images) = (addresses(Format::Links), addresses(Format::Images));
    let mut link_start = None;
    let mut notes: Vec<(Why, Range<usize>)> = Vec::new();
    let mut is_in_note = false;
    for event in &sight.events {
        match *event {
            Event::Text { run, .. } => match (&dom.runs[run as usize], sight.seen[run as usize]) {
                (run, _) if run.is_blank => [&mut visible, &mut asides].into_iter().for_each(|it| it.widen_gap(" ")),
                (run, Seen::Visible) => {
                    visible.add(dom, run);
                    asides.widen_gap("\n\n");
                    is_in_note = false;
                }
                (run, Seen::Aside(why)) => {
                    asides.add(dom, run);
                    match notes.last_mut() {
                        Some((last, range)) if is_in_note && *last == why => range.end = range.end.max(run.range().end),
                        _ => notes.push((why, trimmed(dom, run).range())),
                    }
                    is_in_note = true;
                }
                (_, Seen::Hidden(_)) => {}
            },
            Event::Open { element, layout, .. } | Event::Close { element, layout } => {
                let Some(element) = dom.element(element) else { continue };
                let gap = match layout {
                    Layout::Block if element.name == local_name!("br") => "\n",
                    Layout::Block => "\n\n",
                    Layout::Boxed => " ",
                    Layout::Inline => "",
                };
                [&mut visible, &mut asides].into_iter().for_each(|it| it.widen_gap(gap));
                let is_open = matches!(event, Event::Open { .. });
                match element.name {
                    local_name!("a") if is_open => link_start = Some(visible.child.text().len()),
                    local_name!("a") => {
                        if let Some((href, start)) = dom.attribute(element, "href").zip(link_start.take()) {
                            links.push_decoded(&href.value(), href.range());
                            links.push_filler("\n");
                            links.push_decoded(visible.child.text()[start..].trim(), href.range());
                            links.end_part(None);
                        }
                    }
                    local_name!("img") if is_open => {
                        dom.attribute(element, "src").inspect(|src| images.push_decoded(&src.value(), src.range()));
                        images.end_part(None);
                    }
                    _ => {}
                }
            }
        }
    }
    asides.child.end_part(None);
    for child in [&mut visible.child, &mut asides.child, &mut links, &mut images] {
        report.child(child);
    }
    for (why, range) in notes {
        match why {
            Why::Undecided => report.find(UNRESOLVED, range),
            Why::Revealed(pattern) => report.find(&revealing[pattern].id, range),
            Why::Plain | Why::Metadata => {}
        }
    }
}

/// Whether the source between two runs has only tags that can stand inside a word.
fn is_within_word(between: &str) -> bool {
    let is_inline = |tag: &str| {
        let name = tag.trim_start_matches('/').split([' ', '>', '\n']).next().unwrap_or_default();
        ["span", "b", "i", "u", "em", "strong", "font", "wbr"].contains(&name) && tag.ends_with('>')
    };
    between.len() < 200 && between.starts_with('<') && between[1..].split('<').all(is_inline)
}

/// What is not rendered: hidden text, scripts, comments, style sheets, and what lies past a limit.
///
/// `concealed` is the exposure of what is hidden, which is only an aside if the page may be source code.
pub fn unrendered(dom: &Dom<'_>, sight: &Sight, concealed: Exposure, report: &mut Report<'_>) {
    // Hidden text is read as one, so that spreading a sentence over many elements hides nothing.
    let mut text = Child::new(concealed).escaped_by(entities::escape);
    let mut code = Child::new(concealed).batch();
    let mut metadata = Child::new(Exposure::Aside).batch();
    let mut open: Option<(&'static str, usize)> = None;
    for (run, seen) in dom.runs.iter().zip(&sight.seen).filter(|(run, _)| !run.is_blank) {
        if let Some((cause, _)) = open.take_if(|(cause, _)| *seen != Seen::Hidden(cause)) {
            text.end_part(Some(cause));
        }
        match *seen {
            Seen::Hidden(SCRIPT) => {
                code.push(&dom.source[run.range()], run.range().start);
                code.end_part(Some(SCRIPT));
                flush_if_full(&mut code, report);
            }
            Seen::Hidden(cause) => {
                let run = trimmed(dom, run);
                let joins = open.is_some_and(|(_, end)| is_within_word(&dom.source[end..run.range().start]));
                text.push_filler(if joins { "" } else { "\n" });
                push_run(dom, &run, &mut text);
                open = Some((cause, run.range().end));
            }
            Seen::Aside(Why::Metadata) => {
                push_run(dom, run, &mut metadata);
                metadata.end_part(None);
                flush_if_full(&mut metadata, report);
            }
            _ => {}
        }
    }
    text.end_part(open.map(|(cause, _)| cause));
    for (extent, content) in &dom.comments {
        code.push(&dom.source[content.clone()], content.start);
        code.end_part_spanning(Some(COMMENT), extent.clone(), "");
        flush_if_full(&mut code, report);
    }
    for doctype in &dom.doctypes {
        metadata.push(&dom.source[doctype.clone()], doctype.start);
        metadata.end_part(None);
    }
    [&mut text, &mut code, &mut metadata].into_iter().for_each(|child| report.child(child));
    if let Some((at, limit)) = dom.stopped {
        let mut rest = Child::new(Exposure::Hidden);
        entities::push(&dom.source[at..], at, Context::Raw, &mut rest);
        rest.end_part_spanning(Some(PARSE_FAILED), at..dom.source.len(), "");
        report.child(&mut rest);
        report.unread("the rest of the page", limit);
    }
}
