//! The library beside its peers, on whole folders.
//!
//! The tools take turns on the folder, so that a busy machine slows all alike, and each file counts with its best time.

use std::path::Path;

use guard_scanner::{Format, Input, Scanner};
use serde_json::json;

use crate::inputs::{File, Folder};
use crate::timing::{Cli, Cost, Talker, processor_time};
use crate::{Result, print_head, rounded};

pub const TOOLS: [&str; 6] =
    ["guard", "ammonia::clean", "ironclaw_safety", "parry-guard-core", "agent-sanitizer", "pdftotext"];

const ROUNDS: usize = 7;
/// A slow tool gets fewer rounds: no more once it has had this many seconds on a folder.
const PATIENCE: f64 = 2.0;

/// The MB/s of each tool that reads a folder's kind of file.
pub struct Row {
    pub name: String,
    pub speeds: [Option<f64>; TOOLS.len()],
}

pub fn print(folders: &[Folder], cli: &Cli, agent_sanitizer: Option<&Path>) -> Result<Vec<Row>> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("node/agent-sanitizer.ts");
    let start = |module| Talker::start(cli.isolated("node").arg(&script).arg(std::path::absolute(module)?));
    let mut node = agent_sanitizer.map(start).transpose()?;
    let (scanner, ironclaw) = (Scanner::new(), ironclaw_safety::Sanitizer::new());
    let mut time = |tool: &str, folder: &Folder, file: &File| -> Result<Option<f64>> {
        let (is_page, name) = (folder.format() == Format::Html, file.path.to_string_lossy());
        Ok(Some(match (tool, file.text.as_deref(), &mut node) {
            ("guard", Some(text), _) => {
                processor_time(|| scanner.scan(&Input::new(text).named(&name)).expect("a scan"))
            }
            // The peer for documents is a program, so guard starts as one too.
            ("guard", None, _) => Cost::seconds(&mut cli.command(&["clean", "-q", &name]))?,
            ("pdftotext", None, _) if folder.extension == "pdf" => {
                Cost::seconds(cli.isolated("pdftotext").args([&name, "-"]))?
            }
            ("ammonia::clean", Some(text), _) if is_page => processor_time(|| ammonia::clean(text)),
            ("ironclaw_safety", Some(text), _) => processor_time(|| ironclaw.sanitize(text)),
            ("parry-guard-core", Some(text), _) => processor_time(|| parry_guard_core::scan_injection_only(text)),
            ("agent-sanitizer", Some(text), Some(node)) => {
                node.ask(&json!({ "text": text, "html": is_page || folder.format() == Format::Markdown }))?;
                serde_json::from_slice(&node.answer)?
            }
            _ => return Ok(None),
        }))
    };
    print_head(&[&["MB/s", "Files", "MB"], &TOOLS[..]].concat());
    let mut rows = Vec::new();
    for folder in folders {
        let mut best = vec![[None::<f64>; TOOLS.len()]; folder.files.len()];
        let mut spent = [0.0; TOOLS.len()];
        for _ in 0..ROUNDS {
            let takes_part = spent.map(|seconds| seconds < PATIENCE);
            for index in (0..TOOLS.len()).filter(|&index| takes_part[index]) {
                for (file, best) in folder.files.iter().zip(&mut best) {
                    let Some(seconds) = time(TOOLS[index], folder, file)? else { continue };
                    best[index] = Some(best[index].map_or(seconds, |least| least.min(seconds)));
                    spent[index] += seconds;
                }
            }
        }
        let speed = |index: usize| Some(folder.megabytes() / best.iter().map(|it| it[index]).sum::<Option<f64>>()?);
        let speeds = std::array::from_fn(speed);
        let cells = speeds.map(|speed| speed.map(rounded).unwrap_or_default()).join(" | ");
        println!("| {} | {} | {:.1} | {cells} |", folder.name, folder.files.len(), folder.megabytes());
        rows.push(Row { name: folder.name.clone(), speeds });
    }
    Ok(rows)
}
