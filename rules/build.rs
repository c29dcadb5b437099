//! Validates the built-in packs and stores them in a form that loads without a TOML parser.

#[path = "src/command.rs"]
mod command;
#[path = "src/pack.rs"]
mod pack;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn read_packs(folder: &str) -> Result<Vec<pack::Pack>, Box<dyn Error>> {
    let mut files: Vec<String> = Vec::new();
    for entry in fs::read_dir(format!("./{folder}"))? {
        files.extend(
            entry?.file_name().into_string().ok().filter(|name| name.ends_with(".toml") && name != "Cargo.toml"),
        );
    }
    files.sort();
    let mut packs = Vec::new();
    for file in files {
        let text = fs::read_to_string(format!("{folder}{file}"))?;
        packs.push(pack::Pack::parse(&text, &format!("rules/{folder}{file}")).map_err(|error| error.to_string())?);
    }
    Ok(packs)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=.");
    let (mut packs, surface) = (read_packs("")?, read_packs("surface/")?);
    packs.extend(read_packs("en/")?);
    // Results name the surface packs too, without loading them.
    let named =
        |it: &pack::Pack| pack::Pack { name: it.name.clone(), version: it.version.clone(), ..Default::default() };
    packs.extend(surface.iter().map(named));
    let mut versions: Vec<String> = packs.iter().map(|pack| format!("{} {}", pack.name, pack.version)).collect();
    versions.dedup();
    println!("cargo::rustc-env=BUILTIN_PACKS={}", versions.join(", "));
    for (file, packs) in [("packs.bin", packs), ("surface.bin", surface)] {
        fs::write(Path::new(&env::var("OUT_DIR")?).join(file), postcard::to_allocvec(&packs)?)?;
    }
    Ok(())
}
