//! Times guard, with every layer on, beside a peer on the files of each folder named, and prints a Markdown table.
//!
//! A folder of pages is timed beside `ammonia::clean`, and any other beside `ironclaw_safety`. The two take turns on
//! each file, so that a busy machine slows both alike, and each file counts with its best time.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use guard_scanner::{Format, Input, Scanner};

const ROUNDS: usize = 7;

struct File {
    name: String,
    text: String,
}

fn read(folder: &Path) -> Result<Vec<File>, Box<dyn Error>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        let path = entry?.path();
        if path.is_file() {
            let text = guard_scanner::decode(&fs::read(&path)?, None).map_err(|error| format!("{}: {error}", path.display()))?.into_owned();
            files.push(File { name: path.to_string_lossy().into_owned(), text });
        }
    }
    Ok(files)
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

fn main() -> Result<(), Box<dyn Error>> {
    let folders: Vec<String> = env::args().skip(1).collect();
    if folders.is_empty() {
        return Err("usage: guard-bench FOLDER...".into());
    }
    let (scanner, ironclaw) = (Scanner::new(), ironclaw_safety::Sanitizer::new());
    println!("| Input | Files | MB | guard, MB/s | Peer | Peer, MB/s | Ratio |\n|---|--:|--:|--:|---|--:|--:|");
    for folder in &folders {
        let files = read(Path::new(folder))?;
        let are_pages = files.iter().all(|file| Format::from_name(&file.name) == Format::Html);
        let mut best = vec![[Duration::MAX; 2]; files.len()];
        for _ in 0..ROUNDS {
            for (File { name, text }, best) in files.iter().zip(&mut best) {
                let input = Input::new(text).named(name);
                best[0] = best[0].min(time(|| scanner.scan(&input).expect("a scan that fails is not timed")));
                best[1] = best[1].min(if are_pages { time(|| ammonia::clean(text)) } else { time(|| ironclaw.sanitize(text)) });
            }
        }
        let megabytes = files.iter().map(|file| file.text.len()).sum::<usize>() as f64 / 1e6;
        let [ours, theirs] = [0, 1].map(|who| megabytes / best.iter().map(|best| best[who].as_secs_f64()).sum::<f64>());
        let (name, peer) = (Path::new(folder).file_name().unwrap_or_default(), if are_pages { "ammonia::clean" } else { "ironclaw_safety" });
        println!("| {} | {} | {megabytes:.1} | {ours:.0} | `{peer}` | {theirs:.0} | {:.2} |", name.display(), files.len(), ours / theirs);
    }
    Ok(())
}
