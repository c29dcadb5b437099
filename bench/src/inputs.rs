//! The files of a folder, and inputs of a chosen size made from them.

use std::fs;
use std::path::{Path, PathBuf};

use guard_scanner::Format;

use crate::Result;

pub const SIZES: [(&str, usize); 5] =
    [("200 B", 200), ("4 KB", 4000), ("100 KB", 100_000), ("2 MiB", 2 << 20), ("20 MiB", 20 << 20)];

pub struct File {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// `None` for a binary document.
    pub text: Option<String>,
}

pub struct Folder {
    pub name: String,
    pub path: PathBuf,
    pub files: Vec<File>,
    /// That of the first file.
    pub extension: String,
}

impl Folder {
    pub fn read(path: &Path) -> Result<Self> {
        let mut files = Vec::new();
        for entry in fs::read_dir(path).map_err(|error| format!("{}: {error}", path.display()))? {
            let path = std::path::absolute(entry?.path())?;
            if path.is_file() {
                let bytes = fs::read(&path)?;
                files.push(File { text: guard_scanner::decode(&bytes, None).ok().map(Into::into), path, bytes });
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.retain(|file| !file.bytes.is_empty());
        let first = files.first().ok_or_else(|| format!("{}: the folder has no files", path.display()))?;
        let extension = first.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let path = std::path::absolute(path)?;
        Ok(Self { name: path.file_name().unwrap_or_default().to_string_lossy().into(), path, files, extension })
    }

    pub fn file_name(&self) -> String {
        format!("input.{}", self.extension)
    }

    pub fn format(&self) -> Format {
        Format::from_name(&self.file_name())
    }

    pub fn is_text(&self) -> bool {
        self.files.iter().all(|file| file.text.is_some())
    }

    pub fn megabytes(&self) -> f64 {
        self.files.iter().map(|file| file.bytes.len()).sum::<usize>() as f64 / 1e6
    }

    /// About `size` bytes of the files, one after another and over again. JSON stays JSON.
    pub fn sized(&self, size: usize) -> String {
        // The two largest sizes are compared, so both are made of the same files.
        let texts = || {
            let mut room = SIZES[3].1.cast_signed();
            let all = self.files.iter().filter_map(|file| file.text.as_deref());
            all.take_while(move |text| {
                let has_room = room > 0;
                room -= text.len().cast_signed();
                has_room
            })
        };
        let mut joined = String::new();
        if self.format() == Format::Json {
            let values: Vec<serde_json::Value> = texts().filter_map(|text| serde_json::from_str(text).ok()).collect();
            let mut pieces = Vec::new();
            values.iter().for_each(|value| split(value, size / 4, &mut pieces));
            for piece in pieces.iter().cycle() {
                if joined.len() + piece.len() + 2 > size {
                    break;
                }
                joined.extend([",", piece]);
            }
            return format!("[{}]", joined.trim_start_matches(','));
        }
        // Pages in a row would be one page with every sheet, so later ones give only their bodies.
        let is_html = self.format() == Format::Html;
        for text in texts().cycle() {
            let body = text.find("<body").filter(|_| is_html && (!joined.is_empty() || size < 50_000));
            let text = &text[body.unwrap_or(0)..];
            joined.push_str(&text[..text.floor_char_boundary(size - joined.len())]);
            if joined.len() + 16 > size {
                break;
            }
            // This closes whatever the file left open.
            joined.push_str(if is_html || self.format() == Format::Markdown {
                "\n\n</object><object>\n\n"
            } else {
                "\n"
            });
            joined.truncate(joined.floor_char_boundary(size));
        }
        joined
    }
}

/// The largest values inside `value` that have at most `size` bytes each.
fn split(value: &serde_json::Value, size: usize, pieces: &mut Vec<String>) {
    match (value.to_string(), value) {
        (text, _) if text.len() <= size => pieces.push(text),
        (_, serde_json::Value::Array(items)) => items.iter().for_each(|item| split(item, size, pieces)),
        (_, serde_json::Value::Object(members)) => members.values().for_each(|item| split(item, size, pieces)),
        _ => {}
    }
}
