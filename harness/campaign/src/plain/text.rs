//! The text of a shader as a test holds it, and the way back from its lines to the user's.

use shakedown_compiler::{Error, Object, Options, preprocess};
use shakedown_syntax::{Extension, Version};
use shakedown_test_files::lines;

use super::{Place, Source};

/// They have done their work once the text is whole, and a driver may lack them.
const SPENT: [Extension; 3] = [
    Extension::GoogleIncludeDirective,
    Extension::GoogleCppStyleLineDirective,
    Extension::ArbShadingLanguageInclude,
];

/// For each line of a text, the index of its file and its line there.
#[derive(Debug, Default)]
pub(super) struct Origins {
    files: Vec<String>,
    lines: Vec<(usize, u32)>,
}

impl Origins {
    pub(super) fn place(&self, line: u32) -> Option<Place> {
        let &(file, line) = self.lines.get((line as usize).checked_sub(1)?)?;
        Some(Place { file: self.files[file].clone(), line })
    }
}

/// The name and the behaviour in a line that is an `#extension`.
pub(super) fn extension_of(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("extension")?;
    rest.split_once(':').map(|(name, behavior)| (name.trim(), behavior.trim()))
}

/// The user's own text where that will do, so that the target's preprocessor is tested too.
pub(super) fn self_contained(
    source: &Source,
    object: &Object,
    options: &Options,
) -> Result<(String, Origins), Error> {
    let has_options = !(options.defines.is_empty() && options.undefines.is_empty());
    let (mut text, origins) =
        if has_options || object.included_files().next().is_some() || !is_portable(&source.text) {
            flattened(
                &source.name,
                preprocess(&source.name, &source.text, object.stage(), options)?.text(),
            )
        } else {
            let numbered = lines(&source.text).map(|(number, _)| (0, number)).collect();
            let text = lines(&source.text).flat_map(|(_, line)| [line, "\n"]).collect();
            (text, Origins { files: vec![source.name.clone()], lines: numbered })
        };
    if options.target_env.is_vulkan() {
        // In AmberScript it ends a shader even inside a name, and Vulkan binds nothing by name.
        text = text.replace("END", "EnD");
    }
    Ok((text, origins))
}

/// Whether `text` fits in a test file, and gives every preprocessor the same tokens there. Each
/// compiler has its own macros that start with `GL_`.
fn is_portable(text: &str) -> bool {
    let is_portable = |line: &str| match extension_of(line) {
        Some((name, _)) => !SPENT.iter().any(|it| it.name() == name),
        None => {
            let words = ["GL_", "__LINE__", "__FILE__", "#line", "# shakedown"];
            let line = line.replace("GL_ES", "");
            !line.starts_with('[') && !words.iter().any(|word| line.contains(word))
        }
    };
    text.is_ascii() && lines(text).all(|(_, line)| is_portable(line))
}

/// The preprocessor's output without its `#line`s, which become the origins, and its empty lines.
fn flattened(name: &str, preprocessed: &str) -> (String, Origins) {
    let (mut text, mut origins) = (String::new(), Origins::default());
    origins.files.push(name.into());
    let (mut file, mut number) = (0, 1_u32);
    // Before GLSL 3.30, `#line` gives the number of its own line.
    let shift = u32::from(!version_of(preprocessed).at_least(330, 100));
    for line in preprocessed.lines() {
        if let Some((start, name)) = line_directive(line) {
            file = origins.files.iter().position(|it| it == name).unwrap_or(origins.files.len());
            origins.files.extend((file == origins.files.len()).then(|| name.into()));
            number = start.saturating_add(shift);
            continue;
        }
        let is_spent = |(name, _)| SPENT.iter().any(|it| it.name() == name);
        if !line.trim().is_empty() && !extension_of(line).is_some_and(is_spent) {
            // It would start a section of a `.shader_test`.
            text.extend([if line.starts_with('[') { " " } else { "" }, line, "\n"]);
            origins.lines.push((file, number));
        }
        number = number.saturating_add(1);
    }
    (text, origins)
}

fn line_directive(line: &str) -> Option<(u32, &str)> {
    let (number, name) = line.strip_prefix("#line ")?.split_once(" \"")?;
    Some((number.parse().ok()?, name.strip_suffix('"')?))
}

/// The preprocessor's output starts with `#version`.
fn version_of(preprocessed: &str) -> Version {
    let number = preprocessed.split_whitespace().nth(1).and_then(|it| it.parse().ok());
    match number.unwrap_or(110) {
        number if Version::ES_NUMBERS.contains(&number) => Version::es(number),
        number => Version::desktop(number),
    }
}
