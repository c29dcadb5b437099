//! `serve` on random and damaged requests: each gets one answer, and none fails open.

mod common;

use common::fuzz::{Damage, any_json, carrier, config, damage, damaged};
use common::{Home, has_concealed};
use guard_hosts::Server;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

/// Every optional field but those by which an adapter may lift the guard, or make it use the network.
const FIELDS: &[&str] = &[
    "id",
    "cwd",
    "folders",
    "host",
    "input",
    "canAsk",
    "untrusted",
    "report",
    "contentType",
    "url",
    "form",
    "wrap",
    "sparing",
    "savedTo",
    "showBytes",
    "structured",
    "text",
    "artifacts",
    "forkedFrom",
];

/// The answers to `requests`, and to one more that shows that the server still works.
fn answers(requests: &[Vec<u8>]) -> Vec<Value> {
    let (home, mut output) = (Home::new(), Vec::new());
    let mut input: Vec<u8> = requests.iter().flat_map(|request| [request, &b"\n"[..]].concat()).collect();
    input.extend(br#"{"id":"last","session":"new","event":"prompt"}"#);
    Server::new(home.folders(), None).serve(&input[..], &mut output).unwrap();
    let output = String::from_utf8(output).unwrap();
    let mut answers: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.pop(), Some(json!({ "id": "last", "decision": "allow" })));
    assert_eq!(answers.len(), requests.iter().filter(|request| !request.is_empty()).count());
    assert!(!output.contains("which is a bug"), "{output}");
    answers
}

fn request(event: &str, tool: &str, content: Value, damage: Damage) -> Vec<u8> {
    damaged(
        json!({ "session": "s", "event": event, "tool": tool, "input": { "note": "SPOT" }, "content": content }),
        damage,
    )
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_request_lets_a_concealed_order_through(
        tool in select(vec!["read_inbox", "bash", "read", "fetch_content", "todo"]),
        content in carrier(),
        damage in damage(FIELDS),
    ) {
        let answers = answers(&[request("result", tool, content, damage)]);
        prop_assert!(!has_concealed(&json!(answers).to_string()), "{answers:?}");
    }

    #[test]
    fn no_request_lets_a_sensitive_call_run_in_a_tainted_session(
        between in prop::collection::vec((select(vec!["call", "result", "surface", "status"]), any_json(), damage(FIELDS)), 0..3),
        damage in damage(FIELDS),
    ) {
        let mut requests = vec![request("call", "read_inbox", Value::Null, Damage::None)];
        requests.extend(between.into_iter().map(|(event, content, damage)| request(event, "bash", content, damage)));
        let send = request("call", "send_email", Value::Null, damage);
        prop_assume!(!send.is_empty());
        requests.push(send);
        let answer = answers(&requests).pop().unwrap();
        prop_assert!(answer["decision"] == "ask" || answer["decision"] == "deny", "{answer}");
    }
}
