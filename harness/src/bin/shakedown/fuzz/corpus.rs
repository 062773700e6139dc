//! `shakedown fuzz --corpus`: its options, and its part of the summary.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use shakedown_campaign::plain::Reading;
use shakedown_campaign::{Bucket, Corpus, CorpusTally, Origin, Summary, TargetUse};
use shakedown_report::{Ending, TestResult};

use crate::shader_options::ShaderOptions;

/// How many more files of a bucket the summary names.
const OTHER_FILES: usize = 3;

#[derive(Args)]
#[group(id = "corpus options")]
#[command(next_help_heading = "Your own shaders")]
pub(super) struct Arguments {
    /// Run the shaders and tests in this folder, and mutants of them; repeat it for several
    #[arg(long, value_name = "DIR", conflicts_with = "profile")]
    corpus: Vec<PathBuf>,
    #[command(flatten)]
    shader: ShaderOptions,
}

impl Arguments {
    pub(super) fn list(&self) -> Result<Option<Corpus>> {
        let reading = self.shader.reading()?;
        if !self.corpus.is_empty() {
            return Corpus::list(&self.corpus, reading).map(Some);
        }
        ensure!(
            reading == Reading::default(),
            "`-I`, `-D`, `-U`, `--stage`, `--target-env` and `--strict` need `--corpus`"
        );
        Ok(None)
    }
}

/// An indented line on where a bucket's cases come from, unless they were generated.
pub(super) fn origins(Bucket { origins, seed, .. }: &Bucket) -> String {
    let Some(first) = origins.iter().find(|it| it.seed == *seed).or(origins.first()) else {
        return String::new();
    };
    let others = Vec::from_iter(Origin::files(origins, Some(first)));
    let (named, rest) = others.split_at(others.len().min(OTHER_FILES));
    let also = if named.is_empty() { "" } else { "; also from " };
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    format!("  from: {first}{also}{}{more}\n", named.join(", "))
}

fn files_on_target(files: &TargetUse, all: u64) -> String {
    let unread = match all.saturating_sub(files.read) {
        0 => String::new(),
        unread => format!(", {unread} not reached"),
    };
    let unused = files.unused_files();
    format!("{} used, {unused} not used{unread}{files}", files.read - unused)
}

pub(super) fn as_text(summary: &Summary) -> String {
    let Some(corpus) = &summary.corpus else { return String::new() };
    let mut text = String::new();
    for (target, files) in &corpus.targets {
        text += &format!("files on {target}: {}\n", files_on_target(files, corpus.files));
    }
    if corpus.other_files > 0 {
        text += &format!("files not named as shaders or tests: {}\n", corpus.other_files);
    }
    if let Some(list) = &summary.unused_list {
        text += &format!("each file that was not used in full is listed in {}\n", list.display());
    }
    let CorpusTally { originals, mutants, dropped, .. } = &summary.tally.corpus;
    text += &format!("originals: {originals}; mutants: {mutants}");
    if !dropped.is_empty() {
        text += &format!("; mutants dropped: {}", dropped.values().sum::<u64>());
        text.extend(dropped.iter().map(|(cause, count)| format!("\n  {count} for: {cause}")));
    }
    text + "\n"
}

/// One that is skipped for each target that has not used all its files in full.
pub(super) fn as_results(summary: &Summary) -> impl Iterator<Item = TestResult> {
    summary.corpus.iter().flat_map(|corpus| {
        let troubled = corpus.targets.iter().filter(|(_, files)| files.causes().next().is_some());
        troubled.map(|(target, files)| TestResult {
            target: target.clone(),
            name: "files not used".into(),
            ending: Ending::Skipped { why: files_on_target(files, corpus.files) },
        })
    })
}

pub(super) fn as_json(summary: &Summary) -> Value {
    let Some(corpus) = &summary.corpus else { return Value::Null };
    let CorpusTally { originals, mutants, mutations, dropped } = &summary.tally.corpus;
    json!({
        "files": corpus.files,
        "other_files": corpus.other_files,
        "targets": corpus.targets,
        "unused_list": summary.unused_list.as_ref().map(|it| it.to_string_lossy()),
        "originals": originals,
        "mutants": mutants,
        "mutations": mutations,
        "dropped": dropped,
    })
}
