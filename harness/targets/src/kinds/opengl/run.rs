//! Compiles, links and runs a test in an OpenGL context.

use std::slice;

use shakedown_drivers::{
    Api, Display, DriverMachine, Gl, GlProgram, GlShader, Linking, Missing, Resource,
};
use shakedown_judge::blame;
use shakedown_judge::piglit::{is_separable, only_links, require, with_version};
use shakedown_oracles::{Observer, require_known_commands};
use shakedown_syntax::Environment;
use shakedown_test_files::{
    Command, CompileTest, Directive, Interface, Requirement, Section, ShaderTest, Stage, Version,
    run_scene,
};
use shakedown_verdict::{Cause, Failure, Kind, Log, Step, Verdict};

use crate::shared::driver_fault;
use crate::shared::reflection::{self, Reflector};
use crate::shared::resource_use::ResourceUse;

/// The worker's one context. It is replaced after a fault, and when a test needs the other profile
/// of desktop OpenGL.
pub(super) struct Context {
    current: Option<Gl>,
    display: Display,
    /// These two are of the first context, so that no case depends on those before it.
    api: Api,
    language: Version,
}

impl Context {
    pub(super) fn new(display: Display, gl: Gl) -> Self {
        Self { display, api: gl.api(), language: gl.language(), current: Some(gl) }
    }

    pub(super) fn has(&self, language: Version) -> bool {
        language.is_es() == self.language.is_es() && language.number <= self.language.number
    }

    fn switch_to(&mut self, api: Api) -> Result<&Gl, Verdict> {
        let kept = self.current.take().filter(|gl| gl.api() == api && gl.fault().is_none());
        match kept.map_or_else(|| Gl::open(&self.display, api), Ok) {
            Ok(gl) => Ok(self.current.insert(gl)),
            // It gave one before. As a crash, this gets the case a new worker.
            Err(why) if api == self.api => {
                let detail = format!("{}: {why}", Cause::DeviceLost);
                Err(Failure::new(Kind::Crash, &Step::Context, detail)
                    .with_cause(Cause::DeviceLost)
                    .into())
            }
            Err(why) => {
                self.switch_to(self.api)?;
                Err(Verdict::Skip(format!("the compatibility profile: {why}")))
            }
        }
    }

    /// As in piglit, a test gets the core profile if it can run there.
    fn suited_to(
        &mut self,
        requirements: &[Requirement],
        shaders: &[Section],
        observer: &mut dyn Observer,
    ) -> Result<&Gl, Verdict> {
        let needs_compatibility = requirements.iter().any(|requirement| match requirement {
            Requirement::Glsl(version) => !version.is_es() && version.number < 140,
            Requirement::Context(text) => text.starts_with("COMPAT"),
            Requirement::Extension { name, present } => *present && name == "GL_ARB_compatibility",
            _ => false,
        });
        let names_it = |line: &str| line.contains("version") && line.contains("compatibility");
        let is_named = shaders.iter().any(|shader| shader.source.lines().any(names_it));
        let api = match self.api {
            Api::Core if needs_compatibility || is_named => Api::Compatibility,
            api => api,
        };
        observer.step(&Step::Context);
        let gl = self.switch_to(api)?;
        unless_faulty(gl, &Step::Context, require(requirements, |it| gl.meets(it)))??;
        Ok(gl)
    }
}

/// What the driver answered in `step`, if it had no fault that makes its answers worthless.
fn unless_faulty<T>(gl: &Gl, step: &Step, answer: T) -> Result<T, Verdict> {
    gl.fault().map_or(Ok(answer), |fault| Err(driver_fault::verdict(&fault, step)))
}

fn compile<'a>(
    gl: &'a Gl,
    stage: Stage,
    source: &str,
) -> Result<Result<GlShader<'a>, Log>, Verdict> {
    let shader = unless_faulty(gl, &Step::Compile, gl.shader(stage))?;
    let shader = shader.ok_or_else(|| Verdict::Skip(format!("{stage} shaders on this context")))?;
    unless_faulty(gl, &Step::Compile, shader.compile(source).map(|()| shader))
}

pub(super) fn compile_test(
    context: &mut Context,
    test: &CompileTest,
    observer: &mut dyn Observer,
) -> Result<(), Verdict> {
    let gl = context.suited_to(&test.requirements, slice::from_ref(&test.shader), observer)?;
    observer.step(&Step::Compile);
    let shader = match compile(gl, test.shader.stage, &test.shader.source)? {
        Ok(shader) if test.check_link => shader,
        compiled => return blame::judge_compile_test(compiled.map(drop), test, &Step::Compile),
    };
    // Other shaders cannot be a whole program by themselves.
    let separable = match test.shader.stage {
        Stage::Compute => false,
        Stage::Vertex | Stage::Fragment => gl.api() == Api::Es,
        _ => true,
    };
    if separable {
        require(&[Requirement::Separable], |it| gl.meets(it))?;
    }
    observer.step(&Step::Link);
    let linked = gl.link([&shader], &Linking { separable, ..Linking::default() });
    blame::judge_compile_test(unless_faulty(gl, &Step::Link, linked.map(drop))?, test, &Step::Link)
}

pub(super) fn shader_test(
    context: &mut Context,
    test: &ShaderTest,
    observer: &mut dyn Observer,
) -> Result<(), Verdict> {
    require_known_commands(test)?;
    let gl = context.suited_to(&test.requirements, &test.shaders, observer)?;
    let linking = linking(gl, test)?;
    observer.step(&Step::Compile);
    let mut shaders = Vec::new();
    for section in &test.shaders {
        match compile(gl, section.stage, &with_version(section, test.glsl_version()))? {
            Ok(shader) => shaders.push((section.stage, shader)),
            Err(log) => return blame::judge_refused_object(&log, test, &Step::Compile),
        }
    }
    observer.step(&Step::Link);
    let linked = unless_faulty(gl, &Step::Link, link(gl, test, &shaders, &linking))?;
    if linked.is_err() && !test.expects_link_error() {
        require(&ResourceUse::of(test).limits(), |it| gl.meets(it))?;
    }
    blame::judge_link(linked.as_ref().err().map(|log| &**log), test, &Step::Link)?;
    let Ok(mut programs) = linked else { return Ok(()) };
    let compared =
        reflection::compare(test, Reflector::Driver, &Step::Link, &|it| resources(&programs, it));
    unless_faulty(gl, &Step::Link, compared)??;
    if programs.len() > 1 && !only_links(test) {
        return Err(Verdict::Skip("running several separable programs".into()));
    }
    observer.step(&Step::Run);
    let outcome =
        run_scene(test.scene(), &test.script, &mut DriverMachine::new(programs.remove(0).1));
    // A crash in deleting them must not be blamed on the reference, which may run next.
    drop((programs, shaders));
    let outcome = unless_faulty(gl, &Step::Run, outcome)?;
    outcome.map_err(|stop| blame::judge_run(test, Environment::OpenGl, stop, &Step::Run, observer))
}

/// A program with its first and its last stage.
type Linked<'a> = ([Stage; 2], GlProgram<'a>);

/// One program, or with `SSO ENABLED` one for each stage.
fn link<'a>(
    gl: &'a Gl,
    test: &ShaderTest,
    shaders: &[(Stage, GlShader)],
    linking: &Linking,
) -> Result<Vec<Linked<'a>>, Log> {
    let mut stages = Stage::OPENGL.to_vec();
    stages.retain(|&stage| shaders.iter().any(|shader| shader.0 == stage));
    let is_apart = test.requirements.contains(&Requirement::SeparateStages);
    let link = |stages: &[Stage]| {
        let members = shaders.iter().filter(|shader| stages.contains(&shader.0));
        let program = gl.link(members.map(|shader| &shader.1), linking)?;
        Ok(([stages[0], stages[stages.len() - 1]], program))
    };
    stages.chunks(if is_apart { 1 } else { Stage::OPENGL.len() }).map(link).collect()
}

/// OpenGL lists only the inputs of a program's first stage, and the outputs of its last.
fn resources(programs: &[Linked], interface: Interface) -> Result<Option<Vec<Resource>>, Missing> {
    let lists = programs.iter().filter(|([first, last], _)| match interface {
        Interface::Inputs(stage) => stage == *first,
        Interface::Outputs(stage) => stage == *last,
        Interface::Globals(_) => false,
        Interface::Uniforms | Interface::Buffers => true,
    });
    let lists = lists.map(|it| it.1.resources(interface)).collect::<Result<Vec<_>, _>>()?;
    Ok((!lists.is_empty()).then(|| lists.concat()))
}

fn linking<'a>(gl: &Gl, test: &'a ShaderTest) -> Result<Linking<'a>, Verdict> {
    let mut linking = Linking { separable: is_separable(test), ..Linking::default() };
    for step in &test.script {
        let Command::Directive(Directive::Bind { interface, name, location }) = &step.command
        else {
            continue;
        };
        match interface {
            Interface::Inputs(_) => linking.vertex_inputs.push((name, *location)),
            _ if gl.api() == Api::Es => {
                return Err(Verdict::Skip("binding an output in ES".into()));
            }
            _ => linking.fragment_outputs.push((name, *location)),
        }
    }
    Ok(linking)
}
