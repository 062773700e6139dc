//! Makes an edited shader a test that any consumer of SPIR-V can run.
//!
//! The shader gets [`exits`] from its endless loops, is made [`defined`], and is made to [`record`]
//! its path while inputs steer it. The IR interpreter then picks the [`inputs`] and gives the
//! [`trace`] that each must leave.

mod defined;
mod exits;
mod inputs;
mod record;
mod trace;

use std::collections::BTreeMap;

use shakedown_ir::interp::{ByteBuffer, Executable, Resources, Trap};
use shakedown_ir::{Environment, Shader, Stage};
use shakedown_spirv::FormRequest;
use shakedown_verdict::{Failure, Kind, Step};

use crate::oracles::Observer;
use crate::{CfgTest, EditedShader, PlanChoice, PlanLine, ScriptError};
use trace::Events;

const INPUT_BINDING: u32 = 0;
const TRACE_BINDING: u32 = 1;
/// The words that each invocation has in each buffer. Each round of a loop takes one, so a run stays
/// far from the 65,535 rounds at which llvmpipe leaves its loops.
const ROW_WORDS: usize = 256;
/// For each invocation of a module that has been read back, so that only an endless loop runs out.
const AMPLE_FUEL: u64 = 256 * inputs::FUEL;

/// The words of storage buffers in descriptor set 0, by binding.
pub type Buffers = BTreeMap<u32, Vec<u32>>;

/// A compute module for Vulkan, and what one dispatch of it must do. Each invocation takes a path
/// of its own, and writes it down. Nothing in the run is undefined or imprecise.
///
/// ```
/// use shakedown_ir_fuzz::{CfgTest, RunningTest};
/// use shakedown_verdict::Step;
///
/// let test = CfgTest::parse(
///     "cfg_test 1
///      shader compute 450
///      fn @main() entry { loop { break } }
///      edit @main
///      remove_jump b1",
/// )?;
/// let running = RunningTest::new(&test, &mut ())?;
/// assert!(running.compare(&running.expected, &Step::Run).is_ok());
/// assert!(running.compare(&running.inputs, &Step::Run).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct RunningTest {
    /// SPIR-V 1.0, whose entry point is `main`.
    pub module: Vec<u32>,
    /// The work groups to dispatch.
    pub groups: [u32; 3],
    /// Every buffer to bind, as it starts.
    pub inputs: Buffers,
    /// Every buffer that the module writes, as it must end.
    pub expected: Buffers,
    /// The lines of the plan whose forms the module has.
    pub forms: Vec<PlanLine>,
    events: Events,
}

/// Why a `.cfg_test` gives no running test.
#[derive(Debug, thiserror::Error)]
pub enum Unfit {
    /// Its edits cannot be made.
    #[error("a script that fails on the target `self`: {0}")]
    Script(#[from] ScriptError),
    /// There is nothing to dispatch.
    #[error("IR that is not a compute shader with an entry point")]
    NotCompute,
    /// It has this instruction or variable, which the generator never makes.
    #[error("IR with `{0}`, which is not known to give the same result everywhere")]
    Inexact(String),
    /// The last input that was tried came to this.
    #[error("IR that no input takes to its end: {0}")]
    NoRun(Trap),
    /// The back end refuses it.
    #[error(transparent)]
    BackEnd(#[from] shakedown_spirv::Error),
}

impl RunningTest {
    /// The same test always gives the same module and buffers.
    pub fn new(test: &CfgTest, observer: &mut dyn Observer) -> Result<Self, Unfit> {
        let Fleshed { mut shader, events, runs, requests } =
            match Fleshed::new(test, true, observer) {
                // What is kept as it was may be all that stands between the inputs and the end.
                Err(Unfit::NoRun(_)) => Fleshed::new(test, false, observer),
                other => other,
            }?;
        shader.layout.local_size = Some([runs.len() as u32, 1, 1]);
        let directions: Vec<_> = runs.iter().flat_map(|run| &run.input).copied().collect();
        let traces: Vec<_> = runs.iter().flat_map(|run| &run.trace).copied().collect();

        observer.step(&Step::Spirv);
        let mut asked: Vec<_> = requests.iter().map(|request| request.1).collect();
        let module = shakedown_spirv::emit_in_forms(&shader, Environment::Vulkan, &mut asked)?;
        let met = requests.into_iter().zip(asked).filter(|(_, request)| request.is_met);
        Ok(Self {
            module,
            forms: met.map(|((line, _), _)| line.clone()).collect(),
            groups: [1; 3],
            inputs: [(INPUT_BINDING, directions), (TRACE_BINDING, vec![0; traces.len()])].into(),
            expected: [(TRACE_BINDING, traces)].into(),
            events,
        })
    }

    /// Judges the buffers that a dispatch left. A failure is put down to `step`, and shows the path
    /// expected and the path taken.
    pub fn compare(&self, actual: &Buffers, step: &Step) -> Result<(), Failure> {
        let words = actual.get(&TRACE_BINDING).into_iter().flatten().copied().map(Some);
        self.compare_trace(&words.collect::<Vec<_>>(), step)
    }

    /// Runs IR that was read from the module, or from what a tool made of it, and judges that.
    ///
    /// The outer error is something that the interpreter lacks, which accuses nobody.
    pub fn interpret(&self, shader: &Shader, step: &Step) -> Result<Result<(), Failure>, Trap> {
        let mut resources = Resources::default();
        self.inputs.iter().for_each(|(&binding, words)| bind(&mut resources, binding, words));
        let fuel = AMPLE_FUEL * (self.inputs[&INPUT_BINDING].len() / ROW_WORDS) as u64;
        let outcome = Executable::new(shader)?.dispatch(&mut resources, self.groups, fuel);
        let trace: Vec<_> = resources.storage_buffers[&TRACE_BINDING].words().collect();
        let compared = self.compare_trace(&trace, step);
        match outcome {
            Ok(_) => Ok(compared),
            Err(
                trap @ (Trap::OutOfFuel
                | Trap::BranchOnPoison
                | Trap::WriteAtPoison
                | Trap::DivergentBarrier),
            ) => Ok(Err(match compared {
                Ok(()) => wrong_trace(step, trap.to_string()),
                Err(it) => Failure { detail: format!("{trap}; {}", it.detail), ..it },
            })),
            Err(trap) => Err(trap),
        }
    }

    /// How many recorded blocks some input reaches, and how many there are that a path leads to.
    pub fn blocks_reached(&self) -> (usize, usize) {
        self.events.blocks_reached(&self.expected[&TRACE_BINDING])
    }

    fn compare_trace(&self, actual: &[Option<u32>], step: &Step) -> Result<(), Failure> {
        let Some(mismatch) = self.events.mismatch(&self.expected[&TRACE_BINDING], actual) else {
            return Ok(());
        };
        let forms: String = self.forms.iter().map(|line| format!("{line}\n")).collect();
        Err(wrong_trace(step, mismatch.summary).with_evidence(mismatch.paths + &forms))
    }
}

/// All of a running test that comes before the back end.
struct Fleshed<'a> {
    shader: Shader,
    events: Events,
    runs: Vec<inputs::Run>,
    requests: Vec<(&'a PlanLine, FormRequest)>,
}

impl<'a> Fleshed<'a> {
    fn new(test: &'a CfgTest, may_keep: bool, observer: &mut dyn Observer) -> Result<Self, Unfit> {
        observer.step(&Step::Edit);
        let mut shader = EditedShader::finished(test)?;
        if shader.stage != Stage::Compute || shader.entry_point.is_none() {
            return Err(Unfit::NotCompute);
        }
        let (mut requests, mut kept) = (Vec::new(), Vec::new());
        for line in &test.plan.lines {
            let Some((function, block)) = line.place_in(&shader) else { continue };
            match line.choice {
                PlanChoice::Form(form, variant) => {
                    requests.push((line, FormRequest { form, variant, block, is_met: false }));
                }
                PlanChoice::Keep => kept.extend(function[block].next().filter(|_| may_keep)),
            }
        }
        let numbers = record::block_numbers(&shader);
        exits::add(&mut shader, &kept);
        let outputs = defined::make_defined(&mut shader)?;
        let events = record::instrument(&mut shader, &numbers, &outputs, &kept);

        observer.step(&Step::Interpret);
        let runs = inputs::choose(&mut shader, &events, test.plan.inputs as usize);
        Ok(Self { shader, events, runs: runs.map_err(Unfit::NoRun)?, requests })
    }
}

/// A wrong value often becomes a wrong path as a test is reduced, so both have one cause.
fn wrong_trace(step: &Step, detail: String) -> Failure {
    Failure::new(Kind::WrongCode, step, detail).caused_by("the path or its values")
}

fn bind(resources: &mut Resources, binding: u32, words: &[u32]) {
    let words: Vec<_> = words.iter().copied().map(Some).collect();
    resources.storage_buffers.bind(binding, ByteBuffer::from_words(&words));
}
