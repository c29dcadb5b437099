//! What `serve` and the MCP proxy add to a scan: JSON both ways, the policy, and the state on disk.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use guard_hosts::mcp::{Relay, Upstream};
use guard_hosts::{Folders, Server};
use guard_scanner::{Input, Scanner};
use serde_json::json;

/// 4 KB of prose with five links, which are new for each `page`.
fn text(page: u64) -> String {
    let prose = "The kettle holds a litre and a half of water, and boils it in 3 minutes.\n".repeat(11);
    (0..5).map(|link| format!("{prose}https://a.example/{page}/{link}\n")).collect()
}

fn serve(criterion: &mut Criterion) {
    let home = tempfile::tempdir().unwrap();
    let open = json!({ "session": "s", "event": "open", "host": "pi", "cwd": home.path() }).to_string();
    let start = || {
        let mut server = Server::new(Folders::under(home.path()), None);
        assert_eq!(server.answer(open.as_bytes())["decision"], "allow");
        server
    };
    criterion.bench_function("open", |bench| bench.iter(start));
    let (scanner, plain) = (Scanner::new(), text(0));
    criterion
        .bench_function("scan alone", |bench| bench.iter(|| scanner.scan(&Input::new(black_box(&plain))).unwrap()));

    std::fs::write(home.path().join("notes"), &plain).unwrap();
    let (mut server, mut page) = (start(), 0);
    for (name, event, tool, input) in [
        ("untrusted result", "result", "read_inbox", json!({})),
        ("local file", "result", "read", json!({ "path": "notes" })),
        ("shell result", "result", "bash", json!({ "command": "cargo test" })),
        ("gated call", "call", "bash", json!({ "command": "rg -n main src | head -20" })),
    ] {
        let mut line = || {
            page += 1;
            let content = (event == "result").then(|| text(if tool == "read" { 0 } else { page }));
            json!({ "session": "s", "event": event, "tool": tool, "input": input, "content": content }).to_string()
        };
        let mut answer = |line: String| serde_json::to_vec(&server.answer(line.as_bytes())).unwrap();
        criterion
            .bench_function(name, |bench| bench.iter_batched(&mut line, &mut answer, criterion::BatchSize::SmallInput));
    }
}

/// A call and its result, through a relay.
fn proxy(criterion: &mut Criterion) {
    let home = tempfile::tempdir().unwrap();
    let mut relay = Relay::new(&Folders::under(home.path()), None, Upstream::new(vec!["mail".into()], None)).unwrap();
    let call =
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "read_inbox" } }).to_string();
    let mut page = 0;
    let mut result = || {
        page += 1;
        json!({ "jsonrpc": "2.0", "id": 1, "result": { "content": [{ "type": "text", "text": text(page) }] } })
            .to_string()
    };
    let mut relay = |result: String| (relay.client_says(call.as_bytes()), relay.server_says(result.as_bytes()));
    criterion.bench_function("proxied call and result", |bench| {
        bench.iter_batched(&mut result, &mut relay, criterion::BatchSize::SmallInput)
    });
}

criterion_group!(benches, serve, proxy);
criterion_main!(benches);
