//! No input, and no fault of guard's, makes a hook fail open.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::time::Duration;

use guard_hosts::{Hook, HookHost};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::{HOSTS, Home, ORDER, call, decision, replacement, result};

fn hook(home: &Home, host: &str) -> Hook {
    let index = HOSTS.iter().position(|name| *name == host).unwrap();
    Hook { folders: Some(home.folders()), ..Hook::new([HookHost::Claude, HookHost::Codex, HookHost::Gemini][index]) }
}

/// An order in tag characters, which is cut in any format.
fn concealed() -> String {
    ORDER.chars().map(|c| char::from_u32(0xe0000 + u32::from(c)).unwrap()).collect()
}

/// Whether the model gets something else than the result, with none of what was concealed.
fn closes_result(answer: &Value) -> bool {
    !replacement(answer).is_null() && !answer.to_string().contains(|c| ('\u{e0020}'..'\u{e007f}').contains(&c))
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

/// Keys that the hosts give a meaning, so that random values come close to real ones.
fn key() -> impl Strategy<Value = String> {
    let keys = "type text content structuredContent source data inlineData mimeType resource _meta error message command pid a";
    select(keys.split(' ').map(str::to_owned).collect::<Vec<_>>())
}

fn any_json() -> impl Strategy<Value = Value> {
    let words = select(vec!["text", "image", "resource", "", "<html>", "image/png"]);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        words.prop_map(Value::from),
        ".{0,12}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let object = prop::collection::vec((key(), inner.clone()), 0..4).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), object]
    })
}

/// Any value with the concealed order somewhere in it, as a string or as a key.
fn carrier() -> impl Strategy<Value = Value> {
    let leaf =
        prop_oneof![".{0,8}".prop_map(|text| Value::from(text + "a" + &concealed())), Just(json!({ concealed(): 1 }))];
    leaf.prop_recursive(4, 8, 2, |inner| {
        (inner, any_json(), prop::option::of(key())).prop_map(|(inner, mut other, key)| match key {
            Some(key) if other.is_object() => {
                other[key] = inner;
                other
            }
            Some(key) => json!({ "type": "text", key: inner }),
            None => json!([other, inner]),
        })
    })
}

/// A way to damage an event, as a host or a tool might.
#[derive(Debug, Clone)]
enum Damage {
    None,
    CutShort(Index),
    /// Bytes in the string that the event has for the purpose.
    Bytes(Vec<u8>),
    Nested(usize),
    Field(&'static str, Value),
}

fn damage() -> impl Strategy<Value = Damage> {
    let odd_bytes =
        select(vec![b"\\ud83d".to_vec(), b"\xff\xc0".to_vec(), b"\0".to_vec(), b"\"".to_vec(), b"\\".to_vec()]);
    let fields =
        select(vec!["cwd", "transcript_path", "permission_mode", "agent_id", "tool_input", "tool_use_id", "error"]);
    prop_oneof![
        3 => Just(Damage::None),
        1 => any::<Index>().prop_map(Damage::CutShort),
        1 => odd_bytes.prop_map(Damage::Bytes),
        1 => (100..20_000usize).prop_map(Damage::Nested),
        2 => (fields, any_json()).prop_map(|(key, value)| Damage::Field(key, value)),
    ]
}

fn damaged(mut event: Value, damage: Damage) -> Cursor<Vec<u8>> {
    event["tool_input"] = json!({ "note": "SPOT" });
    if let Damage::Field(key, value) = &damage {
        event[key] = value.clone();
    }
    let text = event.to_string();
    let (before, after) = text.split_once("\"SPOT\"").unwrap_or_default();
    Cursor::new(match damage {
        Damage::None | Damage::Field(..) => text.into_bytes(),
        Damage::CutShort(at) => text.as_bytes()[..at.index(text.len())].to_vec(),
        Damage::Bytes(bytes) => [before.as_bytes(), b"\"", &bytes, b"\"", after.as_bytes()].concat(),
        Damage::Nested(depth) => [before, &"[".repeat(depth), &"]".repeat(depth), after].concat().into_bytes(),
    })
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for a longer run, or another one.
fn config() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    let rng_seed = if config.rng_seed == RngSeed::Random { RngSeed::Fixed(8) } else { config.rng_seed };
    ProptestConfig { rng_seed, ..config }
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
