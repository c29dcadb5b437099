//! Where a shape is, and about where its lines of text are.

use crate::canvas::{Shape, Spot};
use crate::geometry::{Matrix, Point, Rect};
use crate::office::drawing::{EMU, Paragraph};
use crate::xml::Node;

/// The usual width of a letter and height of a line, as shares of the size.
const LETTER: f32 = 0.5;
const LINE: f32 = 1.2;
/// The usual distance of text from the sides of its box, and from its top and bottom.
const INSETS: Point = [7.2, 3.6];

/// A box, and the map from its space to the slide.
#[derive(Clone, Copy)]
pub struct Frame {
    pub rect: Rect,
    pub map: Matrix,
}

fn rect(transform: Node<'_>, [offset, extent]: [&str; 2]) -> Option<Rect> {
    let pair = |node: Node<'_>, [x, y]: [&str; 2]| Some([node.number(x)? / EMU, node.number(y)? / EMU]);
    Some(Rect::sized(pair(transform.get(offset), ["x", "y"])?, pair(transform.get(extent), ["cx", "cy"])?))
}

impl Frame {
    /// The frame of an `xfrm` in a group. A group stretches the boxes in it, and not their letters.
    pub fn new(transform: Node<'_>, group: Group) -> Option<Self> {
        let rect = group.stretch.bounds(rect(transform, ["off", "ext"])?);
        let middle = [0, 1].map(|axis| rect.min[axis].midpoint(rect.max[axis]));
        let turn = Matrix::turn(transform.number("rot").unwrap_or(0.0) / 60_000.0);
        Some(Self {
            rect,
            map: Matrix::shift(middle.map(|it| -it)).then(turn).then(Matrix::shift(middle)).then(group.turn),
        })
    }

    pub fn shape(self) -> Shape {
        Shape::mapped(self.rect, self.map)
    }

    /// The point at these shares of the width and the height.
    pub fn at(self, shares: Point) -> Point {
        self.map.apply([0, 1].map(|axis| self.rect.min[axis] + self.rect.size()[axis] * shares[axis]))
    }

    pub fn ellipse(self) -> Shape {
        let corner = |step: u8| (f32::from(step) * std::f32::consts::PI / 8.0).sin_cos();
        Shape::of_polygon(
            &(0..16).map(corner).map(|(sin, cos)| self.at([0.5 + cos / 2.0, 0.5 + sin / 2.0])).collect::<Vec<_>>(),
        )
    }

    /// Places all over the box, for when the guess of a line's place may be wrong.
    pub fn spots(self) -> [Spot; 6] {
        let up = self.map.stretch([0.0, -(0.1 * self.rect.size()[1]).min(12.0)]);
        [0, 1, 2, 3, 4, 5].map(|index| {
            let (x, y) = ([0.0, 0.5][index % 2], [0.15, 0.52, 0.9][index / 2]);
            Spot { start: self.at([x, y]), end: self.at([x + 0.5, y]), up }
        })
    }

    /// About where each run starts. `anchor` is the share of the free height that lies above the text.
    pub fn place(self, paragraphs: &[Paragraph<'_>], anchor: f32, wraps: bool) -> Vec<Spot> {
        let [width, height] = [0, 1].map(|axis| self.rect.size()[axis] - 2.0 * INSETS[axis]);
        let (mut lines, mut y) = (Vec::new(), 0.0);
        for paragraph in paragraphs {
            let lengths = || paragraph.runs.iter().map(|run| run.text.chars().count() as f32 * LETTER * run.size);
            let size = paragraph.runs.iter().map(|run| run.size).reduce(f32::max).unwrap_or(18.0);
            let room = if wraps { width.max(size).max(1.0) } else { f32::MAX };
            let (left, mut x) = ((width - lengths().sum::<f32>().min(room)) * paragraph.alignment, 0.0);
            for (run, length) in paragraph.runs.iter().zip(lengths()) {
                lines.push(([left + x, y + size], length.min(room - x), run.size));
                let end = x + length;
                let (breaks, rest) = if run.text == "\n" { (1.0, 0.0) } else { ((end / room).floor(), end % room) };
                (y, x) = (y + breaks * LINE * size, rest);
            }
            y += LINE * size;
        }
        let origin = [self.rect.min[0] + INSETS[0], self.rect.min[1] + INSETS[1] + (height - y) * anchor];
        let spot = |([x, y], length, size): (Point, f32, f32)| {
            let [start, end] = [x, x + length].map(|x| self.map.apply([origin[0] + x, origin[1] + y]));
            Spot { start, end, up: self.map.stretch([0.0, -size]) }
        };
        lines.into_iter().map(spot).collect()
    }
}

/// What the groups around a shape do to it.
#[derive(Clone, Copy, Default)]
pub struct Group {
    stretch: Matrix,
    turn: Matrix,
}

impl Group {
    pub fn inner(self, transform: Node<'_>) -> Self {
        let Some((frame, own)) = Frame::new(transform, self).zip(rect(transform, ["chOff", "chExt"])) else {
            return self;
        };
        let mut stretch = Matrix::fitting(own, frame.rect);
        for (axis, _) in
            ["flipH", "flipV"].into_iter().enumerate().filter(|(_, name)| transform.flag(name) == Some(true))
        {
            stretch.0[3 * axis] *= -1.0;
            stretch.0[4 + axis] = frame.rect.min[axis] + frame.rect.max[axis] - stretch.0[4 + axis];
        }
        Self { stretch, turn: frame.map }
    }
}
