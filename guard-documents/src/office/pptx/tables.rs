//! The tables of a slide.

use super::frame::Frame;
use super::slide::{Scope, Slide, Text};
use crate::canvas::{Brush, Fill};
use crate::geometry::Rect;
use crate::office::drawing::EMU;
use crate::office::theme::fill_of;
use crate::rules::HIDDEN_CELLS;
use crate::sight::{Paint, Seen};
use crate::xml::Node;

/// The parts of a table style that apply to a cell, strongest first. `place` and `last` are a row and a column.
fn conditions(
    properties: Node<'_>,
    place: [usize; 2],
    last: [usize; 2],
) -> impl Iterator<Item = &'static str> + Clone + use<> {
    let has = |name: &str| properties.flag(name) == Some(true);
    let all = [
        (has("firstRow") && place[0] == 0, "firstRow"),
        (has("lastRow") && place[0] == last[0], "lastRow"),
        (has("firstCol") && place[1] == 0, "firstCol"),
        (has("lastCol") && place[1] == last[1], "lastCol"),
        (has("bandRow"), ["band1H", "band2H"][(place[0] + usize::from(has("firstRow"))) % 2]),
        (has("bandCol"), ["band1V", "band2V"][(place[1] + usize::from(has("firstCol"))) % 2]),
        (true, "wholeTbl"),
    ];
    all.into_iter().filter_map(|(applies, name)| applies.then_some(name))
}

impl<'a> Slide<'a> {
    pub fn table(&mut self, table: Node<'a>, frame: Option<Frame>, scope: Scope<'a>) -> Vec<Vec<Text<'a>>> {
        let (properties, theme) = (table.get("tblPr"), self.theme);
        let id = properties.get("tableStyleId").text();
        let style =
            self.table_styles.children().find(|style| style.is("styleId", &id)).or(properties.child("tableStyle"));
        // PowerPoint has styles of its own, which a file need not spell out.
        let is_unknown = style.is_none() && !id.is_empty();
        let widths: Vec<f32> = table.get("tblGrid").children().map(|it| it.number("w").unwrap_or(0.0) / EMU).collect();
        let rows: Vec<Node<'a>> = table.children_named("tr").collect();
        let styled = |holder: Node<'_>| {
            fill_of(holder.get("fill"))
                .map(|fill| theme.fill(fill, None))
                .or_else(|| theme.referenced(holder.get("fillRef")))
        };
        let (mut texts, mut y) = (Vec::new(), 0.0);
        for (down, row) in rows.iter().enumerate() {
            // A row grows to hold its text.
            let (height, mut x, cells) =
                ((row.number("h").unwrap_or(0.0) / EMU).max(20.0), 0.0, texts.push_mut(Vec::new()));
            for (across, cell) in row.children_named("tc").take_while(|it| it.afford(800)).enumerate() {
                let width = widths.iter().skip(across).take(cell.index("gridSpan").unwrap_or(1).min(64)).sum();
                let frame = frame.map(|it| Frame {
                    rect: Rect::sized([it.rect.min[0] + x, it.rect.min[1] + y], [width, height]),
                    ..it
                });
                x += widths.get(across).unwrap_or(&0.0);
                let is_merged = ["hMerge", "vMerge"].iter().any(|name| cell.flag(name) == Some(true));
                let seen = scope.seen.or_worse(Seen::hidden_if(is_merged, HIDDEN_CELLS));
                let names = conditions(properties, [down, across], [rows.len() - 1, widths.len().saturating_sub(1)]);
                let parts = names.filter_map(|name| style?.child(name));
                if let Some(frame) = frame.filter(|_| !seen.is_hidden()) {
                    let own = fill_of(cell.get("tcPr")).map(|fill| self.fill(fill, scope.links, frame));
                    let given = parts
                        .clone()
                        .find_map(|part| styled(part.get("tcStyle")))
                        .or(is_unknown.then_some(Paint::UNKNOWN));
                    let fills =
                        [style.and_then(|it| styled(it.get("tblBg"))).map(Fill::Plain), own.or(given.map(Fill::Plain))];
                    fills.into_iter().flatten().for_each(|fill| self.canvas.paint(frame.shape(), Brush::of(fill)));
                }
                let mut styles = self.styles(cell);
                styles.ink = parts
                    .clone()
                    .find_map(|part| theme.paint(part.get("tcTxStyle"), None))
                    .or(is_unknown.then_some(Paint::AUTOMATIC));
                // A cell holds all of its text, so the middle of the cell stands for each run.
                let mut text = self.text(styles.paragraphs(cell.get("txBody")), frame, [None; 2], seen);
                text.place.iter_mut().for_each(|(frame, spots)| spots.fill(frame.spots()[2]));
                cells.push(text);
            }
            y += height;
        }
        texts
    }
}
