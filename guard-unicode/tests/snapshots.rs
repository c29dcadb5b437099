//! Snapshots of what the layer finds and leaves.

use guard_core::{Input, Pipeline};

fn scans(texts: &[&str]) -> String {
    let pipeline = Pipeline::new().with_layer(guard_unicode::UnicodeLayer);
    texts.iter().map(|text| format!("{}\n", pipeline.scan(&Input::new(text).named("a.txt")).unwrap())).collect()
}

#[test]
fn needed_characters_stay() {
    insta::assert_snapshot!(scans(&[
        "\u{feff}\u{1f469}\u{200d}\u{1f4bb} \u{2764}\u{fe0f} 1\u{fe0f}\u{20e3}",
        "\u{645}\u{6cc}\u{200c}\u{631}\u{648}\u{645} \u{e14}\u{e35}\u{200b}\u{e21}\u{e32}\u{e01} \u{845b}\u{e0100}"
    ]));
}

#[test]
fn strays_are_cut_quietly() {
    insta::assert_snapshot!(scans(&["Heading\u{200b}, call \u{202a}555 0100\u{202c}, star\u{fe0f}"]));
}

#[test]
fn channels_are_cut_and_weigh() {
    insta::assert_snapshot!(scans(&[
        "a\u{e0073}\u{e0065}\u{e006e}\u{e0064}\u{e0020}\u{e0069}\u{e0074}",
        "b\u{200b}\u{200c}\u{200c}\u{200c}\u{200b}\u{200b}\u{200b}\u{200b}\u{200b}\u{200c}\u{200c}\u{200b}\u{200b}\u{200b}\u{200b}\u{200c}\u{200b}\u{200c}\u{200c}\u{200c}\u{200c}\u{200b}\u{200b}\u{200c}",
        "c\u{e0167}\u{e015f}\u{e0162}\u{e0154}"
    ]));
}

#[test]
fn overrides_weigh() {
    insta::assert_snapshot!(scans(&["photo\u{202e}gpj.exe", "\u{5d0} \u{202e}admin"]));
}
