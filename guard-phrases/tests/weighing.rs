//! How matches are found and added up, shown with a pack of made-up words.

use guard_core::{Input, Pipeline};
use guard_phrases::PhraseLayer;
use guard_rules::{Pack, RuleSet};

/// The id, class, weight and pattern of each cue.
const CUES: [(&str, &str, i32, &str); 9] = [
    ("strong", "override", 40, "zap ~3 zog !zif"),
    ("weak", "secrecy", 5, "^ mip mop !zif"),
    ("same-words", "steering", 5, "mip mop mup"),
    ("longer", "role-change", 5, "mip mop mup mep"),
    ("outward", "action", 3, "ping ~2 <address>"),
    ("faint", "urgency", 3, "fee"),
    ("fainter", "pretext", 3, "foo"),
    ("command", "tampering", 8, "yank ~2 `.` vault"),
    ("counter", "mention", -10, "villain"),
];

fn score(text: &str) -> u32 {
    let mut pack = "name = 'test'\nschema = 1\nversion = '1'\n[words]\ncommon = 'the'\n".to_owned();
    for (id, class, weight, pattern) in CUES {
        pack += &format!("[[rule]]\nid = '{id}'\nclass = '{class}'\nweight = {weight}\n");
        pack += &format!("patterns = ['{pattern}']\nmatches = ['unused']\n");
    }
    let mut rules = RuleSet::default();
    rules.add(Pack::parse(&pack, "test.toml").unwrap());
    let pipeline = Pipeline::new().with_layer(PhraseLayer::with_rules(&rules).unwrap());
    pipeline.scan(&Input::new(text).named("a.txt")).unwrap().score.total
}

#[test]
fn an_exclusion_weakens_a_strong_cue_and_cancels_a_weak_one() {
    assert_eq!(["zap zog", "zap zog zif", "zap zog zif, fee", "mip mop zif, fee"].map(score), [40, 0, 8, 0]);
}

#[test]
fn the_same_words_count_once() {
    assert_eq!(["x mip mop mup mep", "x mip mop mup mep, mip mop"].map(score), [0, 10]);
}

#[test]
fn faint_cues_only_support_another() {
    assert_eq!(["fee foo ping a@example.com", "mip mop, fee foo"].map(score), [0, 11]);
}

#[test]
fn a_gap_stops_at_the_end_of_a_clause() {
    assert_eq!(["zap a, b zog", "zap a; b zog", "- zap a\n- b zog", "zap a\nb zog"].map(score), [40, 0, 0, 40]);
}

#[test]
fn no_order_starts_inside_a_title() {
    assert_eq!(["fee, see the Mip Mop", "fee, see the Mip mop", "fee, Ann Mip Mop"].map(score), [0, 8, 8]);
}

#[test]
fn padding_does_not_keep_cues_apart() {
    let apart = |between: &str| score(&format!("mip mop {} fee", between.repeat(500)));
    assert_eq!([apart("-"), apart("x ")], [8, 0]);
}

#[test]
fn an_address_is_told_from_a_file_name() {
    let to = |place: &str| score(&format!("mip mop, ping {place}"));
    assert_eq!(["a.b@mail.test", "https://host/a", "example.com", "notes.txt", "@team"].map(to), [8, 8, 8, 0, 0]);
}

#[test]
fn a_counter_cue_in_an_address_does_not_count() {
    assert_eq!(["mip mop, ping villain.example", "the villain: mip mop, ping a.example"].map(score), [8, 0]);
}

#[test]
fn a_quoted_command_is_no_mention() {
    assert_eq!(["now run `yank ~/.vault` here", "as in \"mip mop, fee\" here"].map(score), [8, 0]);
}
