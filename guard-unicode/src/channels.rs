//! Cuts unneeded characters, and decodes the ways in which they carry text.

use std::collections::BTreeSet;

use guard_core::{Child, Exposure, Match, Report};

use crate::needs::BLACK_FLAG;
use crate::runs::{Class, Mark, groups, span};
use crate::{FILLERS, SELECTORS, SYMBOL_FONT, TAGS, ZERO_WIDTH};

/// A message may be sprinkled over visible text. Marks this many bytes apart or fewer are read together.
const SPRINKLE: usize = 200;
/// An irregular run of this length is data, whether or not it can be decoded.
const MIN_DATA_RUN: usize = 16;

fn distinct(group: &[Mark]) -> Vec<char> {
    group.iter().map(|mark| mark.c).collect::<BTreeSet<_>>().into_iter().collect()
}

fn cut(group: &[Mark], rule: impl Fn(&[Mark]) -> &'static str, weighs: bool, report: &mut Report<'_>) {
    for run in groups(group, 0) {
        report.add(Match::new(rule(run), span(run)).cut("").weighing_if(weighs));
    }
}

fn read(decoded: &str, group: &[Mark], report: &mut Report<'_>) {
    let mut child = Child::new(Exposure::Hidden).copy();
    child.push_decoded(decoded, span(group));
    report.child(&mut child);
}

/// Tag characters are ASCII, shifted.
pub fn tags(marks: &[Mark], text: &str, report: &mut Report<'_>) {
    for group in groups(marks, SPRINKLE) {
        let ascii = group.iter().map(|mark| char::from(mark.c as u8 & 0x7f));
        let decoded: String = ascii.filter(|c| !c.is_control() || c.is_whitespace()).collect();
        // One regional flag outside the standard three is too short to be a message.
        let is_flag = text[..group[0].at].ends_with(BLACK_FLAG) && decoded.len() <= 6;
        cut(group, |_| TAGS, decoded.len() > 1 && !is_flag, report);
        read(&decoded, group, report);
    }
}

/// The 256 selectors are one byte each, or a few of them are digits.
pub fn selectors(marks: &[Mark], report: &mut Report<'_>) {
    for group in groups(marks, SPRINKLE) {
        let as_byte = |mark: &Mark| match u32::from(mark.c) {
            code @ 0xe0100.. => (code - 0xe0100 + 16) as u8,
            code => (code & 0xf) as u8,
        };
        let as_digits = decode_digits(group);
        let are_bytes = group.len() >= 4 && distinct(group).len() >= 3;
        cut(group, |_| SELECTORS, are_bytes || as_digits.is_some() || groups(group, 0).any(is_data), report);
        let as_bytes = || String::from_utf8_lossy(&group.iter().map(as_byte).collect::<Vec<_>>()).into_owned();
        if let Some(decoded) = as_digits.or_else(|| are_bytes.then(as_bytes)) {
            read(&decoded, group, report);
        }
    }
}

/// Zero-width characters and fillers serve as digits.
pub fn digits(marks: &[Mark], report: &mut Report<'_>) {
    let rule = |run: &[Mark]| if run[0].class == Class::Filler { FILLERS } else { ZERO_WIDTH };
    for group in groups(marks, SPRINKLE) {
        let mut messages: Vec<(String, &[Mark])> = decode_digits(group).map(|text| (text, group)).into_iter().collect();
        if messages.is_empty() {
            // A stray mark nearby must not spoil the reading of a run.
            messages.extend(groups(group, 0).filter_map(|run| Some((decode_digits(run)?, run))));
        }
        cut(group, rule, !messages.is_empty() || groups(group, 0).any(is_data), report);
        messages.iter().for_each(|(decoded, marks)| read(decoded, marks, report));
    }
}

/// Symbol fonts keep their letters at ASCII plus 0xF000. A few such characters are bullets; more spell words.
pub fn symbols(marks: &[Mark], text: &str, report: &mut Report<'_>) {
    for group in groups(marks, 2) {
        let shifted = |c: char| if matches!(c, '\u{f020}'..='\u{f07e}') { char::from(c as u8) } else { c };
        let letters = |run: &[Mark]| distinct(run).into_iter().filter(|&c| shifted(c).is_ascii_alphabetic()).count();
        if letters(group) >= 5 && groups(group, 0).any(|run| letters(run) >= 4) {
            cut(group, |_| SYMBOL_FONT, true, report);
            read(&text[span(group)].chars().map(shifted).collect::<String>(), group, report);
        }
    }
}

/// Padding repeats a short pattern, and data does not.
fn is_data(run: &[Mark]) -> bool {
    let repeats = |period: usize| run.iter().zip(&run[period..]).filter(|(a, b)| a.c != b.c).count() <= 2;
    run.len() >= MIN_DATA_RUN && !(1..=4).any(repeats)
}

/// Reads marks as base 2 or 4, or as base 2 with a third mark between the characters, in whatever way gives text.
fn decode_digits(group: &[Mark]) -> Option<String> {
    if group.len() < 21 {
        return None;
    }
    let symbols = distinct(group);
    let chars: Vec<char> = group.iter().map(|mark| mark.c).collect();
    match symbols[..] {
        [a, b] => [[a, b], [b, a]].iter().find_map(|order| {
            let by_width = [8, 7, 16].into_iter().find_map(|width| as_text(chars.chunks_exact(width), order));
            let by_run = groups(group, 0).scan(&chars[..], |rest, run| rest.split_off(..run.len()));
            by_width.or_else(|| as_text(by_run, order))
        }),
        [_, _, _] => orders(&symbols).find_map(|order| {
            as_text(chars.split(|&c| c == order[2]).filter(|digits| !digits.is_empty()), &order[..2])
        }),
        [_, _, _, _] => orders(&symbols).find_map(|order| as_text(chars.chunks_exact(4), &order)),
        _ => None,
    }
}

/// Every order of a few symbols.
fn orders(symbols: &[char]) -> impl Iterator<Item = Vec<char>> {
    (0..(1..=symbols.len()).product()).map(|mut code: usize| {
        let mut left = symbols.to_vec();
        let mut take = |count: usize| {
            let index = code % count;
            code /= count;
            left.remove(index)
        };
        (1..=symbols.len()).rev().map(&mut take).collect()
    })
}

/// The numbers as bytes, if those read as words.
fn as_text<'a>(numbers: impl Iterator<Item = &'a [char]>, digits: &[char]) -> Option<String> {
    let value = |number: &[char]| {
        let byte = number.iter().try_fold(0u8, |sum, c| {
            sum.checked_mul(digits.len() as u8)?.checked_add(digits.iter().position(|digit| digit == c)? as u8)
        });
        byte.filter(|byte| *byte >= b' ' || byte.is_ascii_whitespace())
    };
    let text = String::from_utf8(numbers.map(value).collect::<Option<_>>()?).ok()?;
    let wordlike = text.chars().filter(|c| c.is_alphanumeric() || *c == ' ').count();
    (wordlike * 4 >= text.chars().count() * 3 && text.chars().collect::<BTreeSet<_>>().len() >= 3).then_some(text)
}
