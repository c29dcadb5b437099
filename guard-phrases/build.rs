//! Compiles the built-in patterns, so that a process that scans one small input spends no time on them.

#[expect(dead_code, reason = "only the compiler is used here")]
#[path = "src/lexicon/mod.rs"]
mod lexicon;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use guard_rules::RuleSet;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/lexicon");
    for (file, rules) in [("lexicon.bin", RuleSet::builtin()), ("surface.bin", RuleSet::surface(&[]))] {
        let compiled = lexicon::compile(&rules).map_err(|error| error.to_string())?;
        fs::write(Path::new(&env::var("OUT_DIR")?).join(file), postcard::to_allocvec(&compiled)?)?;
    }
    Ok(())
}
