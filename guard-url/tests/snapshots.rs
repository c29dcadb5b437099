//! Snapshots of what the layer finds and leaves.

use guard_core::{Input, Pipeline};

fn scans(texts: &[&str]) -> String {
    let pipeline = Pipeline::new().with_layer(guard_url::UrlLayer::default());
    texts.iter().map(|text| format!("{}\n", pipeline.scan(&Input::new(text).named("a.txt")).unwrap())).collect()
}

#[test]
fn data_urls_become_placeholders() {
    insta::assert_snapshot!(scans(&[
        "url('data:image/svg+xml,<svg a=\"b c\"/>') and (DATA:;base64,aGk=)",
        "data: a, b; metadata:text/plain,x; {data:a/b,c}"
    ]));
}

#[test]
fn deceiving_hosts_are_reported() {
    insta::assert_snapshot!(scans(&[
        "https://p\u{430}ypal.example/",
        "https://xn--80ak6aa92e.com/",
        "https://\u{43f}\u{440}\u{438}\u{43c}\u{435}\u{440}.\u{440}\u{444}/ https://m\u{fc}nchen.example/"
    ]));
}
