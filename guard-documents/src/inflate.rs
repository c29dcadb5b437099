//! Inflates zlib data within a cap.

use std::cell::RefCell;

use flate2::{Decompress, FlushDecompress, Status};

thread_local! {
/// A PDF may have very many small streams, and a new state for each would fragment the heap.
static STATE: RefCell<Decompress> = Decompress::new(false).into();
}

/// Appends at most about `cap` bytes, and says whether the data was sound. What comes before a fault is kept.
pub fn zlib(data: &[u8], cap: usize, out: &mut Vec<u8>) -> bool {
    // Viewers do not mind a wrong checksum, so the header is passed over and the rest is read as raw deflate.
    let has_header = data.first_chunk().is_some_and(|&[a, b]| a & 15 == 8 && u16::from_be_bytes([a, b]) % 31 == 0);
    let data = &data[if has_header { 2 } else { 0 }..];
    STATE.with_borrow_mut(|state| {
        state.reset(false);
        while out.len() < cap {
            out.reserve_exact(out.len().max(4 * data.len()).max(256).min(cap - out.len()));
            let before = (state.total_in(), state.total_out());
            match state.decompress_vec(&data[before.0 as usize..], out, FlushDecompress::None) {
                Ok(Status::StreamEnd) => return true,
                Ok(_) if before == (state.total_in(), state.total_out()) => return true,
                Ok(_) => {}
                Err(_) => return false,
            }
        }
        false
    })
}
