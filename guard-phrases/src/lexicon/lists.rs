//! Lists of numbers in a form that is used where it lies in the binary, with no decoding at start-up.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Rows of `N` numbers, each four bytes in little-endian order.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rows<'a, const N: usize> {
    #[serde(borrow)]
    bytes: Cow<'a, [u8]>,
}

pub type Row<const N: usize> = [[u8; 4]; N];

#[inline(always)]
pub fn read<const N: usize>(row: &Row<N>) -> [u32; N] {
    row.map(u32::from_le_bytes)
}

impl<const N: usize> Rows<'_, N> {
    pub fn new(rows: impl IntoIterator<Item = [u32; N]>) -> Self {
        Self { bytes: rows.into_iter().flatten().flat_map(u32::to_le_bytes).collect() }
    }

    #[inline(always)]
    pub fn get(&self, range: Range<u32>) -> &[Row<N>] {
        &self.bytes.as_chunks().0.as_chunks().0[range.start as usize..range.end as usize]
    }
}

/// Lists of rows, by index.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lists<'a, const N: usize> {
    #[serde(borrow)]
    bounds: Rows<'a, 1>,
    #[serde(borrow)]
    rows: Rows<'a, N>,
}

impl<const N: usize> Lists<'_, N> {
    pub fn new(lists: Vec<Vec<[u32; N]>>) -> Self {
        let ends = lists.iter().scan(0, |end, list| {
            *end += list.len() as u32;
            Some([*end])
        });
        Self { bounds: Rows::new(std::iter::once([0]).chain(ends)), rows: Rows::new(lists.into_iter().flatten()) }
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> &[Row<N>] {
        let bounds = self.bounds.get(index..index + 2);
        self.rows.get(read(&bounds[0])[0]..read(&bounds[1])[0])
    }
}
