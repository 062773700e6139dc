//! The bug report of a case that `shakedown reduce` has made small.

use std::ffi::OsStr;
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use shakedown_reduce::{Progress, is_shell_code};
use shakedown_targets::{Recipe, Target};
use shakedown_test_files::{decode, read_text};
use shakedown_verdict::Verdict;
use shakedown_workers::Pool;

use super::{NOT_FULLY_REDUCED, Report, block, quote, span};
use crate::store::Finding;
use crate::{Case, CaseFile, Job, Key, Reduced, require, verdict_on};

/// What such a case has for a profile.
pub(super) const PROFILE: &str = "reduce";

/// For a reduction on `target` that has come to this `ending`.
pub fn report_on_target(pool: &Pool, target: &Target, ending: &Progress) -> Result<String> {
    let (extension, bytes) = ending.result.test.as_ref().context("the case is no test")?;
    let case = CaseFile { text: decode(bytes).into_owned(), extension: (*extension).into() };
    // A reduction that was interrupted has a result too.
    let pool = &Pool { stop: Default::default(), ..pool.clone() };
    let version = require(pool, target)?.version;
    let failure = match verdict_on(target, extension, bytes, pool, &mut None)? {
        Some(Verdict::Fail(failure)) => failure,
        Some(Verdict::Undefined(why)) => {
            let name = format!("{}.{extension}", Recipe::STEM);
            let command = format!("shakedown test {name} --target {}", quote(target.name()));
            let heading = format!("# Undefined behaviour\n\n- Version: {}", span(&version));
            let expected = "The shader has no undefined behaviour.";
            return plain(&heading, ending, [expected, &why, &command], &[(name, case.text)]);
        }
        _ => bail!("the result did not fail again, so there is nothing to report"),
    };
    let question = Case::RecipeFor { file: case.clone(), failure: failure.clone().into() };
    let answer = Job { case: question, target: target.clone() }.run_once(pool, &mut None)?;
    let mut finding =
        Finding::new(&Key::of(target.name(), &failure), &version, &failure, PROFILE, 0);
    finding.reduced = Some(if ending.finished { Reduced::Fully } else { Reduced::Partly });
    let recipe = answer.and_then(|it| it.recipe);
    Ok(Report { finding: &finding, failure: &failure, case: Some(&case), recipe }.to_string())
}

/// For a reduction whose test is the user's `command`. A script is a part of the reproducer.
pub fn report_on_command(command: &OsStr, ending: &Progress) -> Result<String> {
    let shown = |path: &Path| path.display().to_string();
    let case =
        ending.result.files.iter().map(|(name, bytes)| (shown(name), decode(bytes).into_owned()));
    let mut files = Vec::from_iter(case);
    let paths = Vec::from_iter(ending.result.listed.iter().map(|it| quote(&shown(it)))).join(" ");
    let (path, mut code) = (Path::new(command), command.to_string_lossy().trim().to_owned());
    if let Some(name) = path.file_name().filter(|_| path.is_file()).map(Path::new) {
        let script = read_text(path).ok().filter(|it| !it.contains('\0'));
        files.extend(script.map(|text| (shown(name), text)));
        code = quote(&format!("./{}", name.display()));
    }
    let line = if is_shell_code(&code) {
        format!("set -- {paths}\n{code}")
    } else {
        format!("{code} {paths}")
    };
    let heading = format!("# {} shows a bug", span(&code));
    let expected = "The command, which exits with 0 when it sees the bug, fails.";
    let actual = format!("{}\n(exit status 0)", ending.result.output);
    plain(&format!("{heading}\n"), ending, [expected, actual.trim_start(), &line], &files)
}

fn plain(
    heading: &str,
    ending: &Progress,
    [expected, actual, command]: [&str; 3],
    files: &[(String, String)],
) -> Result<String> {
    let mut text = format!("{heading}\n{}", super::system());
    writeln!(text, "- Reduced by: Shakedown {}", env!("CARGO_PKG_VERSION"))?;
    text.extend((!ending.finished).then_some(NOT_FULLY_REDUCED));
    write!(text, "\n## Expected\n\n{expected}\n\n## Actual\n\n{}", block("text", actual))?;
    writeln!(text, "\n## Reproducer")?;
    for (name, contents) in files {
        write!(text, "\n{}:\n\n{}", span(name), block("text", contents))?;
    }
    write!(text, "\n## Commands\n\n{}", block("sh", command))?;
    Ok(text)
}
