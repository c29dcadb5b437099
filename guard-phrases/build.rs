//! Compiles the built-in patterns, so that a process that scans one small input spends no time on them.

#[expect(dead_code, reason = "only the compiler is used here")]
#[path = "src/lexicon/mod.rs"]
mod lexicon;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/lexicon");
    let compiled = lexicon::compile(&guard_rules::RuleSet::builtin()).map_err(|error| error.to_string())?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("lexicon.bin"), postcard::to_allocvec(&compiled)?)?)
}
