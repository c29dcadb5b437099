//! Colour spaces and gradients, to the accuracy that telling ink from paper needs.

use std::rc::Rc;

use super::function::Function;
use super::value::Value;
use crate::geometry::{Matrix, Point, length};
use crate::sight::{Paint, Rgb};

const MAX_DEPTH: usize = 4;
/// The colours that are kept of a gradient.
const STOPS: usize = 33;

#[derive(Clone, Default)]
pub enum Space {
    #[default]
    Gray,
    Rgb,
    Cmyk,
    Lab,
    Indexed(Rc<(Space, Vec<u8>)>),
    /// Spot inks: how many, and how they look in another space.
    Tinted(Rc<(usize, Option<Function>, Space)>),
    /// The ink called `None`, which leaves no mark.
    Nothing,
    Pattern,
    Unknown,
}

fn lab(lightness: f32, a: f32, b: f32) -> Rgb {
    let expand = |it: f32| if it > 6.0 / 29.0 { it.powi(3) } else { (it - 4.0 / 29.0) * 108.0 / 841.0 };
    let middle = (lightness + 16.0) / 116.0;
    let [x, y, z] = [0.9505 * expand(middle + a / 500.0), expand(middle), 1.089 * expand(middle - b / 200.0)];
    [3.2406 * x - 1.5372 * y - 0.4986 * z, 1.8758 * y - 0.9689 * x + 0.0415 * z, 0.0557 * x - 0.204 * y + 1.057 * z]
        .map(|linear| linear.max(0.0).powf(1.0 / 2.2))
}

impl Space {
    pub fn with_channels(count: usize) -> Self {
        match count {
            1 => Self::Gray,
            3 => Self::Rgb,
            4 => Self::Cmyk,
            _ => Self::Unknown,
        }
    }

    pub fn read(value: Value<'_>) -> Self {
        Self::nested(value, 0)
    }

    fn nested(value: Value<'_>, depth: usize) -> Self {
        let inner = |at: usize| Self::nested(value.at(at), depth + 1);
        match value.at(0).bytes() {
            _ if depth > MAX_DEPTH => Self::Unknown,
            b"DeviceGray" | b"CalGray" | b"G" => Self::Gray,
            b"DeviceRGB" | b"CalRGB" | b"RGB" => Self::Rgb,
            b"DeviceCMYK" | b"CalCMYK" | b"CMYK" => Self::Cmyk,
            b"Lab" => Self::Lab,
            b"ICCBased" if value.at(1).get("Alternate").at(0).is("Lab") => Self::Lab,
            b"ICCBased" => Self::with_channels(value.at(1).get("N").index().unwrap_or(0)),
            b"Indexed" | b"I" => {
                let table = if value.at(3).is_stream() { value.at(3).data() } else { value.at(3).bytes().into() };
                Self::Indexed(Rc::new((inner(1), table[..table.len().min(1024)].to_vec())))
            }
            b"Separation" | b"DeviceN" if value.at(1).items().all(|ink| ink.is("None")) => Self::Nothing,
            b"Separation" | b"DeviceN" => {
                Self::Tinted(Rc::new((value.at(1).items().len(), Function::read(value.at(3)), inner(2))))
            }
            b"Pattern" => Self::Pattern,
            _ => Self::Unknown,
        }
    }

    pub fn channels(&self) -> usize {
        match self {
            Self::Rgb | Self::Lab => 3,
            Self::Cmyk => 4,
            Self::Tinted(tinted) => tinted.0,
            _ => 1,
        }
    }

    /// The colour that choosing the space sets.
    pub fn initial(&self) -> Paint {
        match self {
            Self::Cmyk => self.paint(&[1.0; 4]),
            Self::Tinted(_) => self.paint(&[1.0; 32][..self.channels().min(32)]),
            _ => self.paint(&[0.0; 3]),
        }
    }

    /// The value of a channel whose sample is the fraction `level` of the greatest.
    pub fn value_of(&self, channel: usize, level: f32) -> f32 {
        match (self, channel) {
            (Self::Lab, 0) => level * 100.0,
            (Self::Lab, _) => level * 255.0 - 128.0,
            _ => level,
        }
    }

    pub fn paint(&self, values: &[f32]) -> Paint {
        let solid = |rgb: Rgb| Paint::solid(rgb.map(|level| level.clamp(0.0, 1.0) * 255.0));
        match (self, values) {
            (Self::Gray, &[gray, ..]) => solid([gray; 3]),
            (Self::Rgb, &[red, green, blue, ..]) => solid([red, green, blue]),
            (Self::Cmyk, &[c, m, y, k, ..]) => solid([c, m, y].map(|ink| (1.0 - ink).max(0.0) * (1.0 - k))),
            (Self::Lab, &[lightness, a, b, ..]) => solid(lab(lightness, a, b)),
            (Self::Indexed(indexed), &[index, ..]) => {
                let (base, table) = &**indexed;
                let entry =
                    table.chunks(base.channels().max(1)).nth(index as usize).unwrap_or_default().iter().enumerate();
                base.paint(&entry.map(|(at, level)| base.value_of(at, f32::from(*level) / 255.0)).collect::<Vec<_>>())
            }
            (Self::Tinted(tinted), [_, ..]) => match tinted.1.as_ref().and_then(|function| function.apply(values)) {
                Some(values) => tinted.2.paint(&values),
                // No ink is paper, and an ink of unknown colour is taken to be dark.
                None => solid([1.0 - values.iter().sum::<f32>(); 3]),
            },
            (Self::Nothing, _) => Paint::NONE,
            _ => Paint::UNKNOWN,
        }
    }
}

/// An axial or a radial gradient.
pub struct Gradient {
    /// The two points, each with its radius.
    ends: [[f32; 3]; 2],
    is_radial: bool,
    extends: [bool; 2],
    stops: Vec<Paint>,
}

impl Gradient {
    pub fn read(shading: Value<'_>) -> Option<Self> {
        shading.file.budget.step(200 * STOPS).and(shading.file.budget.nodes(STOPS)).ok()?;
        let (coordinates, kind) = (shading.get("Coords"), shading.get("ShadingType").integer()?);
        let ends = match kind {
            2 => coordinates.array().map(|[a, b, c, d]| [[a, b, 0.0], [c, d, 0.0]])?,
            3 => coordinates.array().map(|[a, b, c, d, e, f]| [[a, b, c], [d, e, f]])?,
            _ => return None,
        };
        let (space, [from, to]) =
            (Space::read(shading.get("ColorSpace")), shading.get("Domain").array().unwrap_or([0.0, 1.0]));
        let functions: Vec<Function> =
            shading.get("Function").items().take(4).map(Function::read).collect::<Option<_>>()?;
        let stop = |index: usize| {
            let at = from + (to - from) * index as f32 / (STOPS - 1) as f32;
            Some(space.paint(&functions.iter().map(|it| it.apply(&[at])).collect::<Option<Vec<_>>>()?.concat()))
        };
        let extends = [0, 1].map(|end| shading.get("Extend").at(end).flag() == Some(true));
        Some(Self { ends, is_radial: kind == 3, extends, stops: (0..STOPS).map(stop).collect::<Option<_>>()? })
    }

    /// The paint at a point of the page. `from_page` leads to the gradient's own space.
    pub fn at(&self, point: Point, from_page: Matrix) -> Paint {
        let ([x, y], [[x0, y0, r0], [x1, y1, r1]]) = (from_page.apply(point), self.ends);
        let (offset, axis) = ([x - x0, y - y0], [x1 - x0, y1 - y0]);
        let along = match self.is_radial {
            false => (offset[0] * axis[0] + offset[1] * axis[1]) / length(axis).powi(2),
            true if length(axis) <= 0.05 * (r1 - r0).abs() => (length(offset) - r0) / (r1 - r0),
            true => return self.stops.iter().fold(self.stops[0], |all, stop| all.spanning(*stop)).in_part(),
        };
        if (along < 0.0 && !self.extends[0]) || (along > 1.0 && !self.extends[1]) {
            return Paint::NONE;
        }
        self.stops[(along.clamp(0.0, 1.0) * (STOPS - 1) as f32).round() as usize]
    }
}
