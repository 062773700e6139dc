//! The options that say how to read a user's shaders, in every command that does.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use shakedown_campaign::plain::Reading;
use shakedown_compiler::unstable::environment;
use shakedown_compiler::{Options, Stage, TargetEnv, preprocess};
use shakedown_reduce::Dialect;

use crate::options::stage;

#[derive(Args)]
pub(crate) struct ShaderOptions {
    /// Look for the files of #include in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    pub(crate) include_folders: Vec<PathBuf>,
    /// Define a macro, as 1 if there is no value
    #[arg(short = 'D', value_name = "NAME[=V]")]
    defines: Vec<String>,
    /// Undefine a macro, even one that a later -D defines
    #[arg(short = 'U', value_name = "NAME")]
    undefines: Vec<String>,
    /// vert, tesc, tese, geom, frag, comp, task, mesh, rgen, rint, rahit, rchit, rmiss or rcall
    /// [default: from each file's name, or else from its #pragma shader_stage]
    #[arg(long, value_name = "S", value_parser = stage)]
    pub(crate) stage: Option<shakedown_syntax::Stage>,
    /// The API to compile for; vulkan is vulkan1.0 [default: opengl for `compile`; otherwise the
    /// target's, or the one that the shaders compile for]
    #[arg(long, value_name = "ENV", value_enum)]
    target_env: Option<Api>,
    /// For Vulkan, refuse what the specification forbids even if glslang accepts it
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Api {
    Opengl,
    Vulkan,
    #[value(name = "vulkan1.0")]
    Vulkan1_0,
    #[value(name = "vulkan1.1")]
    Vulkan1_1,
    #[value(name = "vulkan1.2")]
    Vulkan1_2,
    #[value(name = "vulkan1.3")]
    Vulkan1_3,
    #[value(name = "vulkan1.4")]
    Vulkan1_4,
}

impl ShaderOptions {
    /// That of `--target-env`, if it is given.
    pub(crate) fn target_env(&self) -> Option<TargetEnv> {
        self.target_env.map(|api| match api {
            Api::Opengl => TargetEnv::OpenGl,
            Api::Vulkan | Api::Vulkan1_0 => TargetEnv::Vulkan,
            Api::Vulkan1_1 => TargetEnv::Vulkan1_1,
            Api::Vulkan1_2 => TargetEnv::Vulkan1_2,
            Api::Vulkan1_3 => TargetEnv::Vulkan1_3,
            Api::Vulkan1_4 => TargetEnv::Vulkan1_4,
        })
    }

    /// The options as data, once the macros have been found well formed.
    pub(crate) fn reading(&self) -> Result<Reading> {
        let mut options = Options::default();
        for define in &self.defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            options = options.define(name, value);
        }
        check_macros("-D", &options)?;
        options.undefines.clone_from(&self.undefines);
        check_macros("-U", &options)?;
        let api = self.target_env().map(environment);
        Ok(Reading {
            include_folders: self.include_folders.iter().map(Into::into).collect(),
            dialect: Dialect {
                defines: options.defines,
                undefines: options.undefines,
                api: api
                    .map(|(environment, vulkan)| shakedown_reduce::Api::new(environment, vulkan)),
                strict: self.strict,
            },
            stage: self.stage.map(|stage| stage.file_extension().into()),
        })
    }
}

fn check_macros(option: &str, options: &Options) -> Result<()> {
    match preprocess(option, "", Stage::Vertex, options) {
        Ok(_) => Ok(()),
        Err(error) => bail!("bad `{option}`: {}", error.diagnostics()[0].message()),
    }
}
