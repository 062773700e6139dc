//! A compute case as data, for whoever runs it elsewhere.

use std::error::Error;
use std::fmt;
use std::ops::RangeInclusive;

use shakedown_cases::TestFile;
use shakedown_judge::compute_test::ComputeTest;
use shakedown_judge::dispatch::{self, Job};
use shakedown_test_files::{Command, Comparison, Scalar, ScriptLine};

use crate::TestCase;

/// How to run a compute case: bind the buffers, and dispatch once.
///
/// The shader need not use, or even declare, every buffer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dispatch {
    /// How many work groups to dispatch.
    pub groups: [u32; 3],
    /// The size of a work group, for an API such as Metal that asks for it.
    pub local_size: [u32; 3],
    /// The storage buffers, with their first contents.
    pub storage: Vec<Buffer>,
    /// The uniform buffers.
    pub uniform: Vec<Buffer>,
    /// What the storage buffers must hold afterwards. [`TestCase::judge_buffers`] checks it for you.
    pub expected: Vec<Expected>,
}

/// A buffer, and where to bind it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Buffer {
    /// Vulkan's descriptor set.
    pub set: u32,
    /// The binding that its block declares.
    pub binding: u32,
    /// Its index in an array of blocks, or else 0. OpenGL binds it at `binding + element`.
    pub element: u32,
    /// Its contents, which are never empty. Numbers are little-endian.
    pub bytes: Vec<u8>,
}

/// One number that a run must leave.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Expected {
    /// The index of its buffer in [`Dispatch::storage`].
    pub buffer: usize,
    /// In bytes.
    pub offset: usize,
    /// What it may be.
    pub value: Value,
}

/// The type of a number, and the values that the API allows for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Exactly this `int`.
    Int(i32),
    /// Exactly this `uint`.
    Uint(u32),
    /// A `bool` that is true: any four bytes but zeros. False is `Int(0)`.
    True,
    /// A `float` within these bounds.
    Float(RangeInclusive<f32>),
    /// A `double` within these bounds.
    Double(RangeInclusive<f64>),
    /// A `float16_t` within these bounds.
    Half(RangeInclusive<f32>),
    /// An integer of 8, 16 or 64 bits, with exactly these bytes.
    Bytes(Vec<u8>),
}

/// Why a case is not just buffers and a dispatch.
#[derive(Clone, Debug)]
pub struct DispatchError(String);

impl fmt::Display for DispatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the case is not just buffers and a dispatch: {}", self.0)
    }
}

impl Error for DispatchError {}

impl TestCase {
    /// Its buffers, its dispatch and its expected values, for running it on your own device.
    ///
    /// It is an error if the case is not one compute shader, or has images, or has uniforms outside
    /// blocks. No case for Vulkan has the last. A case of the profile `VkCompute` must also do without
    /// push constants, given specialisation constants, subgroups and buffer references.
    ///
    /// ```
    /// use shakedown::{Config, Profile, TargetEnv, TestCase};
    ///
    /// let case = TestCase::from_seed(Config::new(Profile::Basic).target_env(TargetEnv::Vulkan), 7)?;
    /// let dispatch = case.dispatch()?;
    /// // A device that ran the shader here would change `dispatch.storage`.
    /// assert!(case.judge_buffers(&dispatch.storage).failure().is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn dispatch(&self) -> Result<Dispatch, DispatchError> {
        self.with_compute_test(|test| {
            let job = dispatch::first_job(test).map_err(|it| DispatchError(it.detail().into()))?;
            let Job { local_size, groups, storage, uniform } = job;
            let [storage, uniform] =
                [storage, uniform].map(|all| Vec::from_iter(all.into_iter().map(Buffer::of)));
            let expected = expected(test)?;
            Ok(Dispatch { groups, local_size, storage, uniform, expected })
        })?
    }

    pub(crate) fn with_compute_test<T>(
        &self,
        run: impl FnOnce(&ComputeTest) -> T,
    ) -> Result<T, DispatchError> {
        let run = |test: &ComputeTest| match dispatches_once(&test.test.script) {
            true => Ok(run(test)),
            false => {
                Err(DispatchError("its script is not one dispatch with probes after it".into()))
            }
        };
        match (self.vulkan().and_then(|input| input.case.as_ref()), self.file()) {
            (Some(test), _) => run(test),
            (None, TestFile::Shader(test)) if self.is_valid() => {
                run(&ComputeTest::for_opengl(test).map_err(|why| DispatchError(why.to_string()))?)
            }
            _ => Err(DispatchError("it is not valid".into())),
        }
    }
}

impl Buffer {
    fn of(dispatch::Buffer { set, binding, element, bytes }: dispatch::Buffer) -> Self {
        Self { set, binding, element, bytes }
    }
}

fn dispatches_once(script: &[ScriptLine]) -> bool {
    let parts = Vec::from_iter(script.split(|it| matches!(it.command, Command::Compute(_))));
    let is_probe = |line: &ScriptLine| line.command.is_probe();
    matches!(parts[..], [before, after] if !before.iter().any(is_probe) && after.iter().all(is_probe))
}

/// A script has a probe for each bound of a float.
fn expected(case: &ComputeTest) -> Result<Vec<Expected>, DispatchError> {
    let numbers = Vec::from_iter(dispatch::storage_numbers(&case.pipeline()));
    let mut all: Vec<Expected> = Vec::new();
    for ScriptLine { command, .. } in &case.test.script {
        let &Command::ProbeBuffer { binding, offset, comparison, value } = command else {
            continue;
        };
        // A buffer that no block has stays as it is.
        let Some(buffer) = numbers.iter().position(|&number| number == binding) else {
            continue;
        };
        let value =
            allowed(comparison, value).ok_or_else(|| DispatchError(format!("`{command}`")))?;
        let offset = offset as usize;
        let earlier = all.last_mut().filter(|it| (it.buffer, it.offset) == (buffer, offset));
        match (earlier.map(|it| &mut it.value), value) {
            (Some(Value::Float(range)), Value::Float(more))
            | (Some(Value::Half(range)), Value::Half(more)) => narrow(range, more),
            (Some(Value::Double(range)), Value::Double(more)) => narrow(range, more),
            (_, value) => all.push(Expected { buffer, offset, value }),
        }
    }
    Ok(all)
}

fn allowed(comparison: Comparison, value: Scalar) -> Option<Value> {
    fn range<T: Copy + From<f32>>(comparison: Comparison, bound: T) -> Option<RangeInclusive<T>> {
        match comparison {
            Comparison::Equal => Some(bound..=bound),
            Comparison::GreaterOrEqual => Some(bound..=f32::INFINITY.into()),
            Comparison::LessOrEqual => Some(f32::NEG_INFINITY.into()..=bound),
            Comparison::NotEqual | Comparison::Less | Comparison::Greater => None,
        }
    }
    match (value, comparison) {
        (Scalar::Int(0), Comparison::NotEqual) => Some(Value::True),
        (Scalar::Int(exact), _) => (comparison == Comparison::Equal).then_some(Value::Int(exact)),
        (Scalar::Uint(exact), _) => (comparison == Comparison::Equal).then_some(Value::Uint(exact)),
        (Scalar::Float(bound), _) => range(comparison, bound).map(Value::Float),
        (Scalar::Double(bound), _) => range(comparison, bound).map(Value::Double),
        (Scalar::Float16(bound), _) => range(comparison, bound.to_f32()).map(Value::Half),
        (_, Comparison::Equal) => {
            Some(Value::Bytes(value.to_bits().to_le_bytes()[..value.kind().size() as usize].into()))
        }
        _ => None,
    }
}

fn narrow<T: Copy + PartialOrd>(range: &mut RangeInclusive<T>, other: RangeInclusive<T>) {
    let start = if other.start() > range.start() { other.start() } else { range.start() };
    let end = if other.end() < range.end() { other.end() } else { range.end() };
    *range = *start..=*end;
}
