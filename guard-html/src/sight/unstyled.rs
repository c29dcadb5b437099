//! The sight of a page as an ordinary converter has it: with no CSS, so that what CSS hides is seen.

use html5ever::local_name;

use super::{Event, Layout, Seen, Sight, elements, walk};
use crate::css::defaults;
use crate::css::element::Page;
use crate::dom::{DOCUMENT, Data, Dom};
use crate::outline::Outline;
use crate::parse::is_one_of;

pub fn look_unstyled(dom: &Dom<'_>, outline: &Outline) -> Sight {
    let (page, mut sight) = (Page::new(dom, outline), walk::unrendered(dom));
    let mut open = vec![(DOCUMENT, Layout::Block, false, dom.children(DOCUMENT))];
    while let Some(&mut (parent, layout, keeps_lines, ref mut children)) = open.last_mut() {
        let Some(id) = children.next() else {
            sight.events.push(Event::Close { element: parent, layout });
            open.pop();
            continue;
        };
        if let Data::Text(run) = dom.node(id).data {
            sight.seen[run as usize] = Seen::Visible;
            sight.events.push(Event::Text { run, element: parent, keeps_lines });
        }
        let Some(element) = page.element(id).filter(|it| !elements::is_opaque(*it)) else { continue };
        let name = &element.element.name;
        let layout = match defaults::display(element) {
            "none" => continue,
            "inline" | "contents" if *name != local_name!("br") => Layout::Inline,
            "inline-block" => Layout::Boxed,
            _ => Layout::Block,
        };
        sight.events.push(Event::Open { element: id, layout, is_shown: true });
        open.push((id, layout, keeps_lines || is_one_of!(*name, "pre" "textarea"), dom.children(id)));
    }
    sight
}
