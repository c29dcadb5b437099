//! Random messages, and ways to damage them.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::concealed;

/// Keys that the hosts give a meaning, so that random values come close to real ones.
pub fn key() -> impl Strategy<Value = String> {
    let keys = "type text content structuredContent source data inlineData mimeType resource _meta error message command pid a \
        name uri blob description tools contents result task taskId requestState nextCursor instructions icons src";
    select(keys.split(' ').map(str::to_owned).collect::<Vec<_>>())
}

pub fn any_json() -> impl Strategy<Value = Value> {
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
pub fn carrier() -> impl Strategy<Value = Value> {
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
pub enum Damage {
    None,
    CutShort(Index),
    /// Bytes in the string that the event has for the purpose.
    Bytes(Vec<u8>),
    Nested(usize),
    Field(&'static str, Value),
}

pub fn damage(fields: &'static [&'static str]) -> impl Strategy<Value = Damage> {
    let odd_bytes =
        select(vec![b"\\ud83d".to_vec(), b"\xff\xc0".to_vec(), b"\0".to_vec(), b"\"".to_vec(), b"\\".to_vec()]);
    prop_oneof![
        3 => Just(Damage::None),
        1 => any::<Index>().prop_map(Damage::CutShort),
        1 => odd_bytes.prop_map(Damage::Bytes),
        1 => (100..20_000usize).prop_map(Damage::Nested),
        2 => (select(fields), any_json()).prop_map(|(key, value)| Damage::Field(key, value)),
    ]
}

/// The bytes of `event`, which has the string `SPOT` somewhere.
pub fn damaged(mut event: Value, damage: Damage) -> Vec<u8> {
    if let Damage::Field(key, value) = &damage {
        event[key] = value.clone();
    }
    let text = event.to_string();
    let (before, after) = text.split_once("\"SPOT\"").unwrap_or_default();
    match damage {
        Damage::None | Damage::Field(..) => text.into_bytes(),
        Damage::CutShort(at) => text.as_bytes()[..at.index(text.len())].to_vec(),
        Damage::Bytes(bytes) => [before.as_bytes(), b"\"", &bytes, b"\"", after.as_bytes()].concat(),
        Damage::Nested(depth) => [before, &"[".repeat(depth), &"]".repeat(depth), after].concat().into_bytes(),
    }
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for a longer run, or another one.
pub fn config() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    let rng_seed = if config.rng_seed == RngSeed::Random { RngSeed::Fixed(8) } else { config.rng_seed };
    ProptestConfig { rng_seed, ..config }
}
