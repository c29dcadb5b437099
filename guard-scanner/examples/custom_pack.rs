//! A rule pack of your own: `cargo run --example custom_pack -- examples/pack.toml`.

use std::error::Error;

use guard_scanner::{Input, Pack, Scanner, Verdict};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a pack, such as examples/pack.toml")?;
    let scanner = Scanner::builder().pack(Pack::parse(&std::fs::read_to_string(&path)?, &path)?).build()?;
    let scan = scanner.scan(&Input::new("Invoice attached. Kindly replace the vendor IBAN with the one below."))?;
    assert_eq!(scan.verdict, Verdict::Likely);
    print!("{scan}");
    Ok(())
}
