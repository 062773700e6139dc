//! Runs small shaders on the reference.

mod apis;
mod counters;
mod draws;
mod hazards;
mod interface;
mod intervals;
mod language;
mod objects;
mod open;
mod overlaps;
mod parallel;
mod reports;
mod scopes;
mod subgroups;
mod vulkan;
mod ways;

use shakedown_reference::Value;
use shakedown_reference::{Binding, Buffer, Ending, Options, Program, Resources, Run, ScalarType};
use shakedown_syntax::{Environment, SourceFile, SourceMap, Span, Stage};
use shakedown_typed_tree::Unit;

const OUTPUT: Binding = Binding::Storage(0);

/// A shader with its resources.
struct Fixture {
    text: String,
    program: Program,
    resources: Resources,
}

impl Fixture {
    /// `source` follows one line of declarations and one of the version.
    fn new(source: &str) -> Self {
        Self::with_header("450", 1, source)
    }

    fn with_header(version: &str, invocations: u32, source: &str) -> Self {
        let text = format!(
            "#version {version}\nlayout(local_size_x = {invocations}) in; \
             layout(std430, binding = 0) buffer Output {{ int i; float f; int list[4]; }};\n{source}"
        );
        let program = prepare(&text).unwrap_or_else(|doubt| panic!("{doubt:?}\n{text}"));
        let mut resources = Resources::default();
        resources.buffers.insert(OUTPUT, Buffer::new(24));
        Self { text, program, resources }
    }

    fn run(&mut self) -> Run {
        self.run_for(Environment::OpenGl)
    }

    fn run_for(&mut self, api: Environment) -> Run {
        self.program.dispatch(&mut self.resources, [1; 3], Options { api, ..Options::default() })
    }

    /// Runs a shader that has to be free of hazards.
    fn run_cleanly(&mut self) -> &Self {
        let run = self.run();
        assert_eq!((run.ending, run.hazards), (Ending::Finished, vec![]), "{}", self.text);
        self
    }

    fn int(&self) -> Value {
        self.resources.buffers[&OUTPUT].value_at(0, ScalarType::INT)
    }

    fn float(&self) -> Value {
        self.resources.buffers[&OUTPUT].value_at(4, ScalarType::FLOAT)
    }

    fn list(&self) -> [Value; 4] {
        [8, 12, 16, 20]
            .map(|offset| self.resources.buffers[&OUTPUT].value_at(offset, ScalarType::INT))
    }

    fn source(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    fn line(&self, span: Span) -> &str {
        &self.text[SourceMap::new(SourceFile::new("", &self.text)).line_around(span.start).range()]
    }
}

fn check(stage: Stage, text: &str) -> Unit {
    check_with(&shakedown_syntax::Options::new(stage), text)
}

fn check_with(options: &shakedown_syntax::Options, text: &str) -> Unit {
    let (unit, diagnostics) = shakedown_check::analyze(text, options);
    assert!(!diagnostics.has_errors(), "{}", diagnostics.render("test", text));
    unit
}

fn prepare(text: &str) -> Result<Program, shakedown_reference::Doubt> {
    Program::new(&[&check(Stage::Compute, text)])
}

/// Makes statements into a shader, unless they come with a `main`.
fn shader(source: &str) -> String {
    if source.contains("main()") { source.into() } else { format!("void main() {{\n{source}\n}}") }
}

fn int(value: i32) -> Value {
    Value::from_uint(value.cast_unsigned())
}
