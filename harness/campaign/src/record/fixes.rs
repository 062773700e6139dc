//! What each probe of a test must become for the reference to pass it.

use std::collections::{BTreeMap, BTreeSet};

use shakedown_reference::{Binding, Mode, Options};
use shakedown_reference_machine::{ReferenceMachine, check, checker_options};
use shakedown_syntax::Environment;
use shakedown_test_files::{
    Area, Command, Comparison, DescriptorKind, Machine, Observed, Scalar, ScalarType, Scope,
    ScriptLine, ShaderTest, Sighting, Stop, survey,
};
use shakedown_test_making::probes::{BufferSlot, refresh};
use shakedown_typed_tree::Unit;

/// As much as `test` gives the reference.
const FUEL: u64 = 50_000_000;
/// The most probes that stand for one of pixels that differ, and that a test with none gets of buffers.
const MAX_AREAS: usize = 256;
const MAX_NUMBERS: usize = 4096;
/// For colours that are known less well than the test's own tolerance.
const WIDER_TOLERANCES: [f32; 5] = [0.005, 0.01, 0.02, 0.05, 0.1];

/// The true form of one probe.
pub(super) struct Fix {
    /// Its index in the script.
    pub(super) step: usize,
    /// For a number in a buffer, its value or both its bounds.
    pub(super) commands: Vec<Command>,
    /// False for a probe that holds as it is, as all others of the same number do.
    pub(super) is_needed: bool,
}

impl Fix {
    /// What takes the place of `old`. One bound stays one bound.
    pub(super) fn replacing(&self, old: &Command) -> Vec<Command> {
        let (&Command::ProbeBuffer { binding, offset, comparison, .. }, Some([low, high])) =
            (old, ends(&self.commands))
        else {
            return self.commands.clone();
        };
        let (comparison, value) = match comparison {
            Comparison::Greater | Comparison::GreaterOrEqual => (Comparison::GreaterOrEqual, low),
            Comparison::Less | Comparison::LessOrEqual => (Comparison::LessOrEqual, high),
            Comparison::Equal | Comparison::NotEqual => return self.commands.clone(),
        };
        vec![Command::ProbeBuffer { binding, offset, comparison, value }]
    }
}

/// The least and the greatest value that the probes of one number allow, unless it is a `bool`.
pub(super) fn ends(probes: &[Command]) -> Option<[Scalar; 2]> {
    let value = |probe: Option<&Command>| match *probe? {
        Command::ProbeBuffer { comparison, value, .. } if comparison != Comparison::NotEqual => {
            Some(value)
        }
        _ => None,
    };
    Some([value(probes.first())?, value(probes.last())?])
}

pub(super) fn applied(mut test: ShaderTest, fixes: &[Fix]) -> ShaderTest {
    let needed: BTreeMap<_, _> =
        fixes.iter().filter(|it| it.is_needed).map(|it| (it.step, it)).collect();
    let steps = test.script.into_iter().enumerate().flat_map(|(index, step)| {
        needed
            .get(&index)
            .map(|fix| fix.replacing(&step.command))
            .unwrap_or_else(|| vec![step.command])
    });
    test.script = steps.map(Into::into).collect();
    test
}

/// The reference, for versions of one test that differ only in their probes.
pub(super) struct Recorder {
    units: Vec<Unit>,
    options: Options,
    pub(super) warnings: BTreeSet<String>,
}

/// A number in a buffer, with how many other commands come before its probe.
type Number = (usize, u32, u32, ScalarType);

fn numbers<'a>(script: impl Iterator<Item = &'a Command>) -> impl Iterator<Item = Option<Number>> {
    script.scan(0, |others, command| match *command {
        Command::ProbeBuffer { binding, offset, value, .. } => {
            Some(Some((*others, binding, offset, value.kind())))
        }
        _ => {
            *others += 1;
            Some(None)
        }
    })
}

impl Recorder {
    pub(super) fn new(test: &ShaderTest, api: Environment) -> Self {
        let pipeline = test.pipeline.as_ref();
        let units = test.shaders.iter().map(|section| {
            let mut options = checker_options(section.stage, pipeline);
            options.default_version = test.glsl_version().unwrap_or(options.default_version);
            check(&section.source, options, pipeline, shakedown_check::analyze).0
        });
        let api = if pipeline.is_some() { Environment::Vulkan } else { api };
        let options = Options { fuel: FUEL, mode: Mode::Judge, api };
        Self { units: units.collect(), options, warnings: BTreeSet::new() }
    }

    /// The reference after `steps`, and what their probes of pixels see.
    fn after<'a>(
        &self,
        test: &'a ShaderTest,
        steps: &[ScriptLine],
    ) -> Result<(ReferenceMachine<'a>, Vec<Sighting>), Stop> {
        let objects = Vec::from_iter(test.shaders.iter().zip(&self.units));
        let mut machine = ReferenceMachine::new(&objects, self.options)?;
        let sightings = survey(test.scene(), steps, Scope::Probed, &mut machine)?;
        Ok((machine, sightings))
    }

    /// For a test with no probe: those of its storage buffers, and a stand-in for those of its pixels.
    pub(super) fn first_probes(&mut self, test: &ShaderTest) -> Result<Vec<Command>, Stop> {
        let machine = self.after(test, &test.script)?.0;
        let (program, mut slots) = (machine.program(), Vec::<BufferSlot>::new());
        let is_storage = |number: &u32| {
            let descriptors = test.pipeline.as_ref().map(|it| &it.descriptors);
            descriptors.is_none_or(|all| {
                all.iter().any(|it| {
                    it.kind == DescriptorKind::StorageBuffer && it.elements.contains(number)
                })
            })
        };
        let made = test.script.iter().filter_map(|step| match step.command {
            Command::CreateBuffer { binding, size } => Some((binding, size)),
            _ => None,
        });
        for (binding, size) in BTreeMap::from_iter(made).into_iter().filter(|it| is_storage(&it.0))
        {
            let block = program.blocks().iter().find(|it| it.binding == Binding::Storage(binding));
            let members = block.into_iter().flat_map(|block| program.members(block, size));
            let all = members.flat_map(|member| BufferSlot::all_of(binding, &member));
            slots.extend(all.filter(|it| it.offset.saturating_add(it.kind.size()) <= size));
        }
        let known = slots.iter().take(MAX_NUMBERS).filter_map(|slot| slot.probes(&machine).ok());
        let known = Vec::from_iter(known);
        if known.len() < slots.len() {
            let (some, all) = (known.len(), slots.len());
            self.warnings
                .insert(format!("only {some} of the {all} numbers in its buffers get a probe"));
        }
        let mut probes = known.concat();
        if test.script.iter().any(|step| matches!(step.command, Command::Draw(_))) {
            probes.push(Command::ProbePixels { area: Area::All, color: vec![0.0; 4] });
        }
        let nothing = || Stop::Inconclusive("it has no probe, and no result to give one".into());
        if probes.is_empty() { Err(nothing()) } else { Ok(probes) }
    }

    pub(super) fn fixes(&mut self, test: &ShaderTest) -> Result<Vec<Fix>, Stop> {
        let mut fixes = self.refreshed(test)?;
        let sightings = self.after(test, &test.script)?.1;
        for seen in sightings.chunk_by(|left, right| left.step == right.step) {
            let step = seen[0].step;
            if let ScriptLine { line, command: Command::ProbePixels { area, color } } =
                &test.script[step]
                && seen.iter().any(|it| it.judge(color).is_err())
            {
                let commands =
                    self.of_pixels(*line, (*area, color), seen, test.pipeline.is_some())?;
                fixes.push(Fix { step, commands, is_needed: true });
            }
        }
        for (step, line) in test.script.iter().enumerate() {
            let Command::ProbeCounter { index, comparison, value } = line.command else { continue };
            let seen = self.after(test, &test.script[..step])?.0.read_counter(0, index)?;
            if let (Err(Stop::Mismatch(_)), Observed::Exact(now)) =
                (seen.judge(comparison, Scalar::Uint(value)), &seen)
            {
                let (comparison, value) = (Comparison::Equal, now.to_bits() as u32);
                let commands = vec![Command::ProbeCounter { index, comparison, value }];
                fixes.push(Fix { step, commands, is_needed: true });
            }
        }
        Ok(fixes)
    }

    /// The fixes that the one writer of probes gives: all but those of colours and of counters.
    fn refreshed(&self, test: &ShaderTest) -> Result<Vec<Fix>, Stop> {
        let mut asked = test.clone();
        for ScriptLine { command, .. } in &mut asked.script {
            match command {
                Command::ProbeBuffer { comparison, .. } => *comparison = Comparison::Equal,
                Command::ProbePixels { .. } | Command::ProbeCounter { .. } => {
                    *command = Command::NoEffect(String::new());
                }
                _ => {}
            }
        }
        let fresh = refresh(&asked, &self.units, self.options, Scope::Probed)?.script;
        let (mut truths, mut others) = (Vec::<(Number, Vec<Command>)>::new(), Vec::new());
        for (number, command) in numbers(fresh.iter()).zip(&fresh) {
            match (number, truths.last_mut()) {
                (None, _) => others.push(command),
                (Some(number), Some((last, probes))) if *last == number => {
                    probes.push(command.clone())
                }
                (Some(number), _) => truths.push((number, vec![command.clone()])),
            }
        }
        let key = |(row, binding, offset, kind): Number| {
            (row, binding, offset, ScalarType::ALL.iter().position(|it| *it == kind))
        };
        let truths = BTreeMap::from_iter(truths.into_iter().map(|(number, it)| (key(number), it)));
        let (mut fixes, mut stale, mut others) = (Vec::new(), BTreeSet::new(), others.into_iter());
        let olds = || test.script.iter().map(|it| &it.command);
        for (step, (number, old)) in numbers(olds()).zip(olds()).enumerate() {
            let number = number.map(key);
            let commands = match number {
                Some(number) => truths.get(&number).cloned(),
                None => others
                    .next()
                    .filter(|it| **it != asked.script[step].command)
                    .map(|it| vec![it.clone()]),
            };
            let Some(commands) = commands else { continue };
            if !holds(old, &commands) {
                stale.insert(number);
            }
            fixes.push((number, Fix { step, commands, is_needed: false }));
        }
        let marked = fixes
            .into_iter()
            .map(|(number, fix)| Fix { is_needed: stale.contains(&number), ..fix });
        Ok(marked.collect())
    }

    /// One probe if one colour will do, and else one for each area, at the least tolerance that will.
    fn of_pixels(
        &mut self,
        line: u32,
        (area, old): (Area, &[f32]),
        seen: &[Sighting],
        is_amber: bool,
    ) -> Result<Vec<Command>, Stop> {
        let (channels, own) = (old.len(), seen[0].tolerance);
        let unknown = |it: &Sighting| {
            it.color[..channels].iter().find_map(|channel| match channel {
                Observed::Undefined(why) => {
                    Some(Stop::Undefined(format!("{why} (seen by line {line})")))
                }
                Observed::Unknown(why) => {
                    Some(Stop::Inconclusive(format!("{why} (seen by line {line})")))
                }
                _ => None,
            })
        };
        if let Some(stop) =
            seen.iter().filter_map(unknown).find(|it| matches!(it, Stop::Undefined(_)))
        {
            return Err(stop);
        }
        let known = Vec::from_iter(seen.iter().filter(|it| unknown(it).is_none()));
        let count = known.len().min(MAX_AREAS);
        let chosen = Vec::from_iter((0..count).map(|index| known[index * known.len() / count]));
        // Steps of 1/255 are too coarse for the tolerance of a probe of floats.
        let is_in_steps = seen[0].is_in_steps && own.iter().all(|it| it * 255.0 >= 0.5);
        let mut last = unknown(&seen[0]);
        let wider = WIDER_TOLERANCES.map(|least| own.map(|it| it.max(least)));
        for tolerance in [own].into_iter().chain(wider).filter(|_| count > 0) {
            let at = |it: &Sighting| Sighting { tolerance, is_in_steps, ..it.clone() };
            let colors =
                chosen.iter().map(|it| at(it).expected(channels)).collect::<Result<Vec<_>, _>>();
            let Ok(colors) = colors.map_err(|stop| last = Some(stop)) else { continue };
            let mut probes = Vec::new();
            if seen.iter().all(|it| at(it).judge(&colors[0]).is_ok()) {
                probes.push(Command::ProbePixels { area, color: colors[0].clone() });
            } else {
                let mut is_whole = count == seen.len();
                for (Sighting { area: rect, .. }, color) in chosen.iter().copied().zip(colors) {
                    let is_pixel = (rect.width, rect.height) == (1, 1);
                    // piglit has no rectangle of three channels.
                    let is_rect = !is_pixel && (is_amber || channels == 4);
                    is_whole &= is_pixel || is_rect;
                    let area =
                        if is_rect { Area::Rect(*rect) } else { Area::Pixel([rect.x, rect.y]) };
                    probes.push(Command::ProbePixels { area, color });
                }
                let sample =
                    format!("line {line}: its pixels differ, and only a sample of them is probed");
                self.warnings.extend((!is_whole).then_some(sample));
            }
            if tolerance != own {
                let most = tolerance.into_iter().fold(0.0, f32::max);
                self.warnings.insert(format!("line {line}: it needs a tolerance of {most}"));
                probes =
                    [vec![Command::Tolerance(tolerance)], probes, vec![Command::Tolerance(own)]]
                        .concat();
            }
            return Ok(probes);
        }
        Err(match last {
            Some(Stop::Mismatch(why)) => {
                Stop::Inconclusive(format!("line {line}: no probe can say its colour: {why}"))
            }
            Some(Stop::Inconclusive(why)) if count > 0 => {
                Stop::Inconclusive(format!("line {line}: {why}"))
            }
            other => other.expect("a pixel is either known or not"),
        })
    }
}

/// Whether all that the probes `truth` allow passes the probe `old`.
fn holds(old: &Command, truth: &[Command]) -> bool {
    match (old, ends(truth)) {
        (&Command::ProbeBuffer { comparison, value, .. }, Some([low, high])) => {
            let is_exact = low == high;
            let seen = if is_exact {
                Observed::Exact(low)
            } else {
                Observed::Range(low.to_f64(), high.to_f64())
            };
            seen.judge(comparison, value).is_ok()
        }
        _ => truth.contains(old),
    }
}
