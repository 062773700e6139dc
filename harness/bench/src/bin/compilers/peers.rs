//! The comparisons with other tools. Times are means over the shaders that both sides accept.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use naga::valid::ValidationFlags;
use shakedown_compiler::{Options, Stage, compile};

use crate::corpus::{Corpus, Shader, Vulkan};
use crate::in_process::{NAGA, naga, naga_accepts, program, spirv};
use crate::measure::{Tool, interleave, own_time, process_time, succeeds};
use crate::port;
use crate::table::{Goal, Quantity, Row};

/// How much text is checked.
const CHECKED_BYTES: usize = 1 << 20;
/// How many more times the longer run of a warm measurement is given each file.
const REPEATS: usize = 8;
const WHOLE_PROCESSES: usize = 12;

pub struct Bench<'a> {
    pub shakedown: Tool,
    pub glslang: Tool,
    pub spirv_opt: Tool,
    /// For scratch files.
    pub folder: &'a Path,
    pub rounds: u32,
    /// How many shaders of a corpus are optimised, at most.
    pub optimized: usize,
}

impl Bench<'_> {
    /// Each tool runs once on the files and once on many copies of that list. The difference has
    /// neither its start-up nor the set-up of any builtin table.
    pub fn check(&self, corpus: &Corpus) -> Result<Vec<Row>> {
        let (mut candidates, mut bytes) = (Vec::new(), 0);
        for (number, shader) in corpus.shaders.iter().enumerate() {
            if bytes < CHECKED_BYTES
                && compile("", &shader.text, shader.stage, &Options::default()).is_ok()
            {
                candidates.push((shader.save(self.folder, number)?, shader));
                bytes += shader.text.len();
            }
        }
        let rejected = self.rejected_by_glslang(candidates.iter().map(|(path, _)| path))?;
        let (files, shaders): (Vec<_>, Vec<_>) =
            candidates.into_iter().filter(|(path, _)| !rejected.contains(path)).unzip();
        let list = |copies| files.iter().cycle().take(copies * files.len());
        let ours = |copies| process_time(self.shakedown.command(["compile"]).args(list(copies)));
        let theirs = |copies| process_time(&mut self.glslang.command(list(copies)));
        let [our_short, their_short, our_long, their_long] = interleave(
            self.rounds,
            [&mut || ours(1), &mut || theirs(1), &mut || ours(1 + REPEATS), &mut || {
                theirs(1 + REPEATS)
            }],
        )?;
        let times = [our_long.saturating_sub(our_short), their_long.saturating_sub(their_short)];
        let times = times.map(|time| time / REPEATS as u32);
        Ok(vec![timed("checking GLSL, warm", corpus, &shaders, times, &self.glslang.title, 8.0)?])
    }

    /// glslang prints the name of each file, and then its errors.
    fn rejected_by_glslang<'a>(
        &self,
        files: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<HashSet<PathBuf>> {
        let output = self.glslang.command(files).output()?;
        ensure!(output.status.code().is_some(), "{} crashed", self.glslang.title);
        let (mut rejected, mut file) = (HashSet::new(), PathBuf::new());
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            if Path::new(line).starts_with(self.folder) {
                file = line.into();
            } else if line.starts_with("ERROR") {
                rejected.insert(file.clone());
            }
        }
        Ok(rejected)
    }

    /// naga's writer needs the validator's analysis, but none of its optional checks.
    pub fn translate(&self, corpus: &Corpus) -> Result<Vec<Row>> {
        let shaders: Vec<_> = ported(corpus).filter(naga_accepts).filter(translates).collect();
        let all = |translate: fn(&Shader) -> Result<Vec<u32>>| {
            own_time(|| shaders.iter().try_for_each(|it| translate(it).map(black_box).map(drop)))
        };
        let times = interleave(
            self.rounds * 4,
            [&mut || all(unoptimized), &mut || all(|it| naga(it, ValidationFlags::empty()))],
        )?;
        let shaders: Vec<_> = shaders.iter().collect();
        Ok(vec![timed("GLSL to SPIR-V at `-O0`, in process", corpus, &shaders, times, NAGA, 3.0)?])
    }

    pub fn whole_process(&self, corpus: &Corpus) -> Result<Vec<Row>> {
        let output = self.folder.join("out.spv");
        let (mut shaders, mut totals) = (Vec::new(), [Duration::ZERO; 2]);
        for shader in ported(corpus).filter(translates) {
            let file = shader.save(self.folder, 0)?;
            let files = [file.as_os_str(), OsStr::new("-o"), output.as_os_str()];
            let mut ours = self.shakedown.command([
                "compile",
                "--target-env",
                shader.vulkan.1,
                "--emit=spirv",
            ]);
            let mut theirs = self.glslang.command(["-V", "--target-env", shader.vulkan.1]);
            ours.args(files);
            if !succeeds(theirs.args(files))? {
                continue;
            }
            let times = interleave(
                self.rounds,
                [&mut || process_time(&mut ours), &mut || process_time(&mut theirs)],
            )?;
            totals = [totals[0] + times[0], totals[1] + times[1]];
            shaders.push(shader);
            if shaders.len() == WHOLE_PROCESSES {
                break;
            }
        }
        let (work, shaders) = ("one shader to SPIR-V, whole process", Vec::from_iter(&shaders));
        Ok(vec![timed(work, corpus, &shaders, totals, &self.glslang.title, 25.0)?])
    }

    /// Only the passes count. spirv-opt starts from our `-O0` output, and a run of it with no
    /// passes is subtracted, which starts up, reads, validates and writes.
    pub fn optimize(&self, corpus: &Corpus) -> Result<Vec<Row>> {
        let (input, output) = (self.folder.join("in.spv"), self.folder.join("out.spv"));
        let (mut shaders, mut totals, mut counts) = (Vec::new(), [Duration::ZERO; 2], [0; 2]);
        for shader in ported(corpus).filter(translates) {
            let spirv_opt = |passes: &[&str]| {
                let mut command = self.spirv_opt.command(passes);
                command.arg(format!("--target-env={}", shader.vulkan.1));
                command.arg("--scalar-block-layout").arg(&input).arg("-o").arg(&output);
                command
            };
            let words = unoptimized(&shader)?;
            fs::write(
                &input,
                words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(),
            )?;
            ensure!(succeeds(&mut spirv_opt(&[]))?, "our SPIR-V is invalid for:\n{}", shader.text);
            if !succeeds(&mut spirv_opt(&["-O"]))? {
                continue;
            }
            let bytes = fs::read(&output)?;
            let theirs =
                Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)));
            let mut ours = Vec::new();
            let mut optimize = || {
                let mut program = program(&shader.text, shader.stage, shader.vulkan)?;
                let time = own_time(|| {
                    program.optimize();
                    Ok(())
                });
                ours = spirv(&program, shader.stage)?;
                time
            };
            let run = |passes| process_time(&mut spirv_opt(passes));
            let [time, with, without] =
                interleave(self.rounds, [&mut optimize, &mut || run(&["-O"]), &mut || run(&[])])?;
            totals = [totals[0] + time, totals[1] + with.saturating_sub(without)];
            counts = [counts[0] + instruction_count(&ours), counts[1] + instruction_count(&theirs)];
            shaders.push(shader);
            if shaders.len() == self.optimized {
                break;
            }
        }
        let peer = &self.spirv_opt.title;
        let time = timed("optimising", corpus, &Vec::from_iter(&shaders), totals, peer, 5.0)?;
        let size = Row {
            work: "instructions after optimising, in all".into(),
            shaders: time.shaders.clone(),
            ours: Quantity::Instructions(counts[0]),
            against: (peer.clone(), Quantity::Instructions(counts[1])),
            goal: Goal::AtMost(1.1),
        };
        Ok(vec![time, size])
    }
}

fn unoptimized(shader: &Shader) -> Result<Vec<u32>> {
    spirv(&program(&shader.text, shader.stage, shader.vulkan)?, shader.stage)
}

fn translates(shader: &Shader) -> bool {
    unoptimized(shader).is_ok()
}

fn ported(corpus: &Corpus) -> impl Iterator<Item = Shader> {
    let port = |it: &Shader| match it.vulkan {
        Vulkan::FIRST => it.with_text(port::to_vulkan(&it.text, it.stage == Stage::Vertex)),
        _ => it.with_text(it.text.clone()),
    };
    corpus.shaders.iter().map(port)
}

/// The row for our total time and the peer's.
fn timed(
    work: &str,
    corpus: &Corpus,
    shaders: &[&Shader],
    totals: [Duration; 2],
    peer: &str,
    goal: f64,
) -> Result<Row> {
    let (name, count) = (corpus.name, shaders.len());
    ensure!(count > 0, "{peer} and Shakedown have no {name} shader that both accept");
    let bytes: usize = shaders.iter().map(|shader| shader.text.len()).sum();
    let [ours, theirs] = totals.map(|total| Quantity::Time(total / count as u32));
    Ok(Row {
        work: work.into(),
        shaders: format!("{count} {name}, {:.1} kB", bytes as f64 / count as f64 / 1000.0),
        ours,
        against: (peer.into(), theirs),
        goal: Goal::Faster(goal),
    })
}

/// The instructions of a module, without the debug instructions that give its source and names.
fn instruction_count(module: &[u32]) -> usize {
    const HEADER_WORDS: usize = 5;
    const SOURCE_CONTINUED_TO_LINE: std::ops::RangeInclusive<u32> = 2..=8;
    let next = |&at: &usize| Some(at + (module.get(at)? >> 16).max(1) as usize);
    let starts = std::iter::successors(Some(HEADER_WORDS), next).map_while(|at| module.get(at));
    starts.filter(|&word| !SOURCE_CONTINUED_TO_LINE.contains(&(word & 0xffff))).count()
}
