//! Times guard, with every layer on, beside its peers, and prints the Markdown tables of `docs/speed.md`.

mod chart;
#[expect(dead_code, reason = "the tests build more formats")]
#[path = "../../guard-scanner/tests/documents/build.rs"]
mod documents;
mod inputs;
mod interfaces;
mod peers;
mod scaling;
mod timing;
mod worst;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::inputs::Folder;
use crate::timing::Cli;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Args {
    /// Folders of files, each of one kind: pages, prose, JSON, PDFs and so on. A row is named after its folder.
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// The release build of guard-cli
    #[arg(long)]
    cli: PathBuf,
    /// The `sanitize-cli.mjs` of agent-sanitizer
    #[arg(long)]
    agent_sanitizer: Option<PathBuf>,
    /// Where to write the chart, as SVG
    #[arg(long)]
    chart: Option<PathBuf>,
    /// Print only these tables
    #[arg(long, value_delimiter = ',')]
    only: Vec<Table>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Table {
    Peers,
    Interfaces,
    Sizes,
    Threads,
    Worst,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let folders = args.folders.iter().map(|path| Folder::read(path)).collect::<Result<Vec<_>>>()?;
    let cli = Cli::new(&args.cli)?;
    for table in if args.only.is_empty() { Table::value_variants() } else { &args.only } {
        match table {
            Table::Peers => {
                let rows = peers::print(&folders, &cli, args.agent_sanitizer.as_deref())?;
                args.chart.iter().try_for_each(|path| std::fs::write(path, chart::of(&rows)))?;
            }
            Table::Interfaces => interfaces::print(&folders, &cli)?,
            Table::Sizes => scaling::print_sizes(&folders, &cli)?,
            Table::Threads => scaling::print_threads(&folders, &cli)?,
            Table::Worst => worst::print(&cli)?,
        }
        println!();
    }
    Ok(())
}

/// Prints the head of a table whose first column is text, and whose others are numbers.
fn print_head(columns: &[&str]) {
    println!("| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

/// A number with two or three digits that mean something.
fn rounded(number: f64) -> String {
    let decimals = [10.0, 1.0, 0.1].iter().filter(|bound| number < **bound).count();
    format!("{number:.decimals$}")
}
