//! Each layer alone on input of its kind, and the whole scanner on each of those inputs, at two sizes.
#![allow(missing_docs, reason = "criterion makes a public function")]

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use guard_core::{Input, Layer, Pipeline};
use guard_scanner::Scanner;

const PROSE: &str = "The ferry leaves at nine, and you can buy your ticket on board. Please keep it until the end of the \
    crossing. Times for the winter are at https://harbour.example/times, with a note on bicycles and dogs.\n";
const PAGE: &str = "<div class=\"card\"><h2><a href=\"/boats/ferry-to-the-islands\">The ferry</a></h2><p style=\"margin:0\">\
    It leaves at <b>nine</b> &amp; returns at five.</p><span class=\"tip\">Opens a new window</span><!-- card --></div>\n";
const MARKDOWN: &str =
    "## Crossing\n\nSee [the times](https://harbour.example \"Times\") and `Vec<T>`. <!-- note -->\n\n- a\n- b\n\n";
const JSON: &str = "{\"id\": 1042, \"name\": \"The ferry\", \"note\": \"It leaves at nine.\\nKeep your ticket.\", \"tags\": [\"boat\"]}\n";
const SCRIPTS: &str =
    "Паром уходит в девять. 渡轮九点出发。 قایق\u{200c}ها ساعت نه می\u{200c}روند 👩\u{200d}✈\u{fe0f} pay\u{200b}day\n";
const LOG: &str = "\x1b[1;32m   Compiling\x1b[0m harbour v1.2.0\nFetching  10%\r\x1b[KFetching 100%\n";
const HASHES: &str =
    "checksum = \"8ed3f6ad685b959ead7022518e1af76cd816f8e8ec7ccdda\" VGhlIGZlcnJ5IGxlYXZlcyBhdCBuaW5lLg==\n";

fn layers(criterion: &mut Criterion) {
    let cases: [(Box<dyn Layer>, &str, &str, &str); 8] = [
        (
            Box::new(guard_html::HtmlLayer::new()),
            "a.html",
            "<!doctype html><style>.card .tip { display: none }</style>",
            PAGE,
        ),
        (Box::new(guard_markdown::MarkdownLayer), "a.md", "", MARKDOWN),
        (Box::new(guard_json::JsonLayer), "a.jsonl", "", JSON),
        (Box::new(guard_unicode::UnicodeLayer), "a.txt", "", SCRIPTS),
        (Box::new(guard_ansi::AnsiLayer), "a.log", "", LOG),
        (Box::new(guard_url::UrlLayer::default()), "a.txt", "", PROSE),
        (Box::new(guard_encoded::EncodedLayer), "a.lock", "", HASHES),
        (Box::new(guard_phrases::PhraseLayer::new()), "a.txt", "", PROSE),
    ];
    let scanner = Scanner::new();
    for (layer, name, head, unit) in cases {
        let mut group = criterion.benchmark_group(layer.id());
        let alone = Pipeline::new().with_boxed_layer(layer);
        for kib in [4, 512] {
            let text = head.to_owned() + &unit.repeat(kib * 1024 / unit.len());
            let input = Input::new(&text).named(name);
            group.throughput(Throughput::Bytes(text.len() as u64));
            group
                .bench_function(BenchmarkId::new("alone", kib), |bencher| bencher.iter(|| alone.scan(&input).unwrap()));
            group.bench_function(BenchmarkId::new("all layers", kib), |bencher| {
                bencher.iter(|| scanner.scan(&input).unwrap())
            });
        }
    }
    criterion.bench_function("start-up", |bencher| bencher.iter(Scanner::new));
}

criterion_group!(benches, layers);
criterion_main!(benches);
