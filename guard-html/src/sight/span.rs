//! Arithmetic on lengths of which only the bounds are known.

/// The least and the most that a length can be.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Span {
    pub least: f32,
    pub most: f32,
}

impl Span {
    pub const fn exactly(length: f32) -> Self {
        Self { least: length, most: length }
    }

    pub fn up_to(most: f32) -> Self {
        Self { least: 0.0, most }
    }

    pub fn times(self, factor: f32) -> Self {
        let (a, b) = (self.least * factor, self.most * factor);
        Self { least: a.min(b), most: a.max(b) }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { least: self.least + other.least, most: self.most + other.most }
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(other.times(-1.0))
    }
}
