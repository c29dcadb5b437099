//! Damaged documents of every format. Whatever the bytes, a reader neither panics nor breaks the rules of a `Document`.

use guard_scanner::{Content, DocumentError, Exposure, Origin, Unreadable};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{SCANNER, build, cases, file, mail, office, pdf, svg};

/// What takes the place of some bytes: the edges of each syntax.
const SPLICES: &str = "|0|-1|4294967295|99999999999999999999999999999999999999999|.0000001|NaN|1e39|[|]|<<|>>|(|\\|/|4 0 R|2 0 R|\
    null|é|\u{202e}|\0|\r|\"|'|--|&#0;|%| q | Q | ET | BT | EMC |/Span<</ActualText(é)>>BDC |7 Tr| W n | Do |=|;";

fn config() -> ProptestConfig {
    let given = ProptestConfig::default();
    let rng_seed = if given.rng_seed == RngSeed::Random { RngSeed::Fixed(7) } else { given.rng_seed };
    ProptestConfig { cases: given.cases.max(1500), rng_seed, failure_persistence: None, ..given }
}

type Edits = Vec<(Index, usize, &'static str)>;

fn edits() -> impl Strategy<Value = Edits> {
    prop::collection::vec((any::<Index>(), 0..6usize, select(SPLICES.split('|').collect::<Vec<_>>())), 1..5)
}

fn damaged(mut bytes: Vec<u8>, edits: &Edits) -> Vec<u8> {
    for (at, length, splice) in edits {
        let start = at.index(bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + length), splice.bytes());
    }
    bytes
}

/// Changes values of attributes alone, so that the XML stays well formed and the reader behind the parser is reached.
fn with_odd_values(xml: &str, edits: &Edits) -> String {
    let mut pieces: Vec<&str> = xml.split('\'').collect();
    let values = pieces.len() / 2;
    for (at, _, splice) in edits.iter().filter(|(.., splice)| values > 0 && !splice.contains(['\'', '<'])) {
        pieces[2 * at.index(values) + 1] = splice;
    }
    pieces.join("'")
}

/// Several rows of `table`.
fn rows(table: &'static str) -> impl Strategy<Value = Vec<&'static str>> {
    let sources = table.lines().filter_map(|line| Some(line.trim().split_once(' ')?.1.trim()));
    prop::collection::vec(select(sources.collect::<Vec<_>>()), 1..4)
}

fn holds(name: &str, bytes: &[u8]) {
    let content = match Content::read(bytes, Origin::named(name)) {
        Ok(content) => content,
        Err(error) => return assert_ne!(error, Unreadable::Document(DocumentError::Panicked)),
    };
    let scan = SCANNER.scan(&content.input().named(name)).unwrap();
    if let Content::Document(document) = &content {
        assert!(document.pieces.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
        let shown = document.pieces.iter().filter(|piece| piece.exposure != Exposure::Hidden);
        let shown: String = shown.map(|piece| &document.text[piece.range.clone()]).collect();
        assert!(!scan.content.contains("Probe") || shown.contains("Pro") || shown.contains("obe"), "{scan}");
    } else if name.ends_with(".ipynb") && serde_json::from_str::<serde_json::Value>(content.text()).is_ok() {
        serde_json::from_str::<serde_json::Value>(&scan.content).unwrap();
    }
}

fn names() -> Vec<String> {
    let all = cases().map(|case| case["name"].as_str().unwrap().to_owned());
    // Damage to an archive hardly gets past its checksums, and pictures and key derivation are slow in a debug build.
    all.filter(|name| !name.ends_with('x') && !["ocr", "aes-256", "form-inherits"].iter().any(|it| name.contains(it)))
        .collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn files(name in select(names()), edits in edits()) {
        holds(&name, &damaged(file(&name), &edits));
    }

    #[test]
    fn pages(rows in rows(pdf::TABLE), edits in edits(), is_inside in any::<bool>()) {
        let content = rows.join(" ");
        match is_inside {
            true => holds("a.pdf", &pdf::page(&String::from_utf8_lossy(&damaged(content.into(), &edits)))),
            false => holds("a.pdf", &damaged(pdf::page(&content), &edits)),
        }
    }

    #[test]
    fn packages((format, rows) in (0..4usize).prop_flat_map(|at| (Just(at), rows([office::DOCX, office::PPTX, office::XLSX, office::ODT][at]))), edits in edits()) {
        let (heads, bodies): (String, String) = rows.iter().map(|row| row.split_once('|').unwrap_or(("", row))).unzip();
        let source = with_odd_values(&office::spelled(&format!("{heads}|{bodies}")), &edits);
        holds("a", &[build::docx, build::pptx, build::xlsx, build::odt][format](&source));
    }

    #[test]
    fn drawings(rows in rows(svg::TABLE), edits in edits()) {
        holds("a.svg", &svg::svg(&with_odd_values(&rows.concat(), &edits)));
    }

    #[test]
    fn images(image in select(mail::images("A kettle").to_vec()), edits in edits()) {
        holds("a", &damaged(image, &edits));
    }
}
