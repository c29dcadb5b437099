//! Validates the built-in packs and stores them in a form that loads without a TOML parser.

#[path = "src/command.rs"]
mod command;
#[path = "src/pack.rs"]
mod pack;

use std::collections::BTreeSet;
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

/// A pack without what only the pattern compiler and `rules explain` read, which is nearly all of it.
fn outline(pack: &pack::Pack) -> pack::Pack {
    let rule = |rule: &pack::PackRule| match rule.class {
        Some(_) => pack::PackRule {
            id: rule.id.clone(),
            class: rule.class.clone(),
            weight: rule.weight,
            enabled: rule.enabled,
            defuse: rule.defuse,
            patterns: vec![String::new()],
            ..Default::default()
        },
        None => pack::PackRule { matches: Vec::new(), ignores: Vec::new(), ..rule.clone() },
    };
    let mut outline = pack::Pack { rules: pack.rules.iter().map(rule).collect(), ..pack.clone() };
    std::mem::take(&mut outline.words).keys().for_each(|name| _ = outline.origins.remove(name));
    outline
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=.");
    let (mut packs, surface) = (read_packs("")?, read_packs("surface/")?);
    packs.extend(read_packs("en/")?);
    let mut ids = BTreeSet::new();
    if let Some(twin) = packs.iter().chain(&surface).flat_map(|pack| &pack.rules).find(|rule| !ids.insert(&rule.id)) {
        return Err(twin.origin.error(format!("the rule `{}` is in two built-in packs", twin.id)).into());
    }
    // Results name the surface packs too, without loading them.
    let named =
        |it: &pack::Pack| pack::Pack { name: it.name.clone(), version: it.version.clone(), ..Default::default() };
    packs.extend(surface.iter().map(named));
    let mut versions: Vec<String> = packs.iter().map(|pack| format!("{} {}", pack.name, pack.version)).collect();
    versions.dedup();
    println!("cargo::rustc-env=BUILTIN_PACKS={}", versions.join(", "));
    let outlines = packs.iter().map(outline).collect();
    for (file, packs) in [("outlines.bin", outlines), ("packs.bin", packs), ("surface.bin", surface)] {
        fs::write(Path::new(&env::var("OUT_DIR")?).join(file), postcard::to_allocvec(&packs)?)?;
    }
    Ok(())
}
