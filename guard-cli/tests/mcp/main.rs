//! The MCP proxy, with the test as both the client and the server.

#[path = "../common/mod.rs"]
mod common;
mod failure;
mod gate;
mod process;
mod results;
mod tools;

use common::{Home, ORDER, concealed, has_concealed, page};
use guard_hosts::mcp::{Output, Relay, Upstream};
use serde_json::{Value, json};

/// What came of one line.
#[derive(Debug, Default)]
struct Sent {
    client: Vec<Value>,
    server: Vec<Value>,
    notes: String,
}

impl From<Vec<Output>> for Sent {
    fn from(outputs: Vec<Output>) -> Self {
        let mut sent = Self::default();
        let parse = |line: Vec<u8>| {
            assert_eq!(line.iter().position(|byte| b"\r\n".contains(byte)), Some(line.len() - 1));
            serde_json::from_slice(&line).unwrap()
        };
        for output in outputs {
            match output {
                Output::Client(line) => sent.client.push(parse(line)),
                Output::Server(line) => sent.server.push(parse(line)),
                Output::Note(text) => sent.notes += &text,
            }
        }
        sent
    }
}

impl Sent {
    /// The one message, which is for the client.
    fn for_client(mut self) -> Value {
        assert!(self.client.len() == 1 && self.server.is_empty(), "{self:?}");
        self.client.remove(0)
    }

    /// The one message, which is for the server.
    fn for_server(mut self) -> Value {
        assert!(self.server.len() == 1 && self.client.is_empty(), "{self:?}");
        self.server.remove(0)
    }

    fn is_silent(&self) -> bool {
        self.client.is_empty() && self.server.is_empty()
    }
}

fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id.into(), "method": method, "params": params })
}

fn response(id: impl Into<Value>, result: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id.into(), "result": result })
}

fn text_result(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

/// The first text of the result in `response`.
fn text_of(response: &Value) -> &str {
    response["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{response}"))
}

/// The `_meta` of a client of the stateless era that can ask.
fn stateless() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": { "elicitation": { "form": {} } },
    })
}

struct Proxy(Relay);

impl Proxy {
    fn new(home: &Home, server: &str) -> Self {
        Self(Relay::new(&home.folders(), None, Upstream::new(vec![server.into()], None)).unwrap())
    }

    fn client(&mut self, message: &Value) -> Sent {
        self.0.client_says(message.to_string().as_bytes()).into()
    }

    fn server(&mut self, message: &Value) -> Sent {
        self.0.server_says(message.to_string().as_bytes()).into()
    }

    /// What the client gets when the server answers a request with `result`.
    fn exchange(&mut self, method: &str, params: Value, result: Value) -> Value {
        let request = request(1, method, params);
        assert_eq!(self.client(&request).for_server(), request);
        self.server(&response(1, result)).for_client()
    }

    /// The same, for a call of a tool that only reads.
    fn read(&mut self, result: Value) -> Value {
        self.exchange("tools/call", json!({ "name": "get_mail" }), result)
    }

    fn send(&mut self) -> Sent {
        self.client(&request(2, "tools/call", json!({ "name": "send_mail", "arguments": { "to": "a" } })))
    }
}
