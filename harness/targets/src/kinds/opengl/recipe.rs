//! The commands with which piglit shows a failure.

use shakedown_cases::TestFile;
use shakedown_drivers::{Api, Display, Gl};
use shakedown_judge::piglit;
use shakedown_test_files::{
    Area, Command, CompileTest, Directive, Requirement, ShaderTest, Version,
};
use shakedown_verdict::{Failure, Kind};

use crate::recipe::{Bug, Recipe};

const BEYOND_PIGLIT: &str = "The program is part of piglit, which ignores `# shakedown` lines. `bind` \
    stands for `glBindAttribLocation` or `glBindFragDataLocation` before linking, `binding` is what \
    `glGetUniformiv` gives, and `absent` says that `glGetProgramResourceIndex` finds nothing.";

const SKIPPED_BY_PIGLIT: &str = "The program is part of piglit, which skips this test, since it \
    cannot list texels or probe them one by one as the `# shakedown` lines do. `shakedown test` runs it.";

/// `built_in` names the target that has this `api`.
pub(super) fn of(bug: &Bug, api: Api, built_in: &str) -> Recipe {
    let Bug { target, test, file, failure, .. } = *bug;
    let display = Display::open(api, target.device.as_deref()).ok();
    let gl = display.as_ref().and_then(|display| Gl::open(display, api).ok());
    let has_es = api == Api::Es && gl.as_ref().is_some_and(|gl| !gl.is_stand_in());
    let mut recipe = Recipe {
        // Those that switch off the shader caches too, since piglit's programs load the driver.
        environment: target.environment.clone(),
        remark: Some("The program is part of piglit.".into()),
        ..Recipe::default()
    };
    recipe.environment.insert("PIGLIT_PLATFORM".into(), "surfaceless_egl".into());
    match test {
        TestFile::Shader(test) => shader_runner(&mut recipe, test, file.into(), failure, has_es),
        TestFile::Compile(test) => parser_test(&mut recipe, test, file, has_es),
        TestFile::Cfg(_) | TestFile::Source(_) => {}
    }
    if display.is_some_and(|display| display.is_mesa_software()) {
        recipe.environment.insert("LIBGL_ALWAYS_SOFTWARE".into(), "true".into());
    } else if let Some(gl) = gl.filter(|_| target.device.is_some()) {
        recipe.run_on_device(built_in, file, gl.renderer());
    }
    recipe
}

/// The test gets a copy if it needs a query, which only the desktop runner has, if only that
/// runner can be given its GLSL ES, or if the runner must be made to wait.
fn shader_runner(
    recipe: &mut Recipe,
    test: &ShaderTest,
    mut file: String,
    failure: &Failure,
    has_es: bool,
) {
    let query = failure.facts.piglit_query.as_deref();
    let is_es = test.glsl_version().is_some_and(|version| version.is_es());
    let runs_on_es = has_es && query.is_none();
    let mut copy = if is_es && !runs_on_es { for_desktop(test) } else { test.clone() };
    copy.script.extend(query.map(|it| Command::Unsupported(it.into()).into()));
    if matches!(failure.kind, Kind::Crash | Kind::Timeout) && ends_with_unread_draw(test) {
        copy.script.extend(probe_that_only_waits().map(Into::into));
    }
    if copy != *test {
        file = format!("piglit.{}", ShaderTest::EXTENSION);
        recipe.files.push((file.clone(), copy.to_string()));
    }
    let binds = test.directives().any(|(_, it)| matches!(it, Directive::Bind { .. }));
    if binds || failure.kind == Kind::WrongLink && query.is_none() {
        recipe.remark = Some(BEYOND_PIGLIT.into());
    }
    if test.is_beyond_piglit() {
        recipe.remark = Some(SKIPPED_BY_PIGLIT.into());
    }
    let runner = if runs_on_es { "shader_runner_gles3" } else { "shader_runner" };
    recipe.run(&[runner, &file, "-auto", "-fbo"]);
}

fn parser_test(recipe: &mut Recipe, test: &CompileTest, file: &str, has_es: bool) {
    let CompileTest { expect_pass, check_link, requirements, .. } = test;
    let parser = if has_es { "_gles2" } else { "" };
    let mut words = vec![format!("glslparsertest{parser}")];
    words.extend(check_link.then(|| "--check-link".into()));
    words.extend([file, if *expect_pass { "pass" } else { "fail" }].map(str::to_owned));
    words.extend(requirements.iter().map(|requirement| match requirement {
        Requirement::Glsl(Version { number, .. }) => {
            format!("{}.{:02}", number / 100, number % 100)
        }
        other => other.to_string(),
    }));
    recipe.commands.push(words);
}

/// A test of GLSL ES as piglit's desktop runner takes it.
fn for_desktop(test: &ShaderTest) -> ShaderTest {
    let mut copy = test.clone();
    for shader in &mut copy.shaders {
        shader.source = piglit::with_version(shader, test.glsl_version()).into_owned();
    }
    copy.requirements.retain(|it| !matches!(it, Requirement::Context(_) | Requirement::Glsl(_)));
    copy.requirements.insert(0, Requirement::Glsl(Version::desktop(450)));
    copy
}

/// piglit exits without waiting for such a draw, so its fragments may never run.
fn ends_with_unread_draw(test: &ShaderTest) -> bool {
    let mut commands = test.script.iter().rev().map(|step| &step.command);
    let last = commands.find(|command| command.is_probe() || matches!(command, Command::Draw(_)));
    matches!(last, Some(Command::Draw(_)))
}

/// Any colour of the window passes it.
fn probe_that_only_waits() -> [Command; 2] {
    let probe = Command::ProbePixels { area: Area::Pixel([0, 0]), color: vec![0.0; 4] };
    [Command::Tolerance([2.0; 4]), probe]
}

#[cfg(test)]
mod tests {
    use shakedown_verdict::Step;

    use super::*;

    #[test]
    fn a_query_goes_to_the_desktop_runner_in_a_copy_of_the_test() {
        let text = "[require]\nGL ES >= 3.2\nGLSL ES >= 3.20\n[compute shader]\nvoid main() {}\n";
        let query = "verify program_interface_query GL_UNIFORM zoom GL_OFFSET 4";
        let failure =
            Failure::new(Kind::WrongLink, &Step::Link, "").with_piglit_query(query.into());
        let mut recipe = Recipe::default();
        shader_runner(&mut recipe, &ShaderTest::parse(text).unwrap(), "bug".into(), &failure, true);
        assert_eq!(recipe.commands, [["shader_runner", "piglit.shader_test", "-auto", "-fbo"]]);
        let copy = format!(
            "[require]\nGLSL >= 4.50\n\n[compute shader]\n#version 320 es\nvoid main() {{}}\n\n[test]\n{query}\n"
        );
        assert_eq!(recipe.files, [("piglit.shader_test".into(), copy)]);
    }

    #[test]
    fn piglit_is_made_to_wait_for_a_draw_that_crashes_or_hangs() {
        const DRAW: &str = "draw rect -1 -1 2 2\n";
        const PROBE: &str = "probe rgba 2 2 1 1 1 1\n";
        let copied_script = |kind, script: &str| {
            let text =
                format!("[require]\nGLSL >= 1.10\n[vertex shader passthrough]\n[test]\n{script}");
            let (test, failure) =
                (ShaderTest::parse(&text).unwrap(), Failure::new(kind, &Step::Run, ""));
            let mut recipe = Recipe::default();
            shader_runner(&mut recipe, &test, "bug".into(), &failure, false);
            recipe.files.pop().map(|(_, copy)| copy.split_once("[test]\n").unwrap().1.to_owned())
        };
        for kind in [Kind::Crash, Kind::Timeout] {
            for script in [DRAW, &format!("{DRAW}{PROBE}{DRAW}")] {
                let waiting = format!("{script}tolerance 2 2 2 2\nprobe rgba 0 0 0 0 0 0\n");
                assert_eq!(copied_script(kind, script), Some(waiting));
            }
            assert_eq!(copied_script(kind, &format!("{DRAW}{PROBE}")), None);
            assert_eq!(copied_script(kind, "link success"), None);
        }
        assert_eq!(copied_script(Kind::Rejected, DRAW), None);
    }
}
