//! Validates the built-in packs and stores them in a form that loads without a TOML parser.

#[path = "src/command.rs"]
mod command;
#[path = "src/pack.rs"]
mod pack;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=.");
    let mut files: Vec<String> = Vec::new();
    for entry in fs::read_dir(".")? {
        files.extend(
            entry?.file_name().into_string().ok().filter(|name| name.ends_with(".toml") && name != "Cargo.toml"),
        );
    }
    files.sort();
    let mut packs = Vec::new();
    for file in files {
        let text = fs::read_to_string(&file)?;
        packs.push(pack::Pack::parse(&text, &format!("rules/{file}")).map_err(|error| error.to_string())?);
    }
    let versions: Vec<String> = packs.iter().map(|pack| format!("{} {}", pack.name, pack.version)).collect();
    println!("cargo::rustc-env=BUILTIN_PACKS={}", versions.join(", "));
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("packs.bin"), postcard::to_allocvec(&packs)?)?)
}
