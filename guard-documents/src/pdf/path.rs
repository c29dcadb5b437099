//! The path under construction, flattened, in the space of the page.

use crate::canvas::Shape;
use crate::geometry::{Point, Rect, length};

/// How many straight pieces stand for a curve.
const CURVE_PIECES: usize = 4;

#[derive(Default)]
pub struct Path {
    edges: Vec<[Point; 2]>,
    /// The edges that close a figure for filling, and are not stroked.
    closers: Vec<[Point; 2]>,
    start: Point,
    pub at: Point,
    pub is_begun: bool,
}

impl Path {
    pub fn size(&self) -> usize {
        self.edges.len() + self.closers.len()
    }

    pub fn clear(&mut self) {
        self.edges.clear();
        self.closers.clear();
        (self.start, self.is_begun) = (self.at, false);
    }

    pub fn move_to(&mut self, point: Point) {
        self.closers.extend((self.at != self.start).then_some([self.at, self.start]));
        (self.start, self.at, self.is_begun) = (point, point, true);
    }

    pub fn line_to(&mut self, point: Point) {
        self.edges.extend((self.at != point).then_some([self.at, point]));
        self.at = point;
    }

    pub fn curve_to(&mut self, controls: [Point; 3]) {
        let ([a, b, c], from) = (controls, self.at);
        for step in 1..=CURVE_PIECES {
            let t = step as f32 / CURVE_PIECES as f32;
            let u = 1.0 - t;
            self.line_to(
                [0, 1].map(|at| u * u * u * from[at] + 3.0 * u * t * (u * a[at] + t * b[at]) + t * t * t * c[at]),
            );
        }
    }

    pub fn close(&mut self) {
        self.line_to(self.start);
    }

    pub fn shape(&mut self, is_even_odd: bool) -> Shape {
        self.move_to(self.at);
        let edges = || self.edges.iter().chain(&self.closers);
        let bounds = Rect::around(edges().flatten().copied());
        let is_side =
            |[from, to]: &[Point; 2]| (from[0] == to[0] || from[1] == to[1]) && bounds.corners().contains(from);
        let is_rect =
            self.size() == 4 && edges().all(is_side) && edges().filter(|[from, _]| *from == bounds.min).count() == 1;
        Shape { bounds, edges: (!is_rect).then(|| edges().copied().collect()), is_even_odd }
    }

    /// What a stroke of `width` covers. Joins and caps are left out.
    pub fn stroke(&self, width: f32) -> impl Iterator<Item = Shape> {
        self.edges.iter().map(move |&[from, to]| {
            let along = [to[0] - from[0], to[1] - from[1]];
            let [x, y] = [-along[1], along[0]].map(|it| it / length(along) * width / 2.0);
            Shape::of_polygon(&[
                [from[0] + x, from[1] + y],
                [to[0] + x, to[1] + y],
                [to[0] - x, to[1] - y],
                [from[0] - x, from[1] - y],
            ])
        })
    }
}
