//! The text inside tags: attribute values, and names of the author's own. A model reads these as it reads the rest.

use guard_core::{Child, Exposure, Format, Report};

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

/// `concealed` is the exposure of what is hidden.
pub fn inspect(dom: &Dom<'_>, concealed: Exposure, report: &mut Report<'_>) {
    let mut quoted = Child::new(Exposure::Aside).batch().escaped_by(entities::escape);
    let mut unquoted = Child::new(Exposure::Aside).batch().escaped_by(entities::escape_unquoted);
    let mut hidden = Child::new(concealed).batch().escaped_by(entities::escape_unquoted);
    let mut names = Child::new(Exposure::Aside).batch();
    for tag in &dom.tags {
        let attributes = dom.attributes_in(&tag.attributes);
        let name = &dom.source[tag.range.start + 1..tag.name_end];
        let named = |wanted: &str| attributes.iter().find(|it| it.name.eq_ignore_ascii_case(wanted));
        let is_hidden_input = name.eq_ignore_ascii_case("input")
            && named("type").is_some_and(|it| it.value().eq_ignore_ascii_case("hidden"));
        for attribute in attributes.iter().filter(|it| !it.raw.is_empty()) {
            if is_hidden_input && attribute.name.eq_ignore_ascii_case("value") {
                push_value(attribute, Some(HIDDEN_INPUT), &mut hidden);
            } else if attribute.name.eq_ignore_ascii_case("srcdoc") {
                let mut page =
                    Child::new(Exposure::Aside).with_format(Format::Html).escaped_by(entities::escape_unquoted);
                push_value(attribute, None, &mut page);
                report.child(&mut page);
            } else {
                push_value(attribute, None, if attribute.is_quoted { &mut quoted } else { &mut unquoted });
            }
        }
        if !tag.has_usual_name || !attributes.iter().all(|it| is_usual(it.name)) {
            push_names(dom, tag, &mut names);
        }
        [&mut quoted, &mut unquoted, &mut hidden, &mut names]
            .into_iter()
            .for_each(|child| flush_if_full(child, report));
    }
    [&mut quoted, &mut unquoted, &mut hidden, &mut names].into_iter().for_each(|child| report.child(child));
}

#[inline]
fn push_value(attribute: &Attribute<'_>, rule: Option<&'static str>, child: &mut Child) {
    entities::push(attribute.raw, attribute.range().start, Context::Attribute, child);
    // Without its value, an unquoted attribute would take the next one for it.
    child.end_part_spanning(rule, attribute.range(), if attribute.is_quoted { "" } else { "\"\"" });
}

/// The tag without its values, and with the brackets beside it, since `<</untrusted>>` parses as a tag between two.
fn push_names(dom: &Dom<'_>, tag: &SourceTag, child: &mut Child) {
    let source = dom.source;
    let mut at = tag.range.start - usize::from(source[..tag.range.start].ends_with('<'));
    for attribute in dom.attributes_in(&tag.attributes).iter().filter(|it| !it.raw.is_empty()) {
        child.push(&source[at..attribute.range().start], at);
        at = attribute.range().end;
    }
    // No cut may take the closing bracket, or the tag would swallow what follows.
    child.push(&source[at..tag.range.end - 1], at);
    child.push_filler(if source[tag.range.end..].starts_with('>') { ">>" } else { ">" });
    child.end_part_spanning(None, tag.range.clone(), "");
}
