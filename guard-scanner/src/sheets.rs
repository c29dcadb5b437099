//! Gathers the style sheets of a page through a loader of the caller's, since the scanner does no I/O.

use std::collections::BTreeMap;

use guard_core::{Input, Scan, Sheets, Unread};

/// The most sheets that are loaded for one page.
pub const MAX_SHEETS: usize = 48;
/// The most bytes of one sheet. A loader should stop reading there.
pub const MAX_SHEET_BYTES: usize = 4 << 20;
/// The most bytes of all sheets together.
pub const MAX_TOTAL_BYTES: usize = 12 << 20;
/// How many `@import`s may lie inside one another.
pub const MAX_IMPORT_DEPTH: usize = 4;

/// The sheets of a page, and why any are missing.
#[derive(Debug, Clone, Default)]
pub struct Loaded {
    /// What to pass to [`Input::with_sheets`].
    pub sheets: Sheets,
    failures: BTreeMap<String, String>,
}

impl Loaded {
    /// Loads what `page` links and imports. `load` gets all the addresses of one depth, so that it can work in parallel,
    /// and gives for each the sheet or the reason why there is none.
    pub fn of(page: &Input<'_>, mut load: impl FnMut(&[String]) -> Vec<Result<String, String>>) -> Self {
        let mut loaded = Self::default();
        let mut wanted = guard_html::linked_sheets(page);
        let (mut count, mut bytes) = (0, 0);
        for _ in 0..=MAX_IMPORT_DEPTH {
            let mut addresses: Vec<String> = Vec::new();
            for address in wanted.drain(..) {
                if loaded.sheets.contains_key(&address)
                    || loaded.failures.contains_key(&address)
                    || addresses.contains(&address)
                {
                    continue;
                }
                count += 1;
                if count > MAX_SHEETS {
                    loaded.failures.insert(address, format!("a page may have {MAX_SHEETS} sheets"));
                } else {
                    addresses.push(address);
                }
            }
            if addresses.is_empty() {
                break;
            }
            for (result, address) in load(&addresses).into_iter().zip(addresses) {
                match result {
                    Ok(sheet) if bytes + sheet.len() <= MAX_TOTAL_BYTES => {
                        bytes += sheet.len();
                        wanted.extend(guard_html::imported_sheets(&sheet, &address));
                        loaded.sheets.insert(address, sheet);
                    }
                    Ok(_) => {
                        _ = loaded
                            .failures
                            .insert(address, format!("a page's sheets may have {} MiB", MAX_TOTAL_BYTES >> 20))
                    }
                    Err(why) => _ = loaded.failures.insert(address, why),
                }
            }
        }
        loaded
    }

    /// Puts the loader's reasons into a scan's list of what went unread.
    pub fn explain(&self, scan: &mut Scan<'_>) {
        let explain =
            |(address, why): (&String, _)| Unread::new(address, &format!("the style sheet was not loaded: {why}"));
        let explained: BTreeMap<String, String> =
            self.failures.iter().map(explain).map(|it| (it.what, it.why)).collect();
        for unread in &mut scan.unread {
            explained.get(&unread.what).inspect(|why| unread.why.clone_from(why));
        }
    }
}
