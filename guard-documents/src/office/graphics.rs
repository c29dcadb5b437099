//! Charts, diagrams and shapes whose place is not judged.

use super::drawing::Styles;
use super::package::{Links, Package};
use super::theme::Theme;
use crate::Error;
use crate::rules::METADATA;
use crate::sight::{Paint, Seen};
use crate::writer::{Break, Writer};
use crate::xml::Node;

/// Writes the text body of a shape that lies on `behind`.
pub fn write_body<'a>(body: Node<'a>, styles: &Styles<'a>, behind: Paint, outer: Seen, out: &mut Writer) {
    for paragraph in styles.paragraphs(body) {
        out.gap(Break::Line);
        paragraph.runs.iter().for_each(|run| out.text(&run.text, outer.or_worse(run.seen(|ink| ink.seen_on(behind)))));
    }
    out.gap(Break::Paragraph);
}

/// Writes the chart or the diagram that the `graphicData` of a frame links to.
pub fn write_linked(
    data: Node<'_>,
    links: &Links,
    package: &Package<'_>,
    theme: Theme<'_>,
    outer: Seen,
    out: &mut Writer,
) -> Result<(), Error> {
    let Some(name) = links.target(data.get("chart"), "id").or_else(|| links.target(data.get("relIds"), "dm")) else {
        return Ok(());
    };
    let part = package.part(name)?;
    // What lies behind a label is not known.
    let (styles, behind) = (Styles::of_shape(data, theme), Paint { is_in_doubt: true, ..Paint::PAPER });
    for body in part.root().all("rich").chain(part.root().get("ptLst").all("t")) {
        write_body(body, &styles, behind, outer, out);
    }
    // A chart shows the shape of its data, and not all of the words.
    out.table(|out| {
        for series in part.root().all("ser").flat_map(Node::children) {
            out.table_gap(Break::Line);
            for value in series.all("v") {
                out.text(&value.text(), outer.or_worse(Seen::Aside(METADATA)));
                out.table_gap(Break::Cell);
            }
        }
    });
    out.check()
}
