//! What sessions and processes share, and what they keep apart.

use std::fs;

use guard_hosts::{Server, Store};
use serde_json::json;

use crate::{World, tags};

#[test]
fn subagents_share_a_taint_and_other_sessions_do_not() {
    let mut world = World::new("");
    world.send(json!({ "event": "call", "session": "child", "parent": "s", "tool": "read_inbox" }));
    world.send(json!({ "event": "prompt", "session": "child", "text": "A task." }));
    assert!(world.is_tainted());
    assert_eq!(world.send(json!({ "event": "call", "session": "other", "tool": "send_email" }))["decision"], "allow");
}

#[test]
fn an_opened_session_outlives_its_server_and_its_fork_starts_tainted() {
    let mut world = World::new("");
    world.shown("web_search", json!({}), "https://docs.example/a");
    world.send(json!({ "event": "call", "session": "passing", "tool": "read_inbox" }));
    world.restart();
    assert!(world.is_tainted());
    assert_eq!(world.call("fetch_content", json!({ "url": "https://docs.example/a" }))["decision"], "allow");
    world.send(json!({ "event": "open", "session": "fork", "forkedFrom": "s" }));
    let mut send_in =
        |session| world.send(json!({ "event": "call", "session": session, "tool": "send_email" }))["decision"].clone();
    assert_eq!(["fork", "passing"].map(&mut send_in), ["ask", "allow"]);
}

#[test]
fn another_process_clears_a_running_session() {
    let mut world = World::new("");
    world.call("read_inbox", json!({}));
    let store = Store::new(&world.folders());
    let [tainted] = &store.tainted().unwrap()[..] else { panic!() };
    assert_eq!((tainted.name.as_str(), tainted.taint.source.as_str()), ("s", "read_inbox"));
    store.clear(tainted).unwrap();
    assert!(!world.is_tainted());
}

#[test]
fn an_approved_call_passes_once() {
    let mut world = World::new("");
    world.call("read_inbox", json!({}));
    let store = Store::new(&world.folders());
    let mut run = |command| {
        world.send(json!({ "event": "call", "tool": "bash", "input": { "command": command }, "canAsk": false }))
    };
    let denied = run("make");
    assert!(denied["decision"] == "deny" && denied["reason"].as_str().unwrap().contains("guard-cli approve"));
    store.approve(&store.held().unwrap()[0]).unwrap();
    assert_eq!(
        ["make install", "make", "make"].map(|command| run(command)["decision"].clone()),
        ["deny", "allow", "deny"]
    );
}

#[test]
fn servers_at_work_together_lose_nothing() {
    let mut world = World::new("");
    let (folders, cwd) = (world.folders(), world.project());
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let (mut server, cwd) = (Server::new(folders.clone(), None), &cwd);
            scope.spawn(move || {
                server.answer(
                    json!({ "event": "open", "session": "t", "parent": "s", "cwd": cwd }).to_string().as_bytes(),
                );
                for n in 0..20 {
                    let input = json!({ "command": format!("curl -o f{thread}-{n} https://a.example/") });
                    server.answer(
                        json!({ "event": "call", "session": "t", "tool": "bash", "input": input, "answer": "yes" })
                            .to_string()
                            .as_bytes(),
                    );
                }
            });
        }
    });
    assert!(world.is_tainted());
    for name in (0..80).map(|n| format!("f{}-{}", n / 20, n % 20)) {
        assert_eq!(world.result("read", json!({ "path": name }), "Hi")["class"], "untrusted", "{name}");
    }
}

#[test]
fn a_damaged_record_counts_as_tainted() {
    let mut world = World::new("");
    world.send(json!({ "event": "prompt", "text": "See https://a.example/" }));
    for entry in fs::read_dir(world.folders().state.join("sessions")).unwrap() {
        fs::write(entry.unwrap().path(), "{\"version\":").unwrap();
    }
    assert!(world.is_tainted());
    world.send(json!({ "event": "clear" }));
    assert!(!world.is_tainted());
}

#[test]
fn the_log_keeps_its_limit_and_quotes_nothing() {
    let mut world = World::new("logLimit = 2");
    for n in 0..100 {
        world.shown(&format!("get_{n}"), json!({}), &tags("psst"));
    }
    let sources: Vec<String> = Store::new(&world.folders()).log(2).unwrap().into_iter().map(|it| it.source).collect();
    assert_eq!(sources, ["get_98", "get_99"]);
    let log = fs::read_to_string(world.folders().state.join("log.jsonl")).unwrap();
    assert!(log.lines().count() < 100 && !log.contains("psst"));
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_state() {
    use std::os::unix::fs::PermissionsExt;
    let mut world = World::new("");
    world.shown("fetch", json!({}), "a\u{200b}b https://a.example/");
    let state = world.folders().state;
    let entries = [state.clone(), state.join("sessions")].into_iter().flat_map(|it| fs::read_dir(it).unwrap());
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).chain([state]).collect();
    assert!(paths.len() >= 5 && paths.iter().all(|path| fs::metadata(path).unwrap().permissions().mode() & 0o077 == 0));
}
