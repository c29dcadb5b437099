//! A picture, reduced to the range of its samples in each cell of a grid. That tells blank from inked and dark from light.

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::geometry::Rect;
use crate::limits::Budget;

/// On a page this makes a cell about four points high.
const CELLS: usize = 192;

/// Rows of interleaved samples of one byte each.
pub struct Raster {
    pub width: usize,
    pub channels: usize,
    pub samples: Vec<u8>,
}

impl Raster {
    /// Gives grey, RGB, or CMYK as it is stored.
    pub fn of_jpeg(data: &[u8], budget: &Budget) -> Option<Self> {
        let mut decoder = JpegDecoder::new(ZCursor::new(data));
        decoder.decode_headers().ok()?;
        let (stored, (width, height)) = (decoder.input_colorspace()?, decoder.dimensions()?);
        let wanted = if decoder.info()?.components == 3 { ColorSpace::RGB } else { stored };
        let channels = wanted.num_components();
        budget.picture(width * height * channels)?;
        decoder.set_options(DecoderOptions::default().jpeg_set_out_colorspace(wanted));
        let mut samples = decoder.decode().ok()?;
        if wanted == ColorSpace::YCCK {
            // Brightness alone is near enough.
            samples.as_chunks_mut().0.iter_mut().for_each(|[y, b, r, _]| [*y, *b, *r] = [!*y; 3]);
        }
        Some(Self { width, channels, samples })
    }
}

/// The least and the greatest sample of each channel.
pub type Extremes = [[u8; 4]; 2];

const NO_SAMPLES: Extremes = [[255; 4], [0; 4]];

fn widen([low, high]: &mut Extremes, lows: &[u8], highs: &[u8]) {
    low.iter_mut().zip(lows).for_each(|(low, other)| *low = (*low).min(*other));
    high.iter_mut().zip(highs).for_each(|(high, other)| *high = (*high).max(*other));
}

pub struct Picture {
    pub channels: usize,
    columns: usize,
    /// How many cells the picture is wide and high. The last ones may be partly filled.
    extent: [f32; 2],
    cells: Vec<Extremes>,
}

impl Picture {
    pub fn new(&Raster { width, channels, ref samples }: &Raster) -> Option<Self> {
        let stride = width * channels;
        let height = samples.len().checked_div(stride).filter(|height| *height > 0 && channels <= 4)?;
        let (across, down) = (width.div_ceil(CELLS), height.div_ceil(CELLS));
        let mut cells = Vec::new();
        for band in samples[..stride * height].chunks(stride * down) {
            let (mut lows, mut highs) = (band[..stride].to_vec(), band[..stride].to_vec());
            for row in band.chunks_exact(stride).skip(1) {
                lows.iter_mut().zip(row).for_each(|(low, sample)| *low = (*low).min(*sample));
                highs.iter_mut().zip(row).for_each(|(high, sample)| *high = (*high).max(*sample));
            }
            for (lows, highs) in lows.chunks(across * channels).zip(highs.chunks(across * channels)) {
                let cell = cells.push_mut(NO_SAMPLES);
                lows.chunks(channels).zip(highs.chunks(channels)).for_each(|(low, high)| widen(cell, low, high));
            }
        }
        let extent = [width as f32 / across as f32, height as f32 / down as f32];
        Some(Self { channels, columns: width.div_ceil(across), extent, cells })
    }

    /// The extremes in `area` of the unit square, whose origin is at the top left.
    pub fn extremes(&self, area: Rect, budget: &Budget) -> Extremes {
        let counts = [self.columns, self.cells.len() / self.columns];
        let cell = |point: [f32; 2]| [0, 1].map(|at| ((point[at] * self.extent[at]) as usize).min(counts[at] - 1));
        let ([left, top], [right, bottom]) = (cell(area.min), cell(area.max));
        let mut extremes = NO_SAMPLES;
        for row in self.cells.chunks(self.columns).take(bottom + 1).skip(top) {
            let row = row.get(left..=right).unwrap_or_default();
            _ = budget.step(row.len() + 1);
            row.iter().for_each(|[low, high]| widen(&mut extremes, low, high));
        }
        extremes
    }
}
