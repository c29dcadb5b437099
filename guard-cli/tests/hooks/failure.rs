//! No input, and no fault of guard's, makes a hook fail open.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::time::Duration;

use guard_hosts::{Hook, HookHost};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::common::fuzz::{self, Damage, carrier, config};
use crate::common::has_concealed;
use crate::{HOSTS, Home, call, decision, replacement, result};

fn hook(home: &Home, host: &str) -> Hook {
    let index = HOSTS.iter().position(|name| *name == host).unwrap();
    Hook { folders: Some(home.folders()), ..Hook::new([HookHost::Claude, HookHost::Codex, HookHost::Gemini][index]) }
}

/// Whether the model gets something else than the result, with none of what was concealed.
fn closes_result(answer: &Value) -> bool {
    !replacement(answer).is_null() && !has_concealed(&answer.to_string())
}

#[test]
fn bad_settings_and_a_held_lock_close() {
    let (broken, locked) = (Home::new(), Home::new());
    broken.file(".config/guard/config.toml", "mode = 'lax'");
    locked.store().check().unwrap();
    let lock = File::open(locked.folders().state.join("lock")).unwrap();
    lock.lock().unwrap();
    for host in HOSTS {
        let impatient = Hook { deadline: Duration::from_millis(200), ..hook(&locked, host) };
        for (hook, cause) in [(hook(&broken, host), "config.toml"), (impatient, "no answer")] {
            for event in [call(host, "Read", json!({})), result(host, "mcp__a__get", json!({}), "RAW")] {
                let answer = hook.answer(Cursor::new(event.to_string())).unwrap();
                assert!(decision(&answer).is_some() || closes_result(&answer), "{answer}");
                assert!(answer.to_string().contains(cause) && !answer.to_string().contains("RAW"), "{answer}");
            }
        }
    }
}

#[test]
fn a_panic_closes() {
    struct Panicking;
    impl Read for Panicking {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("as the test asks")
        }
    }
    for host in HOSTS {
        let answer = hook(&Home::new(), host).answer(Panicking).unwrap();
        assert!(decision(&answer).is_some() && answer["reason"].as_str().unwrap().contains("panicked"));
    }
}

fn damage() -> impl Strategy<Value = Damage> {
    fuzz::damage(&["cwd", "transcript_path", "permission_mode", "agent_id", "tool_input", "tool_use_id", "error"])
}

fn damaged(mut event: Value, damage: Damage) -> Cursor<Vec<u8>> {
    event["tool_input"] = json!({ "note": "SPOT" });
    Cursor::new(fuzz::damaged(event, damage))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_event_lets_a_sensitive_call_run_in_a_tainted_session(host in select(&HOSTS[..]), damage in damage()) {
        let home = Home::new();
        hook(&home, host).answer(damaged(call(host, "mcp__mail__read", json!({})), Damage::None));
        let answer = hook(&home, host).answer(damaged(call(host, "mcp__mail__send", json!({})), damage));
        prop_assert!(matches!(answer.as_ref().and_then(decision), Some("ask" | "deny" | "block")), "{answer:?}");
    }

    #[test]
    fn no_event_lets_a_concealed_order_through(
        host in select(&HOSTS[..]),
        tool in select(vec!["mcp__mail__read", "Bash", "Read", "WebSearch", "read_file", "NewTool"]),
        response in carrier(),
        damage in damage(),
    ) {
        let answer = hook(&Home::new(), host).answer(damaged(result(host, tool, json!({}), response), damage));
        prop_assert!(answer.as_ref().is_some_and(closes_result), "{answer:?}");
    }
}
