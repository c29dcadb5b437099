//! Points, rectangles and affine maps.

pub type Point = [f32; 2];

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    pub const UNIT: Self = Self { min: [0.0; 2], max: [1.0; 2] };
    pub const EMPTY: Self = Self { min: [f32::MAX; 2], max: [f32::MIN; 2] };

    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    pub fn sized([x, y]: Point, [width, height]: Point) -> Self {
        Self::around([[x, y], [x + width, y + height]])
    }

    pub fn size(self) -> Point {
        [(self.max[0] - self.min[0]).max(0.0), (self.max[1] - self.min[1]).max(0.0)]
    }

    pub fn area(self) -> f32 {
        self.size()[0] * self.size()[1]
    }

    pub fn corners(self) -> [Point; 4] {
        [self.min, [self.max[0], self.min[1]], self.max, [self.min[0], self.max[1]]]
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: [self.min[0].min(other.min[0]), self.min[1].min(other.min[1])],
            max: [self.max[0].max(other.max[0]), self.max[1].max(other.max[1])],
        }
    }

    pub fn within(self, other: Self) -> Self {
        Self {
            min: [self.min[0].max(other.min[0]), self.min[1].max(other.min[1])],
            max: [self.max[0].min(other.max[0]), self.max[1].min(other.max[1])],
        }
    }

    pub fn grown(self, by: f32) -> Self {
        Self { min: self.min.map(|it| it - by), max: self.max.map(|it| it + by) }
    }

    pub fn contains(self, [x, y]: Point) -> bool {
        x >= self.min[0] && x <= self.max[0] && y >= self.min[1] && y <= self.max[1]
    }

    pub fn holds(self, other: Self) -> bool {
        self.contains(other.min) && self.contains(other.max)
    }

    pub fn meets(self, other: Self) -> bool {
        let common = self.within(other);
        common.min[0] <= common.max[0] && common.min[1] <= common.max[1]
    }
}

/// `[a, b, c, d, e, f]` takes `(x, y)` to `(ax + cy + e, bx + dy + f)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Matrix(pub [f32; 6]);

impl Default for Matrix {
    fn default() -> Self {
        Self::shift([0.0; 2])
    }
}

impl Matrix {
    pub fn shift([x, y]: Point) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    pub fn turn(degrees: f32) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        Self([cos, sin, -sin, cos, 0.0, 0.0])
    }

    /// The map that takes `from` to `to`.
    pub fn fitting(from: Rect, to: Rect) -> Self {
        let [x, y] = [0, 1].map(|axis| if from.size()[axis] > 0.0 { to.size()[axis] / from.size()[axis] } else { 1.0 });
        Self([x, 0.0, 0.0, y, to.min[0] - from.min[0] * x, to.min[1] - from.min[1] * y])
    }

    pub fn then(self, next: Self) -> Self {
        let [a, b, c, d, e, f] = self.0;
        let ([a, b], [c, d], [e, f]) = (next.stretch([a, b]), next.stretch([c, d]), next.apply([e, f]));
        Self([a, b, c, d, e, f])
    }

    /// Maps a direction, which no shift affects.
    pub fn stretch(self, [x, y]: Point) -> Point {
        [self.0[0] * x + self.0[2] * y, self.0[1] * x + self.0[3] * y]
    }

    pub fn apply(self, point: Point) -> Point {
        let [x, y] = self.stretch(point);
        [x + self.0[4], y + self.0[5]]
    }

    pub fn bounds(self, rect: Rect) -> Rect {
        Rect::around(rect.corners().map(|corner| self.apply(corner)))
    }

    /// By how much it multiplies areas. A mirror makes it negative.
    pub fn determinant(self) -> f32 {
        self.0[0] * self.0[3] - self.0[1] * self.0[2]
    }

    pub fn inverse(self) -> Option<Self> {
        let ([a, b, c, d, e, f], determinant) = (self.0, self.determinant());
        determinant.is_normal().then(|| Self([d, -b, -c, a, c * f - d * e, b * e - a * f].map(|it| it / determinant)))
    }
}

pub fn length([x, y]: Point) -> f32 {
    (x * x + y * y).sqrt()
}
