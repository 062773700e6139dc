//! `shakedown test --record`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use shakedown_campaign::plain::Source;
use shakedown_campaign::{CaseFile, Recording, record};
use shakedown_cases::TestFile;
use shakedown_output::Outputs;
use shakedown_verdict::Verdict;

use super::Arguments;
use crate::options::create_folder;
use crate::{Status, note, printable};

const OPTION: &str = "test -o";

/// `out` is a file for a lone test, and else a folder.
pub(super) fn run(arguments: &Arguments, files: &[PathBuf], out: &Path) -> Result<Status> {
    let is_standard = out == Path::new("-");
    ensure!(!is_standard || files.len() == 1, "several tests do not fit on standard output");
    ensure!(!(is_standard && arguments.json), "`--json` and `-o -` would both write to -");
    let names_folder = out.is_dir() || out.as_os_str().as_encoded_bytes().ends_with(b"/");
    let is_folder = !is_standard && (names_folder || arguments.paths != files || files.len() > 1);
    let place = |file: &PathBuf| {
        let mut within = arguments.paths.iter().filter_map(|given| file.strip_prefix(given).ok());
        let name = within.find(|it| it.file_name().is_some()).or(file.file_name().map(Path::new));
        if is_folder { out.join(name.unwrap_or(file)) } else { out.to_owned() }
    };
    let mut outputs = Outputs::sparing(files.iter().chain(&arguments.files_from));
    let places = Vec::from_iter(files.iter().map(place));
    let claimed = places.iter().map(|it| outputs.claim(OPTION, it)).collect::<Result<Vec<_>>>()?;
    let pool = arguments.workers.pool()?;
    let (mut has_failed, mut is_undecided) = (false, false);
    for ((file, place), output) in files.iter().zip(&places).zip(claimed) {
        let (Source { name, text }, extension) =
            (Source::read(file)?, TestFile::extension_of(file));
        let outcome = record(&pool, &arguments.target, CaseFile { text: text.clone(), extension })?;
        let (status, detail) = match &outcome {
            Ok(Recording { text: recorded, warnings }) => {
                warnings.iter().for_each(|it| note(&format!("warning: {name}: {it}")));
                place.parent().filter(|_| is_folder).map(create_folder).transpose()?;
                output.write(recorded)?;
                (
                    if *recorded == text { "unchanged" } else { "recorded" },
                    place.display().to_string(),
                )
            }
            Err(verdict) => {
                let is_failure = matches!(verdict, Verdict::Fail(_) | Verdict::Undefined(_));
                (has_failed, is_undecided) =
                    (has_failed || is_failure, is_undecided || !is_failure);
                (verdict.status(), verdict.detail())
            }
        };
        let line = match arguments.json {
            true => json!({ "file": name, "status": status, "detail": detail }).to_string(),
            false => printable(&format!("{status}: {name}: {detail}")),
        };
        if is_standard { note(&line) } else { writeln!(io::stdout(), "{line}")? }
    }
    Ok(if is_undecided && !has_failed { Status::Undecided } else { Status::failed_if(has_failed) })
}
