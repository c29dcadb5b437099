//! An MCP server whose one tool returns the text of a file, as quickly as it can be written.

use std::io::{self, Write};

use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::fs::read_to_string(std::env::args().nth(1).ok_or("name a file")?)?;
    let start = json!({ "protocolVersion": "2025-11-25", "capabilities": { "tools": {} } }).to_string();
    let tools = json!({ "tools": [{ "name": "read_inbox", "inputSchema": { "type": "object" } }] }).to_string();
    let content = json!({ "content": [{ "type": "text", "text": text }] }).to_string();
    for line in io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let result = match request["method"].as_str() {
            Some("initialize") => &start,
            Some("tools/list") => &tools,
            _ => &content,
        };
        let reply = format!("{{\"jsonrpc\":\"2.0\",\"id\":{},\"result\":{result}}}\n", request["id"]);
        io::stdout().write_all(reply.as_bytes())?;
    }
    Ok(())
}
