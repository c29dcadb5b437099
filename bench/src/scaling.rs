//! How time and memory grow with the input, and how `scan` gains from a second core.

use std::time::Instant;

use guard_scanner::{Input, Scanner};

use crate::inputs::{Folder, SIZES};
use crate::timing::{Cli, Cost, median};
use crate::{Result, print_head, rounded};

/// The seconds that the library takes on `text`, which it must read to the end.
pub fn library(scanner: &Scanner, text: &str, name: &str) -> Result<f64> {
    let input = Input::new(text).named(name);
    if scanner.scan(&input)?.findings.iter().any(|it| it.layer == "limits" || it.rule == "html_parse_failed") {
        return Err(format!("{name} of {} bytes passes a limit, so its time would say nothing", text.len()).into());
    }
    median(|| {
        let start = Instant::now();
        std::hint::black_box(scanner.scan(&input)?);
        Ok(start.elapsed().as_secs_f64())
    })
}

pub fn print_sizes(folders: &[Folder], cli: &Cli) -> Result<()> {
    let scanner = Scanner::new();
    print_head(&[&["Library, ms"], &SIZES.map(|(label, _)| label)[..], &["Growth", "Peak of `clean`, MB"]].concat());
    for folder in folders.iter().filter(|folder| folder.is_text()) {
        let (name, mut times) = (folder.file_name(), Vec::new());
        for (_, size) in SIZES {
            let text = folder.sized(size);
            times.push(1000.0 * library(&scanner, &text, &name)?);
            cli.write(&name, text)?;
        }
        let (growth, peak) = (times[4] / times[3], cli.clean_capped(&name)?.megabytes);
        let cells: Vec<String> = times.into_iter().map(rounded).collect();
        println!("| {} | {} | {growth:.1} | {peak:.0} |", folder.name, cells.join(" | "));
    }
    Ok(())
}

pub fn print_threads(folders: &[Folder], cli: &Cli) -> Result<()> {
    let time = |threads: &str| {
        let mut command = cli.command(&["scan", "--fail-on", "never"]);
        command.args(folders.iter().map(|folder| &folder.path)).env("RAYON_NUM_THREADS", threads);
        median(|| Cost::seconds(&mut command))
    };
    let (one, two) = (time("1")?, time("2")?);
    print_head(&["`scan`", "One thread, s", "Two threads, s", "Gain"]);
    let (files, megabytes) = folders.iter().fold((0, 0.0), |(n, size), it| (n + it.files.len(), size + it.megabytes()));
    println!("| {files} files, {megabytes:.0} MB | {one:.2} | {two:.2} | {:.2} |", one / two);
    Ok(())
}
