//! The targets `gl` and `gles`.

use std::borrow::Cow;

use shakedown_cases::{
    Command, CompileTest, Directive, Interface, Requirement, Section, ShaderTest, Stage, Version,
    run_script,
};
use shakedown_drivers::{DriverMachine, Gl, GlShader, Linking};
use shakedown_oracles::{Observer, Verdict, understand};

use crate::blame;

pub(crate) fn compile_test(
    gl: &Gl,
    test: &CompileTest,
    observer: &mut dyn Observer,
) -> Result<(), Verdict> {
    meet(gl, &test.requirements)?;
    let shader = create(gl, test.shader.stage)?;
    observer.step("compile");
    let compiled = shader.compile(&test.shader.source);
    if compiled.is_err() || !test.check_link {
        return blame::judge_verdict(compiled.err().as_deref(), !test.expect_pass, "compile");
    }
    // Other shaders cannot be a whole program by themselves.
    let separable = match test.shader.stage {
        Stage::Compute => false,
        Stage::Vertex | Stage::Fragment => gl.is_es(),
        _ => true,
    };
    if separable {
        meet(gl, &[Requirement::Separable])?;
    }
    observer.step("link");
    let linked = gl.link(&[shader], &Linking { separable, ..Linking::default() });
    blame::judge_verdict(linked.err().as_deref(), !test.expect_pass, "link")
}

pub(crate) fn shader_test(
    gl: &Gl,
    test: &ShaderTest,
    observer: &mut dyn Observer,
) -> Result<(), Verdict> {
    meet(gl, &test.requirements)?;
    understand(test)?;
    let linking = linking(gl, test)?;
    observer.step("compile");
    let compile = |section: &Section| {
        let shader = create(gl, section.stage)?;
        let compiled = shader.compile(&with_version(section, test.glsl_version()));
        compiled.map(|()| shader).map_err(|log| blame::rejected(&log, "compile"))
    };
    let shaders = test.shaders.iter().map(compile).collect::<Result<Vec<_>, _>>()?;
    observer.step("link");
    let linked = gl.link(&shaders, &linking);
    let refusal = linked.as_ref().err().map(String::as_str);
    blame::judge_verdict(refusal, test.expects_link_error(), "link")?;
    let Ok(program) = linked else { return Ok(()) };
    observer.step("run");
    let outcome = run_script(&test.script, &mut DriverMachine::new(program));
    drop(shaders);
    outcome.map_err(|stop| blame::judge_run(test, stop, "run", observer))?;
    refuse_queries(test)
}

/// Skips a test that says more of a linked program than its verdict.
pub(crate) fn refuse_queries(test: &ShaderTest) -> Result<(), Verdict> {
    let mut directives = test.directives();
    match directives.find(|it| matches!(it.1, Directive::Expect { .. } | Directive::Absent { .. }))
    {
        Some((line, directive)) => Err(Verdict::Skip(format!("`{directive}` on line {line}"))),
        None => Ok(()),
    }
}

/// A shader with no `#version` takes it from `[require]`.
pub(crate) fn with_version(section: &Section, version: Option<Version>) -> Cow<'_, str> {
    let is_version = |rest: &str| rest.trim_start_matches([' ', '\t']).starts_with("version");
    match version {
        Some(version) if !section.source.split('#').skip(1).any(is_version) => {
            let es = if version.is_es() && version.number >= 300 { " es" } else { "" };
            format!("#version {}{es}\n{}", version.number, section.source).into()
        }
        _ => section.source.as_str().into(),
    }
}

fn meet(gl: &Gl, requirements: &[Requirement]) -> Result<(), Verdict> {
    match requirements.iter().find(|requirement| !gl.meets(requirement)) {
        Some(unmet) => Err(Verdict::Skip(format!("the requirement `{unmet}`"))),
        None => Ok(()),
    }
}

fn create(gl: &Gl, stage: Stage) -> Result<GlShader<'_>, Verdict> {
    gl.shader(stage).ok_or_else(|| Verdict::Skip(format!("{stage} shaders on this context")))
}

fn linking<'a>(gl: &Gl, test: &'a ShaderTest) -> Result<Linking<'a>, Verdict> {
    let is_apart = test.requirements.contains(&Requirement::SeparateStages);
    if is_apart && test.shaders.iter().any(|it| it.stage != test.shaders[0].stage) {
        return Err(Verdict::Skip("several separable programs".into()));
    }
    let separable = is_apart || test.requirements.contains(&Requirement::Separable);
    let mut linking = Linking { separable, ..Linking::default() };
    for step in &test.script {
        let Command::Directive(Directive::Bind { interface, name, location }) = &step.command
        else {
            continue;
        };
        match interface {
            Interface::Inputs(_) => linking.vertex_inputs.push((name, *location)),
            _ if gl.is_es() => return Err(Verdict::Skip("binding an output in ES".into())),
            _ => linking.fragment_outputs.push((name, *location)),
        }
    }
    Ok(linking)
}
