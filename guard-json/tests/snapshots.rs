//! Snapshots of what the layer finds and leaves.

use guard_core::{Input, Pipeline};

fn scans(texts: &[&str]) -> String {
    let pipeline = Pipeline::new().with_layer(guard_json::JsonLayer).with_layer(guard_unicode::UnicodeLayer);
    texts.iter().map(|text| format!("{}\n", pipeline.scan(&Input::new(text).named("a.json")).unwrap())).collect()
}

#[test]
fn cuts_keep_layout_and_escapes() {
    insta::assert_snapshot!(scans(&["{ \"k\\u200bey\":1.10,\u{9}\"b\":[\"\\u00e9\\u200b\\n\", null] }"]));
}

#[test]
fn nested_json_is_cleaned() {
    insta::assert_snapshot!(scans(&["{\"t\": \"{\\\"n\\\": \\\"mug\\\\udb40\\\\udc68\\\\udb40\\\\udc69\\\"}\"}"]));
}

#[test]
fn lines_and_broken_json_are_cleaned() {
    insta::assert_snapshot!(scans(&[
        "{\"a\":\"x\\u200b\"}\n{\"a\":\"y\\u200b\"}\n",
        "{\"a\": \"x\\u200by\", oops\u{200b}"
    ]));
}
