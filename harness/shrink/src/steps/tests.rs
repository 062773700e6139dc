//! Each step by itself: what it makes of a case when all of its edits are interesting.

mod code;
mod generated;
mod interface;

use shakedown_cases::{ShaderTest, Stage, Version};
use shakedown_syntax::Environment;

use super::objects;
use crate::edit::Edit;
use crate::memory::Needs;
use crate::study::Study;
use crate::{Analysis, Case, Source, candidate};

type Edits = fn(&Study, &Needs) -> Vec<Edit>;

fn expanded(test: ShaderTest) -> Study {
    let sources = test.shaders.into_iter().enumerate();
    let sources = sources.map(|(origin, it)| Source { origin, stage: it.stage, text: it.source });
    let script = test.script.into_iter().map(|step| step.command).collect();
    let case = Case {
        sources: sources.collect(),
        default_version: Version::desktop(450),
        environment: Environment::OpenGl,
        script,
    };
    let mut verbatim = Study::of(case, Analysis::Full);
    verbatim.run(None);
    all_at_once(&verbatim, objects::expand).expect("the case parses")
}

/// The edits of a step that pass the cheap checks, each together with those before it.
fn all_at_once(study: &Study, step: Edits) -> Option<Study> {
    let edits = step(study, &Needs::default());
    let (mut batch, mut result) = (Vec::new(), None);
    for edit in &edits {
        batch.push(edit);
        match candidate::make(study, study.measure(), &batch, None, &Some) {
            Some(candidate) => result = Some(candidate.study),
            None => drop(batch.pop()),
        }
    }
    result
}

/// In a row, `|` ends a line. A row that starts with no section is a compute shader. `RUN` stands
/// for a work-group size and a buffer with one `int r`, and for the script that goes with them.
fn check(step: Edits, rows: &[(&str, &str)]) {
    const HEAD: &str = "layout(local_size_x = 1) in; buffer B { int r; };";
    const SCRIPT: &str = "ssbo 0 16 | compute 1 1 1";
    for &(input, expected) in rows {
        let (input, expected) = match input.strip_prefix("RUN") {
            Some(rest) => {
                (format!("{HEAD}{rest} |[test]| {SCRIPT}"), format!("{HEAD} {expected} | {SCRIPT}"))
            }
            None => (input.to_owned(), expected.to_owned()),
        };
        let header = if input.starts_with('[') { "" } else { "[compute shader]|" };
        let text = format!("[require]|GLSL >= 4.50|{header}{input}").replace('|', "\n");
        let study = expanded(ShaderTest::parse(&text).unwrap());
        let case = all_at_once(&study, step).unwrap_or(study).case();
        let sources = case.sources.iter().map(|source| match source.stage {
            Stage::Compute => source.text.clone(),
            stage => format!("[{stage}] {}", source.text),
        });
        let lines: Vec<_> = sources.chain(case.script.iter().map(|it| format!("| {it}"))).collect();
        let output = lines.join(" ").replace("#version 450", "");
        assert_eq!(output.split_whitespace().collect::<Vec<_>>().join(" "), expected, "{input}");
    }
}
