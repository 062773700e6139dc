//! Puts new probes into the text of a test.

use std::collections::BTreeMap;

use shakedown_test_files::{Command, Scalar, ShaderTest, amber_decimal, lines};

use super::fixes::{Fix, ends};

/// Each line, and what ends it.
fn split(text: &str) -> Vec<(&str, &str)> {
    let mut rest = text;
    let take = |(_, line): (u32, &str)| {
        let (line, after) = rest.split_at(line.len());
        let ending;
        (ending, rest) =
            after.split_at(if after.starts_with("\r\n") { 2 } else { after.len().min(1) });
        (line, ending)
    };
    lines(text).map(take).collect()
}

fn usual_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// A command, and the comment after it with its spaces. One of Shakedown's own starts with a `#`.
fn without_comment(line: &str) -> (&str, &str) {
    let start = line.len() - line.trim_start().trim_start_matches('#').len();
    let end = line[start..].find('#').map_or(line.len(), |at| start + at);
    line.split_at(line[..end].trim_end().len())
}

/// A `.shader_test` with `probes` after its last command.
pub(super) fn appended(text: &str, test: &ShaderTest, probes: &[Command]) -> Option<String> {
    let last = test.script.last().filter(|_| test.pipeline.is_none())?.line as usize;
    let (all, usual) = (split(text), usual_ending(text));
    let (before, after) = all.split_at_checked(last)?;
    let mut whole: String =
        before.iter().flat_map(|it| [it.0, if it.1.is_empty() { usual } else { it.1 }]).collect();
    whole.extend(probes.iter().map(|probe| format!("{probe}{usual}")));
    whole.extend(after.iter().flat_map(|it| [it.0, it.1]));
    Some(whole)
}

/// `text` with the lines changed that need it, unless one cannot be. An `EXPECT` with a tolerance
/// gets the middle of each range if it `keeps_tolerances`, which may not be enough.
pub(super) fn rewritten(
    text: &str,
    test: &ShaderTest,
    fixes: &[Fix],
    keeps_tolerances: bool,
) -> Option<String> {
    let mut by_line = BTreeMap::<usize, Vec<&Fix>>::new();
    fixes
        .iter()
        .for_each(|fix| by_line.entry(test.script[fix.step].line as usize).or_default().push(fix));
    let (mut rows, mut whole) = ((1_usize..).zip(split(text)), String::new());
    while let Some((number, (line, mut ending))) = rows.next() {
        let Some(fixes) = by_line.get(&number).filter(|all| all.iter().any(|it| it.is_needed))
        else {
            whole.extend([line, ending]);
            continue;
        };
        let mut statement = line.to_owned();
        while let Some(start) =
            statement.trim_end().strip_suffix('\\').filter(|_| test.pipeline.is_some())
        {
            let (next, its_ending) = rows.next()?.1;
            (statement, ending) = (format!("{start} {next}"), its_ending);
        }
        let (code, comment) = without_comment(&statement);
        let old = &test.script[fixes[0].step].command;
        let words = Vec::from_iter(code.split_whitespace());
        let new = match old {
            _ if test.pipeline.is_none() => {
                fixes[0].replacing(old).iter().map(Command::to_string).collect()
            }
            Command::ProbeBuffer { .. } => expect_values(&words, fixes, keeps_tolerances)?,
            _ => expect_pixels(&words, fixes[0])?,
        };
        let indent = &line[..line.len() - line.trim_start().len()];
        let between = format!("{}{indent}", usual_ending(text));
        let (first, others) = new.split_first()?;
        whole.extend([indent, first, comment]);
        whole.extend(others.iter().flat_map(|other| [&between, other]).map(String::as_str));
        whole += ending;
    }
    Some(whole)
}

/// For the words of an `EXPECT` that lists numbers of a buffer.
fn expect_values(words: &[&str], fixes: &[&Fix], keeps_tolerance: bool) -> Option<Vec<String>> {
    let is_operator = |word: &&str| ["EQ", "NE", "LT", "LE", "GT", "GE"].contains(word);
    let at = 4 + words.get(4..)?.iter().position(is_operator)?;
    let mut numbers = Vec::from_iter(fixes.iter().map(|fix| &fix.commands[..]));
    numbers.dedup();
    if numbers.len() != words.len() - at - 1 {
        return None;
    }
    let line = |start: &[&str], operator: &str, values: &mut dyn Iterator<Item = Scalar>| {
        format!(
            "{} {operator} {}",
            start.join(" "),
            Vec::from_iter(values.map(amber_decimal)).join(" ")
        )
    };
    let all = numbers.into_iter().map(ends).collect::<Option<Vec<_>>>()?;
    let bound =
        |operator, end: usize| line(&words[..4], operator, &mut all.iter().map(|it| it[end]));
    let between = |&[low, high]: &[Scalar; 2], pick: fn(f64, f64) -> f64| {
        Scalar::from_f64(low.kind(), pick(low.to_f64(), high.to_f64()))
    };
    Some(match words[at] {
        "GT" | "GE" => vec![bound("GE", 0)],
        "LT" | "LE" => vec![bound("LE", 1)],
        "NE" if words[at + 1].eq_ignore_ascii_case("nan") => vec![words.join(" ")],
        _ if all.iter().all(|[low, high]| low == high) => {
            vec![line(&words[..at], "EQ", &mut all.iter().map(|it| it[0]))]
        }
        _ if keeps_tolerance && at > 4 => {
            vec![line(&words[..at], "EQ", &mut all.iter().map(|it| between(it, f64::midpoint)))]
        }
        _ => {
            // A NaN passes Amber's bounds.
            let mut nans = all.iter().map(|it| between(it, |_, _| f64::NAN));
            vec![bound("GE", 0), bound("LE", 1), line(&words[..4], "NE", &mut nans)]
        }
    })
}

/// For the words of an `EXPECT` with `EQ_RGB` or `EQ_RGBA`.
fn expect_pixels(words: &[&str], fix: &Fix) -> Option<Vec<String>> {
    const SIGN: &str = "EQ_RGB";
    words.iter().find(|word| word.starts_with(SIGN))?;
    let tolerance = match fix.commands.first()? {
        Command::Tolerance(wider) => {
            format!("TOLERANCE {:?}", wider.iter().copied().fold(0.0, f32::max))
        }
        _ => Vec::from_iter(words.iter().copied().skip_while(|it| *it != "TOLERANCE")).join(" "),
    };
    let line = |probe: &Command| {
        let quoted = Some(probe.quote(true)).filter(|it| it.contains(SIGN))?;
        Some(format!("{} {tolerance}", quoted.replacen("...", words[1], 1)).trim_end().to_owned())
    };
    fix.commands.iter().filter(|it| it.is_probe()).map(line).collect()
}

/// `test` as Shakedown prints it, with all the comments that its `text` has outside its shaders.
pub(super) fn reprinted(text: &str, mut test: ShaderTest) -> String {
    let printed = test.to_string();
    let shaders = test
        .shaders
        .iter()
        .map(|it| it.first_line..it.first_line + lines(&it.source).count() as u32);
    // One that is only named, such as `PASSTHROUGH`, is on no line.
    let shaders = Vec::from_iter(shaders.filter(|it| it.start > 1));
    for (_, line) in lines(text).filter(|it| !shaders.iter().any(|rows| rows.contains(&it.0))) {
        let Some((_, comment)) = line.split_once('#') else { continue };
        let is_command = comment.starts_with("!amber") || comment.starts_with(" shakedown ");
        if !is_command
            && !printed
                .lines()
                .any(|it| it.strip_prefix('#').map(str::trim) == Some(comment.trim()))
        {
            test.header.push(comment.trim().into());
        }
    }
    test.to_string()
}
