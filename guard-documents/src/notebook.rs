//! Jupyter notebooks. Only the insides of strings are cut, so a notebook stays valid.

use std::ops::Range;

use guard_core::{Child, Exposure, Format, Passage, Report};
use guard_json::{strings, syntax};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rules::{ALTERNATIVE, METADATA, NOTE};
use crate::said::Said;

/// How far from its end a notebook says what it is.
const SNIFFED_BYTES: usize = 128;
/// No key deeper than this has a meaning here.
const PATH_DEPTH: usize = 5;

/// Whether the passage is a notebook by its name or its last keys. A broken one is left to the layer for JSON.
pub fn is_notebook(passage: &Passage<'_>) -> bool {
    let text = passage.text();
    let end = || &text[text.floor_char_boundary(text.len().saturating_sub(SNIFFED_BYTES))..];
    let is_sniffed = || passage.format() == Format::Unknown && end().contains("\"nbformat\"");
    (passage.format() == Format::Notebook || is_sniffed()) && syntax::is_json(text)
}

/// A string, or a list of strings that are the lines of one text.
struct Value {
    /// The keys that lead to it.
    path: Vec<String>,
    /// Where the object that holds it starts, and where its cell does.
    object: usize,
    cell: usize,
    literals: Vec<Range<usize>>,
}

impl Value {
    fn write(&self, text: &str, child: &mut Child) {
        self.literals.iter().for_each(|literal| strings::unescape(&text[literal.clone()], literal.start, child));
    }

    fn text(&self, text: &str) -> String {
        unescaped(text, &self.literals)
    }

    fn path(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }
}

fn unescaped(text: &str, literals: &[Range<usize>]) -> String {
    let mut child = Child::new(Exposure::Visible);
    literals.iter().for_each(|literal| strings::unescape(&text[literal.clone()], literal.start, &mut child));
    child.text().to_owned()
}

#[derive(Default)]
struct Notebook {
    keys: Vec<Range<usize>>,
    values: Vec<Value>,
    /// The cells whose source, and those whose outputs, are folded away.
    folded: [FxHashSet<usize>; 2],
}

impl Notebook {
    fn parse(text: &str) -> Self {
        let mut notebook = Self::default();
        // Where each open object starts, and its last key.
        let mut open: Vec<(usize, String)> = Vec::new();
        let (mut done, mut is_new) = (0, true);
        for (literal, _) in strings::literals(text) {
            for (at, byte) in text[done..literal.start].bytes().enumerate() {
                match byte {
                    b'{' => open.push((done + at, String::new())),
                    b'}' => _ = open.pop(),
                    _ => continue,
                }
                is_new = true;
            }
            done = literal.end;
            let cell = open.get(1).map_or(0, |(start, _)| *start);
            let after = text[literal.end + 1..].trim_ascii_start().strip_prefix(':');
            if let Some((after, (_, key))) = after.zip(open.last_mut()) {
                *key = unescaped(text, std::slice::from_ref(&literal));
                key.truncate(key.floor_char_boundary(64));
                let folds = ["source_hidden", "outputs_hidden"].iter().position(|flag| flag == key);
                if let Some(which) = folds.filter(|_| after.trim_ascii_start().starts_with("true")) {
                    notebook.folded[which].insert(cell);
                }
                notebook.keys.push(literal);
                is_new = true;
                continue;
            }
            if std::mem::take(&mut is_new) {
                let path = open.iter().take(PATH_DEPTH).map(|(_, key)| key.clone()).collect();
                let object = open.last().map_or(0, |(start, _)| *start);
                notebook.values.push(Value { path, object, cell, literals: Vec::new() });
            }
            notebook.values.last_mut().into_iter().for_each(|value| value.literals.push(literal.clone()));
        }
        notebook
    }
}

fn child(exposure: Exposure, format: Format) -> Child {
    Child::new(exposure).with_format(format).escaped_by(strings::escape)
}

pub fn inspect(passage: &Passage<'_>, report: &mut Report<'_>) {
    let text = passage.text();
    report.claim(strings::rejoins);
    let notebook = Notebook::parse(text);
    let mut markdown_cells = FxHashSet::default();
    // What the richer forms of each output say. A viewer shows the plain form only if there is none.
    let mut richer: FxHashMap<usize, Said> = FxHashMap::default();
    let mut pictures = FxHashSet::default();
    for value in &notebook.values {
        match value.path()[..] {
            ["cells", "cell_type"] if value.text(text) == "markdown" => _ = markdown_cells.insert(value.cell),
            ["cells", "outputs", "data", "text/html" | "text/markdown"] => {
                richer.entry(value.object).or_default().add_markup(&value.text(text));
            }
            ["cells", "outputs", "data", other] if other != "text/plain" => _ = pictures.insert(value.object),
            _ => {}
        }
    }
    let mut metadata = child(Exposure::Aside, Format::Text).batch();
    for value in &notebook.values {
        let (format, is_output) = match value.path()[..] {
            ["cells", "source"] if markdown_cells.contains(&value.cell) => (Format::Markdown, false),
            ["cells", "source"] => (Format::Text, false),
            ["cells", "outputs", "data", "text/plain"] if richer.contains_key(&value.object) => {
                fallback(text, value, &richer[&value.object], &mut metadata, report);
                continue;
            }
            ["cells", "outputs", "data", kind @ ("text/html" | "text/markdown" | "image/svg+xml" | "text/latex")] => {
                (Format::from_media_type(kind), true)
            }
            ["cells", "outputs", "data", "text/plain"] if !pictures.contains(&value.object) => (Format::Text, true),
            ["cells", "outputs", "text" | "traceback" | "evalue"] => (Format::Text, true),
            _ => {
                value.write(text, &mut metadata);
                metadata.end_part(Some(METADATA));
                continue;
            }
        };
        let is_folded = notebook.folded[usize::from(is_output)].contains(&value.cell);
        let mut shown = child(if is_folded { Exposure::Aside } else { Exposure::Visible }, format);
        value.write(text, &mut shown);
        shown.end_part(is_folded.then_some(NOTE));
        report.child(&mut shown);
    }
    for key in notebook.keys {
        strings::unescape(&text[key.clone()], key.start, &mut metadata);
        metadata.end_part(Some(METADATA));
    }
    report.child(&mut metadata);
}

/// The lines of a plain form that say more than the richer one are hidden, and the others are an aside.
fn fallback(text: &str, value: &Value, said: &Said, asides: &mut Child, report: &mut Report<'_>) {
    let mut hidden = child(Exposure::Hidden, Format::Text);
    for line in &value.literals {
        let is_repeat = unescaped(text, std::slice::from_ref(line)).lines().all(|line| said.covers(line));
        strings::unescape(&text[line.clone()], line.start, if is_repeat { asides } else { &mut hidden });
    }
    asides.end_part(Some(ALTERNATIVE));
    hidden.end_part(Some(ALTERNATIVE));
    report.child(&mut hidden);
}
