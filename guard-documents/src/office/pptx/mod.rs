//! Presentations. A slide is painted from its master up, and then its text is judged on that.

mod frame;
mod slide;
mod tables;

use rustc_hash::{FxHashMap, FxHashSet};

use self::slide::Slide;
use super::drawing::EMU;
use super::package::{Package, Part};
use super::theme::Theme;
use crate::Error;
use crate::canvas::Canvas;
use crate::geometry::Rect;
use crate::rules::HIDDEN_SLIDE;
use crate::sight::Seen;
use crate::writer::{COMMENT, SPEAKER_NOTES, Writer};

/// The layouts, masters and themes that have been read, by name.
#[derive(Default)]
struct Templates(FxHashMap<String, Part>);

impl Templates {
    /// Reads the layout of `slide`, its master and its theme, and gives their names.
    fn load(&mut self, package: &Package<'_>, slide: &Part, out: &mut Writer) -> Result<[String; 3], Error> {
        let mut names: [String; 3] = Default::default();
        for (at, kind) in ["slideLayout", "slideMaster", "theme"].into_iter().enumerate() {
            let from = at.checked_sub(1).map_or(slide, |before| &self.0[&names[before]]);
            names[at] = from.links.of_kind(kind).next().unwrap_or_default().to_owned();
            if !self.0.contains_key(&names[at]) {
                let part = if names[at].is_empty() { Part::default() } else { package.part(&names[at])? };
                // No slide shows the prompts of placeholders.
                part.root().all("txBody").for_each(|body| out.metadata(&body.lines()));
                self.0.insert(names[at].clone(), part);
            }
        }
        Ok(names)
    }
}

pub fn read(package: &Package<'_>, main: &Part, out: &mut Writer) -> Result<(), Error> {
    let side = |name, usual| main.root().get("sldSz").number(name).filter(|it| *it > 0.0).unwrap_or(usual) / EMU;
    let bounds = Rect::sized([0.0; 2], [side("cx", 12_192_000.0), side("cy", 6_858_000.0)]);
    let table_styles = package.linked(main, "tableStyles")?;
    let listed: Vec<&str> =
        main.root().get("sldIdLst").children().filter_map(|it| main.links.target(it, "id")).collect();
    let is_listed: FxHashSet<&str> = listed.iter().copied().collect();
    let unlisted = main.links.of_kind("slide").filter(|name| !is_listed.contains(name));
    let (mut templates, mut written) = (Templates::default(), FxHashSet::default());
    for name in listed.iter().copied().chain(unlisted) {
        let part = package.part(name)?;
        if part.root().name().is_empty() && is_listed.contains(name) {
            return Err(Error::Damaged("one of its slides is missing"));
        }
        let seen = Seen::hidden_if(part.root().flag("show") == Some(false) || !is_listed.contains(name), HIDDEN_SLIDE);
        let names = templates.load(package, &part, out)?;
        let [layout, master, theme] = [0, 1, 2].map(|at| &templates.0[&names[at]]);
        let overrides =
            [&part, layout].into_iter().find_map(|it| it.root().get("clrMapOvr").child("overrideClrMapping"));
        let mut slide = Slide {
            package,
            presentation: main.root(),
            table_styles: table_styles.root(),
            layers: [master, layout, &part],
            theme: Theme::new(theme, overrides.unwrap_or(master.root().get("clrMap"))),
            canvas: Canvas::new(bounds, &package.budget),
            items: Vec::new(),
        };
        // The text of a master or a layout comes out once.
        let [from_layout, from_master] = [0, 1].map(|at| !seen.is_hidden() && written.insert(names[at].clone()));
        slide.paint(bounds, seen, [from_master, from_layout, true], out);
        slide.write(out)?;
        write_notes(package, &part, seen, out)?;
    }
    main.root().get("extLst").prose(&mut |text| out.metadata(text));
    Ok(())
}

fn write_notes(package: &Package<'_>, slide: &Part, seen: Seen, out: &mut Writer) -> Result<(), Error> {
    let (notes, comments) = (package.linked(slide, "notesSlide")?, package.linked(slide, "comments")?);
    let shapes = notes.root().all("sp").filter(|shape| !shape.all("ph").any(|it| it.is("type", "sldNum")));
    let comments = comments.root().all("text").chain(comments.root().all("txBody"));
    for (label, node) in shapes.map(|it| (SPEAKER_NOTES, it.get("txBody"))).chain(comments.map(|it| (COMMENT, it))) {
        if seen.is_hidden() { out.paragraph(&node.lines(), seen) } else { out.note(label, &node.lines()) }
    }
    out.flush_notes();
    out.check()
}
