//! Tells tables of data from those that only lay out a page or a mail.

use html5ever::local_name;

use crate::dom::{Dom, Element};
use crate::parse::is_one_of;
use crate::sight::Event;

/// A wider table would be mostly padding.
const MAX_COLUMNS: usize = 64;

pub fn span(dom: &Dom<'_>, cell: &Element, name: &str) -> usize {
    dom.value(cell, name).and_then(|span| span.trim().parse().ok()).unwrap_or(1).clamp(1, MAX_COLUMNS)
}

/// The number of columns of a table of data. `events` starts inside the table.
pub fn columns(dom: &Dom<'_>, table: &Element, events: &[Event]) -> Option<usize> {
    let (mut rows, mut columns, mut in_row, mut has_header) = (0, 0, 0, false);
    for event in events {
        let (Event::Open { element, .. } | Event::Close { element, .. }) = event else { continue };
        let element = dom.element(*element)?;
        match (&element.name, event) {
            (&local_name!("table"), Event::Close { .. }) => break,
            (_, Event::Close { .. }) => {}
            (&local_name!("tr"), _) => (rows, in_row) = (rows + 1, 0),
            (&local_name!("td") | &local_name!("th"), _) => {
                in_row += span(dom, element, "colspan");
                (columns, has_header) = (columns.max(in_row), has_header || element.name == local_name!("th"));
            }
            (name, _) if is_one_of!(*name, "table" "pre" "h1" "h2" "h3" "blockquote" "form") => return None,
            _ => {}
        }
    }
    let is_layout = dom.has_value(table, "role", "presentation") || dom.has_value(table, "role", "none");
    (!is_layout && (1..=MAX_COLUMNS).contains(&columns) && (has_header || (rows > 1 && columns > 1))).then_some(columns)
}

/// Where the writing of a table of data has got to.
pub struct Grid {
    pub columns: usize,
    pub rows: usize,
    pub column: usize,
    /// For each column, the row up to which a cell from above fills it.
    pub filled_until: Vec<usize>,
}
