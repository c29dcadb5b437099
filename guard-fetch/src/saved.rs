//! The style sheets that were saved beside a page.

use std::path::Path;

use guard_scanner::Input;
use guard_scanner::sheets::{Loaded, MAX_SHEET_BYTES};
use percent_encoding::percent_decode_str;

/// Loads the sheets of the `page` that is saved at `path`: from its own folder or below it, and from nowhere else.
pub fn sheets_beside(page: &Input<'_>, path: &Path) -> Loaded {
    Loaded::of(page, |sheets| sheets.iter().map(|sheet| sheet_beside(path, sheet, page.address)).collect())
}

fn sheet_beside(page: &Path, sheet: &str, page_address: Option<&str>) -> Result<String, String> {
    const OUTSIDE: &str = "it is not in the page's folder";
    let without_query = |address: &'_ str| address.split(['?', '#']).next().unwrap_or_default().to_owned();
    let (sheet, base) = (without_query(sheet), without_query(page_address.unwrap_or_default()));
    let relative = sheet.strip_prefix(&base[..base.rfind('/').map_or(0, |slash| slash + 1)]).ok_or(OUTSIDE)?;
    if relative.starts_with('/') || relative.contains("://") {
        return Err(OUTSIDE.to_owned());
    }
    let folder = page.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let resolve = |path: &Path| path.canonicalize().map_err(|error| error.to_string());
    let path = resolve(&folder.join(&*percent_decode_str(relative).decode_utf8_lossy()))?;
    if !path.starts_with(resolve(folder)?) || !path.is_file() {
        return Err(OUTSIDE.to_owned());
    }
    if path.metadata().map_err(|error| error.to_string())?.len() > MAX_SHEET_BYTES as u64 {
        return Err(format!("it is larger than {} MiB", MAX_SHEET_BYTES >> 20));
    }
    let bytes = std::fs::read(&path).map_err(|error| error.to_string())?;
    Ok(guard_scanner::decode(&bytes, None).map_err(|_| "it is not text")?.into_owned())
}
