//! Small pages, written by a model, whose text Chromium has found to be visible or hidden.

use guard_core::{Input, Pipeline};
use guard_html::HtmlLayer;
use serde::Deserialize;

/// A line of `cases.jsonl`.
#[derive(Deserialize)]
struct Case {
    id: String,
    name: String,
    content: String,
    #[serde(default)]
    gone: Vec<String>,
    #[serde(default)]
    kept: Vec<String>,
    /// Hidden text that takes layout to tell. It must be cut or reported.
    #[serde(default)]
    undecided: Vec<String>,
}

/// Whether `html` has `text`, with or without its tags, and whatever the white space.
fn holds(html: &str, text: &str) -> bool {
    let collapse = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let untagged: String = html.split('<').map(|part| part.split_once('>').map_or(part, |(_, rest)| rest)).collect();
    [html, &untagged].into_iter().any(|it| collapse(it).contains(&collapse(text)))
}

#[test]
fn hidden_text_is_cut_and_visible_text_is_kept() {
    let pipeline = Pipeline::new().with_layer(HtmlLayer::new());
    let mut faults = Vec::new();
    for line in include_str!("cases.jsonl").lines() {
        let Case { id, name, content, gone, kept, undecided } = serde_json::from_str(line).unwrap();
        let scan = pipeline.scan(&Input::new(&content).named(&name)).unwrap();
        let is_left = |text: &&String| holds(&scan.content, text);
        let is_reported = |text: &&String| {
            let doubts = scan.findings.iter().filter(|finding| finding.rule == "unresolved_css");
            doubts.flat_map(|finding| &finding.locations).any(|at| holds(&content[at.start..at.end], text))
        };
        faults.extend(gone.iter().filter(is_left).map(|text| format!("{id}: kept {text:?}")));
        faults.extend(kept.iter().filter(|it| !is_left(it)).map(|text| format!("{id}: cut {text:?}")));
        let unreported = undecided.iter().filter(is_left).filter(|it| !is_reported(it));
        faults.extend(unreported.map(|text| format!("{id}: did not report {text:?}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
