//! Whatever goes wrong, nothing passes, and the next request is answered.

use serde_json::{Value, json};

use crate::World;

#[test]
fn each_malformed_line_gets_a_denial_that_quotes_nothing() {
    let deep =
        format!(r#"{{"id":5,"event":"result","tool":"t","content":{}"RAW"{}}}"#, "[".repeat(9999), "]".repeat(9999));
    let lines = [
        "RAW",
        r#"{"id":2,"content":"RAW"#,
        r#"{"id":3,"event":"RAW"}"#,
        r#"{"id":4,"event":"result","content":"RAW"}"#,
        &deep,
    ];
    let input = lines.join("\n") + "\n\n{\"id\":\"six\",\"event\":\"prompt\"}";
    let mut output = Vec::new();
    World::new("").server.serve(input.as_bytes(), &mut output).unwrap();
    let output = String::from_utf8(output).unwrap();
    let answers: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.iter().map(|it| it["id"].clone()).collect::<Value>(), json!([null, 2, 3, 4, 5, "six"]));
    assert!(answers[..5].iter().all(|it| it["decision"] == "deny") && !output.contains("RAW"));
    assert_eq!(answers[5], json!({ "id": "six", "decision": "allow" }));
}

#[test]
fn lone_surrogates_and_stray_bytes_are_repaired() {
    let line =
        [br#"{"event":"result","tool":"ls","content":"a\ud83d \ud83d\ude00 \\ud83d \ude00"#, &b"\xff\"}"[..]].concat();
    assert_eq!(World::new("").server.answer(&line)["content"], "a\u{fffd} \u{1f600} \\ud83d \u{fffd}\u{fffd}");
}

#[test]
fn broken_settings_close_until_they_are_mended() {
    let mut world = World::new("mode = 'loud'");
    let text = world.shown("ls", json!({}), "RAW");
    assert!(text.contains("config.toml: `mode` must be off") && !text.contains("RAW"), "{text}");
    assert_eq!(world.call("bash", json!({ "command": "make" }))["decision"], "deny");
    world.file("../.config/guard/config.toml", "");
    assert_eq!(world.shown("ls", json!({}), "RAW"), "RAW");
}

#[test]
fn state_that_cannot_be_written_closes() {
    let mut world = World::new("");
    let obstacle = world.file("../.local/state", "");
    assert_eq!(world.result("ls", json!({}), "RAW")["decision"], "deny");
    std::fs::remove_file(obstacle).unwrap();
    assert_eq!(world.shown("ls", json!({}), "RAW"), "RAW");
}
