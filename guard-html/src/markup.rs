//! The text inside tags: attribute values, and names of the author's own. A model reads these as it reads the rest.
//!
//! Pages repeat most of this text many times over. A repeat is read again only if something was cut in the first.

use std::ops::Range;

use guard_core::{Child, Exposure, Format, Report};

use crate::css::selector::name_hash;
use crate::dom::{Attribute, Dom, SourceTag};
use crate::parse::entities::{self, Context};
use crate::passages::flush_if_full;
use crate::rules::HIDDEN_INPUT;

/// Names that no sentence can be made of.
fn is_usual(name: &str) -> bool {
    matches!(
        name,
        "class" | "href" | "id" | "style" | "src" | "alt" | "title" | "type" | "rel" | "width" | "height" | "name"
    ) || matches!(
        name,
        "content" | "target" | "role" | "value" | "d" | "fill" | "xmlns" | "viewBox" | "srcset" | "sizes"
    ) || matches!(name, "tabindex" | "loading" | "aria-label" | "aria-hidden" | "stroke" | "align" | "property")
}

/// The latest item under each hash, and the items that repeat one, each with the one that it repeats.
struct Repeats<'a, T> {
    latest: Vec<Option<&'a T>>,
    pairs: Vec<(&'a T, &'a T)>,
}

impl<'a, T> Repeats<'a, T> {
    fn new(expected: usize) -> Self {
        Self { latest: vec![None; expected.next_power_of_two().min(2048)], pairs: Vec::new() }
    }

    #[inline]
    fn is_new(&mut self, item: &'a T, hash: u32, is_same: impl Fn(&T) -> bool) -> bool {
        let index = hash as usize & (self.latest.len() - 1);
        let first = self.latest[index].filter(|first| is_same(first));
        match first {
            Some(first) => self.pairs.push((item, first)),
            None => self.latest[index] = Some(item),
        }
        first.is_none()
    }

    /// The repeats of items that have been cut into.
    fn of_cut(mut self, report: &mut Report<'_>, range: fn(&T) -> Range<usize>) -> Vec<&'a T> {
        let cuts = report.cuts();
        self.pairs.retain(|(_, first)| {
            let Range { start, end } = range(first);
            cuts.get(cuts.partition_point(|cut| cut.range.end <= start)).is_some_and(|cut| cut.range.start < end)
        });
        self.pairs.into_iter().map(|(repeat, _)| repeat).collect()
    }
}

struct Batches {
    quoted: Child,
    unquoted: Child,
    names: Child,
    has_cut_names: bool,
}

impl Batches {
    #[inline]
    fn value(&mut self, attribute: &Attribute<'_>, report: &mut Report<'_>) {
        let child = if attribute.is_quoted { &mut self.quoted } else { &mut self.unquoted };
        push_value(attribute, None, child);
        flush_if_full(child, report);
    }

    fn names(&mut self, dom: &Dom<'_>, tag: &SourceTag, report: &mut Report<'_>) {
        without_values(dom, tag).for_each(|range| self.names.push(&dom.source[range.clone()], range.start));
        self.names.push_filler(closing(dom, tag));
        self.names.end_part_spanning(None, tag.range.clone(), "");
        if self.names.is_full() {
            self.flush_names(report);
        }
    }

    fn flush_names(&mut self, report: &mut Report<'_>) {
        let cut_bytes = |report: &mut Report<'_>| report.cuts().iter().map(|cut| cut.range.len()).sum::<usize>();
        let before = cut_bytes(report);
        report.child(&mut self.names);
        self.has_cut_names |= cut_bytes(report) != before;
    }

    fn flush(&mut self, report: &mut Report<'_>) {
        [&mut self.quoted, &mut self.unquoted].into_iter().for_each(|child| report.child(child));
        self.flush_names(report);
    }
}

/// Says whether a cut fell outside the values, where it may take a quote or a bracket and so change how the page parses.
///
/// `concealed` is the exposure of what is hidden.
pub fn inspect(dom: &Dom<'_>, concealed: Exposure, report: &mut Report<'_>) -> bool {
    let batch = || Child::new(Exposure::Aside).batch();
    let mut batches = Batches {
        quoted: batch().escaped_by(entities::escape),
        unquoted: batch().escaped_by(entities::escape_unquoted),
        names: batch(),
        has_cut_names: false,
    };
    let mut hidden = Child::new(concealed).batch().escaped_by(entities::escape_unquoted);
    let (mut values, mut tags) = (Repeats::new(dom.attributes.len()), Repeats::new(dom.tags.len() / 4));
    for tag in &dom.tags {
        let attributes = dom.attributes_in(&tag.attributes);
        let name = &dom.source[tag.range.start + 1..tag.name_end];
        let named = |wanted: &str| attributes.iter().find(|it| it.name.eq_ignore_ascii_case(wanted));
        let is_hidden_input = name.eq_ignore_ascii_case("input")
            && named("type").is_some_and(|it| it.value().eq_ignore_ascii_case("hidden"));
        for attribute in attributes.iter().filter(|it| !it.raw.is_empty()) {
            if is_hidden_input && attribute.name.eq_ignore_ascii_case("value") {
                push_value(attribute, Some(HIDDEN_INPUT), &mut hidden);
                flush_if_full(&mut hidden, report);
            } else if attribute.name.eq_ignore_ascii_case("srcdoc") {
                let mut page =
                    Child::new(Exposure::Aside).with_format(Format::Html).escaped_by(entities::escape_unquoted);
                push_value(attribute, None, &mut page);
                report.child(&mut page);
            } else if values.is_new(attribute, name_hash(attribute.raw), |first| first.raw == attribute.raw) {
                batches.value(attribute, report);
            }
        }
        if !tag.has_usual_name || !attributes.iter().all(|it| is_usual(it.name)) {
            let hash = attributes.iter().fold(name_hash(name), |hash, it| hash.rotate_left(5) ^ name_hash(it.name));
            if tags.is_new(tag, hash, |first| pieces(dom, first).eq(pieces(dom, tag))) {
                batches.names(dom, tag, report);
            }
        }
    }
    report.child(&mut hidden);
    batches.flush(report);
    let (values, tags) = (values.of_cut(report, Attribute::range), tags.of_cut(report, |tag| tag.range.clone()));
    values.into_iter().for_each(|attribute| batches.value(attribute, report));
    tags.into_iter().for_each(|tag| batches.names(dom, tag, report));
    batches.flush(report);
    batches.has_cut_names
}

#[inline]
fn push_value(attribute: &Attribute<'_>, rule: Option<&'static str>, child: &mut Child) {
    entities::push(attribute.raw, attribute.range().start, Context::Attribute, child);
    // Without its value, an unquoted attribute would take the next one for it.
    child.end_part_spanning(rule, attribute.range(), if attribute.is_quoted { "" } else { "\"\"" });
}

/// The tag around its values, with a bracket before it, since `<</untrusted>>` parses as a tag between two.
fn without_values(dom: &Dom<'_>, tag: &SourceTag) -> impl Iterator<Item = Range<usize>> {
    let mut at = tag.range.start - usize::from(dom.source[..tag.range.start].ends_with('<'));
    let values = dom.attributes_in(&tag.attributes).iter().filter(|it| !it.raw.is_empty()).map(Attribute::range);
    let last = tag.range.end - 1..tag.range.end;
    values.chain([last]).map(move |value| std::mem::replace(&mut at, value.end)..value.start)
}

/// No cut may take the closing bracket, or the tag would swallow what follows. So it is only filler.
fn closing(dom: &Dom<'_>, tag: &SourceTag) -> &'static str {
    if dom.source[tag.range.end..].starts_with('>') { ">>" } else { ">" }
}

fn pieces<'a>(dom: &'a Dom<'_>, tag: &SourceTag) -> impl Iterator<Item = &'a str> {
    without_values(dom, tag).map(|range| &dom.source[range]).chain([closing(dom, tag)])
}
