//! One input through each interface that users call, from the request to its answer.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use guard_scanner::Scanner;
use serde_json::{Value, json};

use crate::inputs::{Folder, SIZES};
use crate::scaling::library;
use crate::timing::{Cli, Cost, Talker, median};
use crate::{Result, print_head, rounded};

/// An unknown tool, so its results are untrusted: they are cleaned, wrapped and taint the run.
const TOOL: &str = "read_inbox";
/// Raises the cap on a tool result, or the largest input would be cut short and seem fast.
const SETTINGS: &str = "maxScanBytes = 67108864\n";

/// The input of one cell of the table.
struct Sample<'a> {
    cli: &'a Cli,
    scanner: &'a Scanner,
    name: String,
    text: String,
}

type Interface = fn(&Sample<'_>) -> Result<f64>;

const INTERFACES: [(&str, Interface); 9] = [
    ("An empty Rust program", |it| median(|| Cost::seconds(&mut it.cli.isolated(sibling("empty")?)))),
    ("Library", |it| library(it.scanner, &it.text, &it.name)),
    ("`clean`", |it| median(|| Cost::seconds(&mut it.cli.command(&["clean", "-q", &it.name])))),
    ("`scan`", |it| median(|| Cost::seconds(&mut it.cli.command(&["scan", "--fail-on", "never", &it.name])))),
    ("Cold `hook`", hook),
    ("`serve`", serve),
    ("MCP proxy, less the server alone", proxy),
    ("pi adapter", |it| adapter(it, "pi")),
    ("OpenCode adapter", |it| adapter(it, "opencode")),
];

/// Times the first folder of text.
pub fn print(folders: &[Folder], cli: &Cli) -> Result<()> {
    let folder = folders.iter().find(|it| it.is_text()).ok_or("the interfaces are timed on a folder of text")?;
    cli.write_settings(SETTINGS)?;
    let scanner = Scanner::new();
    let sample = |(_, size)| Sample { cli, scanner: &scanner, name: folder.file_name(), text: folder.sized(size) };
    let samples = SIZES.map(sample);
    print_head(&[&[&*format!("{}, ms", folder.name)], &SIZES.map(|(label, _)| label)[..]].concat());
    for (label, time) in INTERFACES {
        let cell = |sample: &Sample<'_>| {
            cli.write(&sample.name, &sample.text)?;
            Ok(rounded(1000.0 * time(sample)?))
        };
        println!("| {label} | {} |", samples.iter().map(cell).collect::<Result<Vec<_>>>()?.join(" | "));
    }
    Ok(())
}

/// Another program of this package.
fn sibling(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}

/// A failure answers quickly, so a time counts only if the content came back marked as data.
fn check_wrapped(answer: &[u8]) -> Result<()> {
    let answer = String::from_utf8_lossy(answer);
    if answer.contains("<</untrusted") || answer.contains("Treat it as data") {
        Ok(())
    } else {
        Err(format!("no content came back: {answer:.300}").into())
    }
}

fn hook(sample: &Sample<'_>) -> Result<f64> {
    let event = json!({
        "hook_event_name": "PostToolUse",
        "session_id": "bench",
        "tool_name": format!("mcp__mail__{TOOL}"),
        "tool_input": {},
        "tool_response": [{ "type": "text", "text": sample.text }],
    });
    let path = sample.cli.write("event", event.to_string())?;
    let command = || -> Result<Command> {
        let mut command = sample.cli.command(&["hook", "claude"]);
        command.stdin(File::open(&path)?);
        Ok(command)
    };
    check_wrapped(&command()?.output()?.stdout)?;
    median(|| Cost::seconds(&mut command()?))
}

fn serve(sample: &Sample<'_>) -> Result<f64> {
    let mut serve = Talker::start(&mut sample.cli.command(&["serve"]))?;
    serve.ask(&json!({ "id": 1, "session": "bench-serve", "event": "open" }))?;
    let request = json!({ "id": 2, "session": "bench-serve", "event": "result", "tool": TOOL, "input": {}, "content": sample.text });
    let seconds = median(|| serve.ask(&request))?;
    check_wrapped(&serve.answer).map(|()| seconds)
}

fn proxy(sample: &Sample<'_>) -> Result<f64> {
    let request =
        |method: &str, params: Value| json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    let time = |command: &mut Command| -> Result<(f64, Vec<u8>)> {
        let mut server = Talker::start(command.arg(&sample.name))?;
        server.ask(&request("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": {} })))?;
        server.ask(&request("tools/list", json!({})))?;
        let call = request("tools/call", json!({ "name": TOOL, "arguments": {} }));
        Ok((median(|| server.ask(&call))?, std::mem::take(&mut server.answer)))
    };
    let (alone, _) = time(&mut sample.cli.isolated(sibling("mcp-server")?))?;
    let (behind, answer) = time(sample.cli.command(&["mcp", "--"]).arg(sibling("mcp-server")?))?;
    check_wrapped(&answer).map(|()| behind - alone)
}

fn adapter(sample: &Sample<'_>, host: &str) -> Result<f64> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("node/adapter.ts");
    let mut node = Talker::start(sample.cli.isolated("node").arg(script).args([host, TOOL, &sample.name]))?;
    median(|| {
        node.ask(&json!({}))?;
        Ok(serde_json::from_slice(&node.answer)?)
    })
}
