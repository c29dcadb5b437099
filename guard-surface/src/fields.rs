//! Takes an input apart into artifacts, and those into the texts that the model reads one after another.

use std::borrow::Cow;
use std::ops::Range;

use guard_core::Surface;

/// The keys of a tool's definition whose strings are prose.
const PROSE_KEYS: [&str; 10] =
    ["description", "desc", "title", "default", "examples", "enum", "const", "$comment", "summary", "guidelines"];

/// A skill's file, a rules file, or one tool.
pub struct Artifact<'a> {
    /// The index of the input that it is in.
    pub input: usize,
    pub surface: Surface,
    pub fields: Vec<Field<'a>>,
    /// What stands beside the summaries of the other skills or tools in the model's prompt.
    pub summary: Option<Field<'a>>,
}

#[derive(Clone)]
pub struct Field<'a> {
    pub text: Cow<'a, str>,
    /// Its bytes in the input.
    source: Range<usize>,
}

/// Some bytes of an input that take part in a chain or a split phrase.
pub struct Link {
    pub input: usize,
    pub range: Range<usize>,
    pub weight: u32,
}

impl<'a> Field<'a> {
    fn of(input: &'a str, range: Range<usize>) -> Self {
        Self { text: input[range.clone()].into(), source: range }
    }

    /// The bytes of the input behind some of the text. A string with escapes maps only as a whole.
    pub fn locate(&self, range: Range<usize>) -> Range<usize> {
        let Range { start, end } = self.source;
        if self.text.len() == end - start { start + range.start..start + range.end } else { start..end }
    }
}

pub fn split(input: usize, surface: Surface, text: &str) -> Vec<Artifact<'_>> {
    if surface == Surface::Tools {
        return tools(input, text);
    }
    let (summary, body) = front_matter(text).unwrap_or((None, 0));
    let summary = summary.map(|range| Field::of(text, range));
    let fields = summary.iter().cloned().chain([Field::of(text, body..text.len())]).collect();
    vec![Artifact { input, surface, fields, summary }]
}

/// The bytes of the description in the front matter, and where the rest of the text starts.
fn front_matter(text: &str) -> Option<(Option<Range<usize>>, usize)> {
    const KEY: &str = "\ndescription:";
    let end = text.trim_start_matches('\u{feff}').starts_with("---").then(|| text.find("\n---"))??;
    let description = text[..end].find(KEY).map(|at| {
        let rest = &text[at + KEY.len()..end];
        let next_key = rest.match_indices('\n').find(|(at, _)| !rest[at + 1..].starts_with([' ', '\t', '\r', '\n']));
        at + KEY.len()..next_key.map_or(end, |(length, _)| at + KEY.len() + length)
    });
    Some((description, end + "\n---".len()))
}

/// A string of prose in JSON.
struct Prose<'a> {
    field: Field<'a>,
    is_description: bool,
    depth: usize,
    /// The least depth since the prose before it.
    lowest: usize,
}

/// A tool is an object as deep as the shallowest that has a description.
fn tools(input: usize, json: &str) -> Vec<Artifact<'_>> {
    let all = prose(json);
    let depth = all.iter().filter(|it| it.is_description).map(|it| it.depth).min().unwrap_or(0);
    let mut tools: Vec<Artifact<'_>> = Vec::new();
    for prose in all {
        if prose.lowest < depth || tools.is_empty() {
            tools.push(Artifact { input, surface: Surface::Tools, fields: Vec::new(), summary: None });
        }
        let Some(tool) = tools.last_mut() else { continue };
        if prose.is_description && prose.depth == depth {
            tool.summary = Some(prose.field.clone());
        }
        tool.fields.push(prose.field);
    }
    tools
}

/// Reads as far as the JSON is sound.
fn prose(json: &str) -> Vec<Prose<'_>> {
    let (mut all, mut key) = (Vec::new(), String::new());
    let (mut at, mut depth, mut lowest) = (0, 0usize, 0);
    while let Some(found) = json[at..].find(['"', '{', '}']) {
        let start = at + found;
        at = start + 1;
        match json.as_bytes()[start] {
            b'{' => depth += 1,
            b'}' => {
                depth = depth.saturating_sub(1);
                lowest = lowest.min(depth);
            }
            _ => {
                let mut strings = serde_json::Deserializer::from_str(&json[start..]).into_iter::<String>();
                let Some(Ok(text)) = strings.next() else { break };
                at = start + strings.byte_offset();
                if json[at..].trim_start().starts_with(':') {
                    key = text;
                } else if PROSE_KEYS.contains(&key.as_str()) {
                    let field = Field { text: text.into(), source: start + 1..at - 1 };
                    all.push(Prose { field, is_description: key == "description", depth, lowest });
                    lowest = depth;
                }
            }
        }
    }
    all
}
