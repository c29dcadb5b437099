//! The tools `fetch` and `read_document`.

use guard_fetch::Fetcher;
use guard_policy::{Places, Policy};
use guard_scanner::{Content, Origin};
use serde_json::{Value, json};

use crate::disk;
use crate::result::Material;

/// How much of a result is shown at once. Hosts shorten a longer one themselves, or move it to a file.
pub(in crate::mcp) const SHOWN_BYTES: usize = 36_000;
const MAX_FILE_BYTES: usize = 64 << 20;

/// A text, or else material that takes the text's place; or why there is neither.
type Outcome = Result<(String, Option<Material>), String>;

pub(super) fn definitions() -> Value {
    let string = |description: &str| json!({ "type": "string", "description": description });
    let offset = "To read on in the text file that a long result names: the line to start at";
    json!([
        {
            "name": "fetch",
            "description": "Fetches a web page or a document, and gives it as Markdown, without the text that a person would not see.",
            "inputSchema": { "type": "object", "properties": { "url": string("An http or https URL") }, "required": ["url"] },
            "annotations": { "readOnlyHint": true, "openWorldHint": true },
        },
        {
            "name": "read_document",
            "description": "Reads a PDF, Office, mail, HTML or text file, and gives its text, without the text that a person would not see.",
            "inputSchema": {
                "type": "object",
                "properties": { "path": string("The file's path"), "offset": { "type": "integer", "description": offset } },
                "required": ["path"],
            },
            "annotations": { "readOnlyHint": true, "openWorldHint": false },
        },
    ])
}

pub(in crate::mcp) struct Tools {
    fetcher: Fetcher,
    places: Places,
}

impl Tools {
    pub fn new(policy: &Policy) -> Self {
        let places = Places::new(&policy.places().cwd, &policy.places().home);
        Self { fetcher: Fetcher::new().linked_styles(policy.settings().linked_styles), places }
    }

    /// `None` if there is no such tool.
    pub(super) fn run(&self, tool: &str, arguments: &Value) -> Option<Outcome> {
        let string = |key: &str| arguments[key].as_str().ok_or(format!("`{key}` must be a string"));
        match tool {
            "fetch" => Some(string("url").and_then(|url| self.fetch(url))),
            "read_document" => Some(string("path").and_then(|path| self.read(path, &arguments["offset"]))),
            _ => None,
        }
    }

    fn fetch(&self, url: &str) -> Outcome {
        let page = self.fetcher.fetch(url).map_err(|error| format!("The page could not be fetched: {error}"))?;
        Ok((String::new(), Some(Material::Page(page))))
    }

    fn read(&self, path: &str, offset: &Value) -> Outcome {
        let fault = |cause: &dyn std::fmt::Display| format!("The file could not be read: {cause}");
        let path = self.places.absolute(path);
        let bytes = disk::read_file(&path, MAX_FILE_BYTES).map_err(|error| fault(&error))?;
        let name = path.to_string_lossy().into_owned();
        let content = Content::read(&bytes, Origin::named(&name)).map_err(|error| fault(&error))?.into_owned();
        match (offset.as_u64(), &content) {
            (None, _) if !offset.is_null() => Err("`offset` must be the number of a line".to_owned()),
            (Some(line @ 2..), Content::Text(text)) => Ok((lines_from(text, line as usize)?, None)),
            (Some(2..), _) => Err("`offset` is for the text file that a long result names".to_owned()),
            _ => {
                let sheets = guard_fetch::sheets_beside(&content.input().named(&name), &path);
                Ok((String::new(), Some(Material::File { name, content, sheets })))
            }
        }
    }
}

/// As many lines as are shown at once, from the line `first`. The relay finds them in their file, and scans all of that.
fn lines_from(text: &str, first: usize) -> Result<String, String> {
    let (mut page, mut lines) = (String::new(), text.split_inclusive('\n').zip(1..).skip(first - 1));
    page += lines.next().ok_or("The file has fewer lines than `offset`")?.0;
    for (line, number) in lines {
        if page.len() + line.len() > SHOWN_BYTES - 100 {
            return Ok(format!("{page}\n\n[There is more, from offset {number}.]"));
        }
        page += line;
    }
    Ok(page)
}
