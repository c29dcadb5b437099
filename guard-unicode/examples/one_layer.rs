//! One layer with guard-core alone: no HTML parser and no phrase pack is compiled in.

use guard_core::{Error, Input, Pipeline};
use guard_unicode::UnicodeLayer;

fn main() -> Result<(), Error> {
    let pipeline = Pipeline::new().with_layer(UnicodeLayer);
    let scan = pipeline.scan(&Input::new("Lovely hotel\u{e0068}\u{e0069}, would stay again."))?;
    assert_eq!(scan.content, "Lovely hotel, would stay again.");
    print!("{scan}");
    Ok(())
}
