//! Vulkan's versions and extensions.
//!
//! Each case in `tests/extensions` says in comments what holds of its modules, at both levels:
//!
//! | comment | meaning |
//! |---|---|
//! | `for: 1.1 1.3` | the versions of Vulkan to compile it for |
//! | `has: TEXT`, `lacks: TEXT` | the listing holds the text, or does not |
//! | `has in 1.1:`, `has from 1.1:`, `has at 0:` | so for one version, from one, or at one level |
//! | `marks: DECORATION OPCODE` | there are such instructions, and all have the decoration |
//! | `spares: DECORATION OPCODE` | there are such instructions, and none has it |
//! | `refused for 1.0: TEXT` | that version gets an error with the text |
//! | `validator: YEAR` | an older `spirv-val` does not know its extensions |

use std::cell::LazyCell;
use std::io::Write;
use std::process::{Command, Stdio};

use shakedown_compiler::{LinkOptions, Options, Stage, TargetEnv, compile, link_with};

use crate::{claims, files_in, listing};

struct Module {
    /// The file, the version and the level.
    label: String,
    source: String,
    version: String,
    level: u8,
    words: Vec<u32>,
}

fn target_env(version: &str) -> TargetEnv {
    match version {
        "1.0" => TargetEnv::Vulkan,
        "1.1" => TargetEnv::Vulkan1_1,
        "1.2" => TargetEnv::Vulkan1_2,
        "1.3" => TargetEnv::Vulkan1_3,
        _ => panic!("no version {version}"),
    }
}

/// The modules at `-O0` and at `-O1`.
fn both_levels(source: &str, stage: Stage, options: &Options) -> Result<[Vec<u32>; 2], String> {
    let emit = || {
        let object = compile("case", source, stage, options)?;
        let mut program = link_with(&[&object], &LinkOptions::default().separable(true))?;
        let unoptimized = program.spirv(stage)?;
        program.optimize();
        Ok([unoptimized, program.spirv(stage)?])
    };
    emit().map_err(|error: shakedown_compiler::Error| error.to_string())
}

fn claim<'s>(source: &'s str, wanted: &str) -> Option<&'s str> {
    claims(source).find(|claim| claim.0 == wanted).map(|claim| claim.1)
}

fn modules() -> Vec<Module> {
    let mut modules = Vec::new();
    for (path, source) in files_in("extensions") {
        let stage = Stage::from_path(&path).unwrap();
        for version in claim(&source, "for").unwrap().split(' ') {
            let label = format!("{} for {version}", path.file_name().unwrap().display());
            let both =
                both_levels(&source, stage, &Options::default().target_env(target_env(version)));
            for (level, words) in (0..).zip(both.unwrap_or_else(|error| panic!("{label}: {error}")))
            {
                let label = format!("{label} at -O{level}");
                modules.push(Module {
                    label,
                    source: source.clone(),
                    version: version.into(),
                    level,
                    words,
                });
            }
        }
    }
    modules
}

/// For each instruction with the opcode in `DECORATION OPCODE`, whether it has that decoration.
fn decorated(words: &[u32], text: &str) -> Vec<bool> {
    let ((decoration, opcode), listing) = (text.split_once(' ').unwrap(), listing(words, true));
    let opcode = format!(" = {opcode} ");
    let results = listing.lines().filter_map(|line| line.split_once(&opcode));
    results.map(|(id, _)| listing.contains(&format!("OpDecorate {id} {decoration}\n"))).collect()
}

#[test]
fn features_get_their_instructions_and_decorations() {
    let mut wrong = Vec::new();
    for Module { label, source, version, level, words } in modules() {
        // `rspirv` cannot read every constant, so a case may have only `spirv-val` as its judge.
        let listing = LazyCell::new(|| listing(&words, false));
        for (head, text) in claims(&source) {
            let head_words: Vec<_> = head.split(' ').collect();
            let all_are = |wanted| {
                let found = decorated(&words, text);
                !found.is_empty() && found.iter().all(|&has| has == wanted)
            };
            let holds = match head_words[..] {
                ["for" | "validator"] | ["refused", "for", _] => continue,
                [_, "in", only] if only != version => continue,
                [_, "from", first] if first > version.as_str() => continue,
                [_, "at", only] if only != level.to_string() => continue,
                ["has", ..] => listing.contains(text),
                ["lacks", ..] => !listing.contains(text),
                ["marks", ..] => all_are(true),
                ["spares", ..] => all_are(false),
                _ => panic!("{label}: `{head}` is no claim"),
            };
            if !holds {
                wrong.push(format!("{label} {head}: {text}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_version_of_vulkan_decides_that_of_spirv() {
    use TargetEnv::{OpenGl, Vulkan, Vulkan1_1, Vulkan1_2, Vulkan1_3, Vulkan1_4};

    let minors = [OpenGl, Vulkan, Vulkan1_1, Vulkan1_2, Vulkan1_3, Vulkan1_4].map(|target_env| {
        let options = Options::default().target_env(target_env);
        let [words, _] =
            both_levels("#version 450\nvoid main() {}", Stage::Fragment, &options).unwrap();
        words[1].to_be_bytes()[2]
    });
    assert_eq!(minors, [0, 0, 3, 5, 6, 6]);
}

#[test]
fn a_version_that_is_too_old_is_refused() {
    let mut count = 0;
    for (path, source) in files_in("extensions") {
        for (head, text) in claims(&source) {
            let Some(version) = head.strip_prefix("refused for ") else { continue };
            let options = Options::default().target_env(target_env(version));
            let error =
                both_levels(&source, Stage::from_path(&path).unwrap(), &options).unwrap_err();
            assert!(error.contains(text), "{path:?}: {error}");
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn what_vulkan_cannot_hold_is_named() {
    let grid =
        "layout(constant_id = 0) const int N = 2; layout(binding = 0) uniform sampler2D x[N][2];";
    for (declarations, statement, message) in [
        (grid, "textureSize(x[1][0], 0)", "with a specialised length: `x`"),
        (
            "layout(shaderRecordEXT) buffer B { int n[]; } x;",
            "int n = x.n[gl_LaunchIDEXT.x]",
            "in a shader record: `x`",
        ),
    ] {
        let head = "#version 460\n#extension GL_EXT_ray_tracing : require";
        let source = format!("{head}\n{declarations} void main() {{ {statement}; }}");
        let options = Options::default().target_env(TargetEnv::Vulkan1_2);
        let error = both_levels(&source, Stage::Miss, &options).expect_err(&source);
        assert!(error.contains(message), "{source}\n{error}");
    }
}

#[test]
fn lines_are_named_only_on_request() {
    let source = "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() {\n\ncolor = -gl_FragCoord;\n}";
    for debug in [false, true] {
        let options = Options::default().target_env(TargetEnv::Vulkan).debug(debug);
        for words in both_levels(source, Stage::Fragment, &options).unwrap() {
            let listing = listing(&words, false);
            for text in ["OpString \"case\"", "OpSource GLSL 450 %", "OpLine % 5 0"] {
                assert_eq!(listing.matches(text).count(), usize::from(debug), "{text}\n{listing}");
            }
        }
    }
}

#[test]
fn long_chains_of_references_and_constants_need_no_deep_stack() {
    let link = |at| {
        format!(
            "const int c{0} = c{at} + 1; layout(buffer_reference) buffer B{0} {{ B{at} next; int n; }};",
            at + 1
        )
    };
    let source = format!(
        "#version 450\n#extension GL_EXT_buffer_reference : require
        layout(constant_id = 0) const int c0 = 0; layout(buffer_reference) buffer B0 {{ int n; }};
        {} layout(push_constant) uniform P {{ B3000 last; }}; void main() {{ last.n = c3000; }}",
        (0..3000).map(link).collect::<String>()
    );
    let options = Options::default().target_env(TargetEnv::Vulkan1_2);
    let [words, _] = both_levels(&source, Stage::Fragment, &options).unwrap();
    let listing = listing(&words, false);
    let counts = ["OpSpecConstantOp", "OpTypeForwardPointer"].map(|op| listing.matches(op).count());
    assert_eq!(counts, [3000, 3000]);
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_accepts_every_case() {
    let about = Command::new("spirv-val").arg("--version").output().expect("spirv-val is on PATH");
    let about = String::from_utf8(about.stdout).unwrap();
    let year = &about[about.find("20").expect("it names its release")..][..4];
    let mut wrong = Vec::new();
    for module in modules() {
        if claim(&module.source, "validator").is_some_and(|first| year < first) {
            println!("{}: too new for the release of {year}", module.label);
            continue;
        }
        let mut validator = Command::new("spirv-val");
        validator.args(["--target-env", &format!("vulkan{}", module.version), "-"]);
        if module.source.contains("GL_EXT_scalar_block_layout") {
            validator.arg("--scalar-block-layout");
        }
        let mut child = validator.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let bytes: Vec<_> = module.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        child.stdin.take().unwrap().write_all(&bytes).unwrap();
        let output = child.wait_with_output().unwrap();
        if !output.status.success() {
            wrong.push(format!("{}: {}", module.label, String::from_utf8_lossy(&output.stderr)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
