//! Runs the tables in `rules/`, which have one case on each line.
//!
//! - `[comp 310 es]` starts a section, with its stage and version. A last word `vulkan` makes it
//!   one for Vulkan 1.0, and one such as `vulkan1.2` for a later version.
//! - `with TEXT` adds a line to the start of the section's later cases.
//! - `accept CODE` must check, and lower to valid IR.
//! - `reject CODE => WORDS` must give exactly one error, whose message has those words. If it
//!   says that it needs a later version, no version before that one may accept the code.
//! - `tolerate CODE => WORDS` is rejected likewise, but if the options are lenient it is accepted,
//!   with a warning that has those words.
//!
//! Code that starts with a brace is the body of `main`.

use shakedown_check::analyze;
use shakedown_lower::lower;
use shakedown_syntax::{Environment, Options, Stage, Version, VulkanVersion};

/// What is wrong with the outcome of one case, if anything.
fn judge(verb: &str, case: &str, options: &Options<'_>, prelude: &str) -> Option<String> {
    let (code, words) = case.split_once(" => ").unwrap_or((case, ""));
    let head = if code.starts_with('{') { "void main() " } else { "" };
    let text = format!("{prelude}{head}{code}");
    let (unit, diagnostics) = analyze(&text, options);
    let messages = super::messages(&diagnostics);
    if !options.lenient
        && let Some(enough) = version_before_hint(&text, &messages.concat(), unit.version, options)
    {
        return Some(format!("{messages:?}, though {enough} is enough"));
    }
    let is_right = match verb {
        "accept" if !diagnostics.has_errors() => {
            return shakedown_ir::validate(&lower(&unit)).err().map(|error| error.to_string());
        }
        "tolerate" if options.lenient => {
            if !messages.iter().any(|message| message.contains(words)) {
                return Some(format!("{messages:?} when lenient"));
            }
            return judge("accept", code, options, prelude);
        }
        "tolerate" => {
            let lenient = Options { lenient: true, ..*options };
            return judge("reject", case, options, prelude)
                .or_else(|| judge(verb, case, &lenient, prelude));
        }
        "reject" => {
            let has_words =
                matches!(messages[..], [only] if !words.is_empty() && only.contains(words));
            has_words && diagnostics.has_errors()
        }
        _ => false,
    };
    (!is_right).then(|| format!("{messages:?}"))
}

/// A version that accepts `text`, later than its `own` and earlier than the one that `words` name.
fn version_before_hint(
    text: &str,
    words: &str,
    own: Version,
    options: &Options<'_>,
) -> Option<Version> {
    let numbers: &[u16] =
        if own.is_es() { &Version::ES_NUMBERS } else { &Version::DESKTOP_NUMBERS };
    let version = if own.is_es() { Version::es } else { Version::desktop };
    let later: Vec<_> =
        numbers.iter().filter(|&&it| it > own.number).map(|&it| version(it)).collect();
    let named = later.iter().position(|it| words.contains(&format!("needs {it}")))?;
    let code = text.split_once('\n')?.1;
    let profile = if own.is_es() { " es" } else { "" };
    later[..named].iter().copied().find(|it| {
        !analyze(&format!("#version {}{profile}\n{code}", it.number), options).1.has_errors()
    })
}

fn run(table: &str) {
    let (mut options, mut prelude) = (Options::new(Stage::Compute), String::new());
    let mut failures = String::new();
    for line in table.lines().filter(|line| !line.is_empty()) {
        let (verb, rest) = line.split_once(' ').unwrap();
        if let Some(extension) = verb.strip_prefix('[') {
            options = Options::new(Stage::from_file_extension(extension).unwrap());
            let mut version = rest.trim_end_matches(']');
            if let Some(start) = version.find("vulkan") {
                options.environment = Environment::Vulkan;
                options.vulkan = VulkanVersion::from_name(&version[start..]).unwrap_or_default();
                version = &version[..start];
            }
            prelude = format!("#version {version}\n");
        } else if verb == "with" {
            prelude += &format!("{rest}\n");
        } else if let Some(outcome) = judge(verb, rest, &options, &prelude) {
            failures += &format!("{line}\n    gave {outcome}\n");
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

macro_rules! tables {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            run(include_str!(concat!("rules/", stringify!($name), ".txt")));
        }
    )*};
}

tables!(widths, vulkan_expressions, device_functions);
tables!(textures, opaque, subroutines, vulkan);
tables!(specialization, vulkan_resources, vulkan_stages);
tables!(
    expressions,
    declarations,
    functions,
    statements,
    resources,
    versions,
    stages,
    stage_layouts,
    interfaces,
    builtin_variables
);
