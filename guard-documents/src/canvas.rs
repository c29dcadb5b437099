//! What is painted on a page or a slide, in order, and what that leaves of a word.
//!
//! Nothing is rendered. The marks are composed at a few places along the word alone.

use std::rc::Rc;

use crate::geometry::{Matrix, Point, Rect};
use crate::limits::Budget;
use crate::rules::{CLIPPED, COVERED, INVISIBLE, OFF_PAGE};
use crate::sight::{BLACK, Blend, FAINT, Paint, Seen};

/// Marks are listed by the horizontal bands of the page that they reach.
const BANDS: usize = 64;
/// Where a word is looked at, as shares of its length and of its size above the baseline. The heights differ, so that no
/// thin line passes for a background or a cover.
const PLACES: [Point; 5] = [[0.1, 0.3], [0.3, 0.08], [0.5, 0.4], [0.7, 0.18], [0.9, 0.5]];
/// A picture whose colours differ by this much around a word shows something there.
const INKED: f32 = 2.0 * FAINT;
/// The paper of a scan, or the ink of one in negative, is at least this light.
const PAPERY: f32 = 150.0;

/// The paint in a small area of the page.
pub type Source<'a> = Rc<dyn Fn(Rect) -> Paint + 'a>;

#[derive(Clone)]
pub enum Fill<'a> {
    Plain(Paint),
    Varying(Source<'a>),
    /// What may be a scan of text.
    Picture(Source<'a>),
}

impl Fill<'_> {
    pub fn at(&self, area: Rect) -> Paint {
        match self {
            Self::Plain(paint) => *paint,
            Self::Varying(source) | Self::Picture(source) => source(area),
        }
    }
}

#[derive(Clone)]
pub struct Shape {
    pub bounds: Rect,
    /// Its edges, unless it fills its bounds.
    pub edges: Option<Rc<[[Point; 2]]>>,
    pub is_even_odd: bool,
}

impl Shape {
    pub fn of_rect(bounds: Rect) -> Self {
        Self { bounds, edges: None, is_even_odd: false }
    }

    pub fn of_polygon(corners: &[Point]) -> Self {
        let edges = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(from, to)| [*from, *to]).collect();
        Self { bounds: Rect::around(corners.iter().copied()), edges: Some(edges), is_even_odd: false }
    }

    pub fn mapped(rect: Rect, map: Matrix) -> Self {
        match map.0 {
            [_, 0.0, 0.0, ..] | [0.0, _, _, 0.0, ..] => Self::of_rect(map.bounds(rect)),
            _ => Self::of_polygon(&rect.corners().map(|corner| map.apply(corner))),
        }
    }

    fn contains(&self, [x, y]: Point, budget: &Budget) -> bool {
        let winds = |edges: &Rc<[[Point; 2]]>| {
            let crossing = edges.iter().filter(|[from, to]| (from[1] <= y) != (to[1] <= y));
            let passed =
                crossing.filter(|[from, to]| from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0]) > x);
            let winding = || passed.map(|[from, _]| if from[1] <= y { 1 } else { -1 }).sum::<i32>();
            budget.step(edges.len()).is_ok() && winding() & if self.is_even_odd { 1 } else { -1 } != 0
        };
        self.bounds.contains([x, y]) && self.edges.as_ref().is_none_or(winds)
    }
}

/// What limits a mark or a word.
#[derive(Clone, Copy, PartialEq)]
pub struct Clip {
    bounds: Rect,
    /// The last limit that is no plain rectangle.
    stencil: Option<u32>,
}

impl Clip {
    pub const NONE: Self = Self { bounds: Rect { min: [f32::MIN; 2], max: [f32::MAX; 2] }, stencil: None };
}

pub enum Stencil<'a> {
    Shape(Shape),
    /// A soft mask, whose brightness or whose opacity lets paint through.
    Mask {
        marks: Vec<Mark<'a>>,
        backdrop: Paint,
        is_alpha: bool,
    },
    Unknown,
}

/// How paint is put on the page.
#[derive(Clone)]
pub struct Brush<'a> {
    pub fill: Fill<'a>,
    pub opacity: f32,
    pub blend: Blend,
    pub clip: Clip,
}

impl<'a> Brush<'a> {
    pub fn of(fill: Fill<'a>) -> Self {
        Self { fill, opacity: 1.0, blend: Blend::Normal, clip: Clip::NONE }
    }
}

pub struct Mark<'a> {
    shape: Shape,
    brush: Brush<'a>,
}

/// Where some text is: its baseline, and the direction up, as long as its size.
#[derive(Debug, Clone, Copy)]
pub struct Spot {
    pub start: Point,
    pub end: Point,
    pub up: Point,
}

pub struct Canvas<'a> {
    page: Rect,
    budget: &'a Budget,
    marks: Vec<Mark<'a>>,
    stencils: Vec<(Rc<Stencil<'a>>, Option<u32>)>,
    /// After the last band comes a list of the marks that reach many.
    bands: Vec<Vec<(Rect, u32)>>,
    /// How many marks are in the bands.
    indexed: usize,
    nearby: Vec<u32>,
}

impl<'a> Canvas<'a> {
    pub fn new(page: Rect, budget: &'a Budget) -> Self {
        let bands = vec![Vec::new(); BANDS + 1];
        Self { page, budget, marks: Vec::new(), stencils: Vec::new(), bands, indexed: 0, nearby: Vec::new() }
    }

    /// How many marks have been painted.
    pub fn now(&self) -> usize {
        self.marks.len()
    }

    pub fn items(&self) -> usize {
        self.marks.len() + self.stencils.len()
    }

    pub fn paint(&mut self, mut shape: Shape, brush: Brush<'a>) {
        shape.bounds = shape.bounds.within(brush.clip.bounds);
        if shape.bounds.within(self.page).area() > 0.0 && brush.opacity > 0.0 {
            self.marks.push(Mark { shape, brush });
        }
    }

    /// Takes back the marks from `start` on. No word may have been judged yet.
    pub fn take_from(&mut self, start: usize) -> Vec<Mark<'a>> {
        self.marks.split_off(start)
    }

    pub fn clipped(&mut self, clip: Clip, shape: Shape) -> Clip {
        let clip = Clip { bounds: clip.bounds.within(shape.bounds), ..clip };
        if shape.edges.is_none() { clip } else { self.masked(clip, Stencil::Shape(shape).into()) }
    }

    pub fn masked(&mut self, clip: Clip, stencil: Rc<Stencil<'a>>) -> Clip {
        self.stencils.push((stencil, clip.stencil));
        Clip { stencil: Some(self.stencils.len() as u32 - 1), ..clip }
    }

    pub fn reaches(&self, bounds: Rect) -> bool {
        self.page.meets(bounds)
    }

    /// How much of a page its pictures take.
    pub fn pictured_share(&self) -> f32 {
        let pictures = self.marks.iter().filter(|mark| matches!(mark.brush.fill, Fill::Picture(_)));
        pictures.map(|mark| mark.shape.bounds.within(self.page).area()).sum::<f32>() / self.page.area()
    }

    fn bands_of(&self, rect: Rect) -> std::ops::RangeInclusive<usize> {
        let band = |y: f32| (((y - self.page.min[1]) / self.page.size()[1] * BANDS as f32) as usize).min(BANDS - 1);
        band(rect.min[1].min(rect.max[1]))..=band(rect.max[1].max(rect.min[1]))
    }

    fn gather(&mut self, area: Rect) {
        for index in std::mem::replace(&mut self.indexed, self.marks.len())..self.marks.len() {
            let bounds = self.marks[index].shape.bounds;
            let bands =
                Some(self.bands_of(bounds)).filter(|it| it.end() - it.start() < BANDS / 8).unwrap_or(BANDS..=BANDS);
            if self.budget.step(16 * bands.clone().count()).is_ok() {
                self.bands[bands].iter_mut().for_each(|band| band.push((bounds, index as u32)));
            }
        }
        self.nearby.clear();
        for band in self.bands[self.bands_of(area)].iter().chain(self.bands.last()) {
            _ = self.budget.step(band.len());
            self.nearby.extend(band.iter().filter(|(bounds, _)| bounds.meets(area)).map(|(_, index)| index));
        }
        _ = self.budget.step(16 * self.nearby.len());
        self.nearby.sort_unstable();
        self.nearby.dedup();
    }

    /// What `brush` puts at `point`, which stands for `area`. `None` if it is clipped there.
    fn applied(&self, brush: &Brush<'a>, point: Point, area: Rect, depth: usize) -> Option<Paint> {
        let mut veil = brush.clip.bounds.contains(point).then_some(Paint::PAPER.faded(brush.opacity))?;
        let mut next = brush.clip.stencil;
        while let Some((stencil, outer)) = next.map(|index| &self.stencils[index as usize]) {
            self.budget.step(8).ok()?;
            next = *outer;
            match &**stencil {
                Stencil::Shape(shape) => shape.contains(point, self.budget).then_some(())?,
                Stencil::Mask { marks, backdrop, is_alpha } if depth < 2 => {
                    self.budget.step(4 * marks.len()).ok()?;
                    let paints = marks.iter().filter_map(|mark| self.put(mark, point, area, depth + 1));
                    let white =
                        |paint: Paint| Paint { alpha: paint.alpha, is_in_doubt: paint.is_in_doubt, ..Paint::PAPER };
                    let mask = match is_alpha {
                        true => paints.fold(Paint::solid(BLACK), |all, paint| white(paint).over(all)),
                        false => paints.fold(*backdrop, |all, paint| paint.over(all)),
                    };
                    let shares = [mask.low, mask.high].map(|color| color.iter().sum::<f32>() / 765.0);
                    veil = veil.veiled(if mask.is_in_doubt { [0.0, 1.0] } else { shares });
                }
                _ => veil = veil.in_part(),
            }
        }
        self.budget.step(if matches!(brush.fill, Fill::Plain(_)) { 28 } else { 200 }).ok()?;
        Some(brush.fill.at(area).veiled(veil.alpha))
    }

    fn put(&self, mark: &Mark<'a>, point: Point, area: Rect, depth: usize) -> Option<Paint> {
        mark.shape.contains(point, self.budget).then(|| self.applied(&mark.brush, point, area, depth))?
    }

    fn seen_at(&self, point: Point, area: Rect, inks: &[Brush<'a>], time: usize) -> Seen {
        let (before, after) = self.nearby.split_at(self.nearby.partition_point(|index| (*index as usize) < time));
        let paints = |indices: &[u32], each: &mut dyn FnMut(Paint, &Mark<'a>)| {
            let marks = indices.iter().map(|index| &self.marks[*index as usize]);
            marks.for_each(|mark| self.put(mark, point, area, 0).into_iter().for_each(|paint| each(paint, mark)));
        };
        // The largest picture that shows here, as a share of the page.
        let (mut surface, mut pictured) = (Paint::PAPER, 0f32);
        let mut lay = |surface: &mut Paint, paint: Paint, mark: &Mark<'a>| {
            *surface = paint.blended(mark.brush.blend, *surface).over(*surface);
            if matches!(mark.brush.fill, Fill::Picture(_)) {
                pictured = pictured.max(mark.shape.bounds.area() / self.page.area());
            }
        };
        paints(before, &mut |paint, mark| lay(&mut surface, paint, mark));
        let (behind, mut through, mut is_under_unknown) = (surface, 1.0, false);
        paints(after, &mut |paint, mark| {
            is_under_unknown |= paint.is_in_doubt && mark.brush.blend == Blend::Normal && mark.brush.opacity > 0.9;
            through *= paint.transmission(mark.brush.blend);
            lay(&mut surface, paint, mark);
        });
        let judge =
            |ink: &Brush<'a>| match self.applied(ink, point, area, 0).map(|paint| paint.blended(ink.blend, behind)) {
                None => Seen::Hidden(CLIPPED),
                Some(paint) if through < 1.0 => {
                    paint.seen_on(behind).or_worse(Seen::at_contrast(paint.contrast(behind) * through, COVERED))
                }
                Some(paint) => paint.seen_on(behind),
            };
        let seen = inks.iter().map(judge).min_by_key(|seen| seen.rank()).unwrap_or(Seen::Hidden(INVISIBLE));
        // The text of a scan has no ink, or lies under the picture that shows it. A small picture may well be a photo.
        match seen {
            Seen::Hidden(rule @ (INVISIBLE | COVERED)) if pictured > 0.0 => match surface.contrast(surface) {
                INKED.. if pictured > 0.3 && surface.high.iter().all(|level| *level >= PAPERY) => Seen::Visible,
                texture if texture >= FAINT || surface.is_in_doubt => Seen::Aside(rule),
                _ => seen,
            },
            // A pattern or a picture that could not be read lies on the text.
            Seen::Visible if is_under_unknown => Seen::Aside(COVERED),
            _ => seen,
        }
    }

    /// How text is seen that was drawn at `spot` with `inks`, when [`Canvas::now`] gave `time`.
    pub fn judge(&mut self, spot: Spot, inks: &[Brush<'a>], time: usize) -> Seen {
        if self.budget.step(20).is_err() {
            return Seen::Visible;
        }
        let point = |[along, up]: Point| {
            [0, 1].map(|at| spot.start[at] + (spot.end[at] - spot.start[at]) * along + spot.up[at] * up)
        };
        let points = PLACES.map(point);
        let core = Rect::around(points);
        self.gather(core);
        let reach = (spot.up[0].abs() + spot.up[1].abs()) * 0.4;
        let seen_at = |point: Point| match self.page.contains(point) {
            true => self.seen_at(point, Rect { min: point, max: point }.grown(reach), inks, time),
            false => Seen::Hidden(OFF_PAGE),
        };
        // Two places of five are enough to read a word by, or at least to know that it is there.
        let (mut seens, mut visible) = ([Seen::Visible; PLACES.len()], 0);
        let is_plain = |ink: &Brush<'_>| {
            matches!(ink.fill, Fill::Plain(_)) && ink.clip.stencil.is_none() && ink.clip.bounds.holds(core)
        };
        let backs_all = |index: &u32| {
            let Mark { shape, brush } = &self.marks[*index as usize];
            shape.edges.is_none() && shape.bounds.holds(core) && is_plain(brush)
        };
        // Mostly a word is the same all along, and one place tells.
        let is_even = self.nearby.iter().all(backs_all) && self.page.holds(core) && inks.iter().all(is_plain);
        for (seen, point) in seens.iter_mut().zip(points) {
            *seen = seen_at(point);
            visible += usize::from(*seen == Seen::Visible);
            if is_even || visible == 2 {
                return *seen;
            }
        }
        seens.sort_by_key(|seen| seen.rank());
        seens[1]
    }
}
