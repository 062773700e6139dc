//! `shakedown report`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use shakedown_campaign::{Merged, MergedBucket};
use shakedown_output::Outputs;

use crate::results::reasons_as_json;
use crate::{Status, note, note_damage};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Campaign folders, such as those of the shards of one campaign
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The page to write; - is standard output
    #[arg(short, long, value_name = "OUT", default_value = "report.html")]
    out: PathBuf,
    /// Also print the merged buckets as one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let mut outputs = Outputs::sparing(&arguments.folders);
    if arguments.json {
        outputs.claim("report --json", Path::new("-"))?;
    }
    let page = outputs.claim("report -o", &arguments.out)?;
    let merged = Merged::read(&arguments.folders)?;
    note_damage(&merged.damage);
    page.write(shakedown_report::page(&merged))?;
    note(&format!("buckets in {}: {}", arguments.out.display(), merged.buckets.len()));
    if arguments.json {
        writeln!(io::stdout(), "{}", as_json(&merged))?;
    }
    Ok(Status::AllWell)
}

fn as_json(merged: &Merged) -> Value {
    let buckets = merged.buckets.iter().map(|MergedBucket { finding, folders, .. }| {
        let mut bucket = json!(finding);
        bucket["folders"] = folders.iter().map(|folder| folder.to_string_lossy()).collect();
        bucket
    });
    let tally = merged.tally();
    json!({
        "programs": tally.programs,
        "conclusive": tally.conclusive,
        "only_compiled": tally.only_compiled,
        "reasons": reasons_as_json(&tally),
        "damaged": merged.damage,
        "findings": merged.buckets.len(),
        "buckets": buckets.collect::<Vec<_>>(),
    })
}
