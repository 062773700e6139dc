//! Where the output of `compile` goes. It is settled before anything is compiled.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use shakedown_output::{Output, Outputs};

use super::input::{Input, is_standard, stages};
use super::{Arguments, Built, Emit, dependencies};

pub(super) struct Destination<'a> {
    arguments: &'a Arguments,
    programs: &'a [&'a [Input]],
    /// One for everything, or one for each SPIR-V module.
    paths: Vec<PathBuf>,
    /// Those of `paths`, and then that of `--depfile`.
    outputs: Vec<Output>,
}

impl<'a> Destination<'a> {
    pub(super) fn new(arguments: &'a Arguments, programs: &'a [&'a [Input]]) -> Result<Self> {
        let output = arguments.output.as_deref().unwrap_or(Path::new("-"));
        let paths = match arguments.emit() {
            Emit::None if arguments.output.is_some() => {
                bail!("`-o` needs `--emit`, to say what to write")
            }
            Emit::Spirv => Self::for_modules(output, programs)?,
            _ => vec![output.to_owned()],
        };
        ensure!(
            arguments.depfile.is_none() || !is_standard(output),
            "`--depfile` needs `-o` to name a file, which is the target of its rule"
        );
        let unclaimed = Self { arguments, programs, paths, outputs: Vec::new() };
        Ok(Self { outputs: unclaimed.claim(&[])?, ..unclaimed })
    }

    /// Refuses an output that would replace an input, or one of `included`.
    fn claim(&self, included: &[&PathBuf]) -> Result<Vec<Output>> {
        let inputs = self.arguments.files.iter().filter(|path| !is_standard(path));
        let mut outputs = Outputs::sparing(inputs).and(included);
        let results = self.paths.iter().map(|path| ("compile -o", path));
        let depfile = self.arguments.depfile.iter().map(|path| ("compile --depfile", path));
        results.chain(depfile).map(|(option, path)| outputs.claim(option, path)).collect()
    }

    fn for_modules(output: &Path, programs: &[&[Input]]) -> Result<Vec<PathBuf>> {
        let inputs: Vec<_> = programs.iter().flat_map(|program| stages(program)).collect();
        if output.is_dir() && !is_standard(output) {
            return Self::in_folder(output, &inputs);
        }
        let count = inputs.len();
        ensure!(
            count == 1,
            "this gives {count} SPIR-V modules: `-o` must name a folder that exists"
        );
        ensure!(
            !(is_standard(output) && io::stdout().is_terminal()),
            "SPIR-V is binary: give `-o FILE`, or send the output to a file or a pipe"
        );
        Ok(vec![output.to_owned()])
    }

    fn in_folder(folder: &Path, inputs: &[&Input]) -> Result<Vec<PathBuf>> {
        let (mut paths, mut owners) = (Vec::new(), HashMap::new());
        for input @ Input { name, .. } in inputs {
            let path = folder.join(input.module_name());
            // A module that would replace itself gets the clearer error of any overwritten input.
            if path != input.path
                && let Some(other) = owners.insert(path.clone(), name)
            {
                bail!("{other} and {name} would both be written to {}", path.display());
            }
            paths.push(path);
        }
        Ok(paths)
    }

    /// `results` has an entry for each program, which is `None` if a shader was rejected.
    pub(super) fn write(&self, results: &[Option<Built>]) -> Result<()> {
        let built: Vec<&Built> = results.iter().flatten().collect();
        let pieces = built.iter().flat_map(|it| &it.pieces).map(Vec::as_slice);
        let mut contents: Vec<&[u8]> = pieces.collect();
        let joined;
        if self.paths.len() == 1 {
            joined = contents.concat();
            contents = vec![&joined];
        }
        if built.len() < results.len() {
            // Part of a result must not replace a whole one.
            return match &self.outputs[..] {
                [one] if one.is_standard_output() => one.write(contents[0]),
                _ => Ok(()),
            };
        }
        let included: Vec<_> = built.iter().flat_map(|it| &it.included).collect();
        if !included.is_empty() {
            self.claim(&included)?;
        }
        let rules = self.arguments.depfile.as_ref().map(|_| self.rules(&built)).transpose()?;
        contents.extend(rules.as_deref());
        Output::write_all(self.outputs.iter().zip(contents))
    }

    /// A rule for each output. A module depends on all the files of its program.
    fn rules(&self, built: &[&Built]) -> Result<Vec<u8>> {
        let sources = |index: usize| {
            let given = self.programs[index].iter().map(|input| &input.path);
            let given = given.filter(|path| !is_standard(path));
            given.chain(&built[index].included).map(PathBuf::as_path)
        };
        let programs = 0..built.len();
        if let [only] = &self.paths[..] {
            return dependencies::rule(only, programs.flat_map(sources));
        }
        let owners = programs.flat_map(|index| built[index].pieces.iter().map(move |_| index));
        let rule = |(path, index): (&PathBuf, _)| dependencies::rule(path, sources(index));
        Ok(self.paths.iter().zip(owners).map(rule).collect::<Result<Vec<_>>>()?.concat())
    }
}
