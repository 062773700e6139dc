//! Measures how often the tests that are invented for a shader catch a driver with one [`Fault`].

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use shakedown_invent::{Conclusion, Effort, Plain, survey};
use shakedown_ir_machine::IrMachine;
use shakedown_syntax::{Options, Stage};
use shakedown_test_files::{Section, ShaderTest, Stop, run_scene};

use crate::fault::{Changed, Fault, Victim, shuffled};
use crate::{Api, Driver, link};

/// Far more than a test of an unchanged shader takes.
const FUEL: u64 = 50_000_000;

/// One shader, with the tests that `check` would give a target.
pub struct Subject {
    victim: Victim,
    stage: Stage,
    api: Api,
    tests: Vec<ShaderTest>,
    never_ran: Vec<Range<usize>>,
    statements: usize,
}

/// How the tests of a [`Subject`] end on a driver with a fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// A probe sees a wrong value.
    Caught,
    /// All pass.
    Survived,
    /// All pass, and our optimiser makes the same code with and without the fault.
    Dead,
    /// None sees a wrong value, but one gives no result: it reads an undefined value, say.
    Undecided(String),
}

impl Subject {
    /// Searches for the inputs of a lone shader, or says why it cannot be measured.
    pub fn new(plain: &Plain, effort: Effort) -> Result<Self, String> {
        let [Section { stage, source, .. }] = &plain.shaders[..] else {
            return Err("not one shader".into());
        };
        let options =
            Options { environment: plain.api, vulkan: plain.vulkan, ..Options::new(*stage) };
        let victim = Victim::new(source, options).ok_or("it cannot be edited")?;
        let shaders = vec![Section::new(*stage, victim.text().into())];
        let found = survey(&Plain { shaders, ..plain.clone() }, effort, shakedown_check::analyze);
        match found.conclusion {
            Conclusion::Conclusive => {}
            Conclusion::NoOutput => return Err("it has no output".into()),
            Conclusion::Invalid { message, .. } => return Err(message),
            Conclusion::Undefined(met) => return Err(met.cause.to_string()),
            Conclusion::Inconclusive(obstacle) => return Err(obstacle.cause),
        }
        // Otherwise every fault would seem to be caught.
        found.tests.iter().try_for_each(run).map_err(|it| format!("unchanged: {}", it.detail()))?;
        Ok(Self {
            victim,
            stage: *stage,
            api: if plain.is_vulkan() { Api::Vulkan } else { Api::Gl },
            tests: found.tests,
            never_ran: found.never_ran.into_iter().map(|place| place.bytes).collect(),
            statements: found.statements,
        })
    }

    /// Runs the tests on the conforming driver, which they must not accuse.
    pub fn spares_a_conforming_driver(&self, seed: u64) -> Result<(), Stop> {
        let driver = Driver::conforming(self.api);
        self.tests.iter().try_for_each(|test| driver.run(test, seed, &mut Default::default()))
    }

    /// Plants the fault that `seed` picks. There is none in code that has nothing to change.
    pub fn attempt(&self, seed: u64) -> Option<(Fault, Fate)> {
        let fault = self.victim.fault(&self.never_ran, &mut ChaCha8Rng::seed_from_u64(seed))?;
        let fate = self.fate_of(&fault);
        Some((fault, fate))
    }

    fn fate_of(&self, fault: &Fault) -> Fate {
        let faulty: Option<Vec<_>> = self.tests.iter().map(|it| self.planted(it, fault)).collect();
        let Some(faulty) = faulty else { return Fate::Undecided("a test lacks the line".into()) };
        let mut obstacle = None;
        for test in &faulty {
            match run(test) {
                Ok(()) => {}
                Err(Stop::Mismatch(_)) => return Fate::Caught,
                Err(stop) => obstacle = Some(stop.detail().to_owned()),
            }
        }
        match obstacle {
            Some(why) => Fate::Undecided(why),
            None if optimized(&self.tests[0]) == optimized(&faulty[0]) => Fate::Dead,
            None => Fate::Survived,
        }
    }

    fn planted(&self, test: &ShaderTest, fault: &Fault) -> Option<ShaderTest> {
        let mut test = test.clone();
        let own = test.shaders.iter_mut().find(|it| it.stage == self.stage)?;
        own.source = self.victim.plant(fault, &own.source)?;
        Some(test)
    }
}

fn run(test: &ShaderTest) -> Result<(), Stop> {
    let program = link(test, lower)?;
    let stages: Vec<_> = program.stages.iter().collect();
    run_scene(test.scene(), &test.script, &mut IrMachine::new(&stages, &program.reflection, FUEL))
}

fn lower(source: &str, options: &Options, _: bool) -> Result<shakedown_ir::Shader, Stop> {
    crate::precision::check(source, options).map(|unit| shakedown_lower::lower(&unit))
}

fn optimized(test: &ShaderTest) -> Vec<String> {
    let mut stages = link(test, lower).expect("it has run").stages;
    stages.iter_mut().for_each(shakedown_opt::optimize);
    stages.iter().map(ToString::to_string).collect()
}

/// The fates of many faults.
#[derive(Debug, Default)]
pub struct Sensitivity {
    /// With the name of the shader.
    pub attempts: Vec<(String, Fault, Fate)>,
    /// The shaders that were passed over, by cause.
    pub unused: BTreeMap<String, Vec<String>>,
    /// The shaders whose tests do not pass on the conforming driver, and why.
    pub alarms: Vec<(String, Stop)>,
    pub shaders: usize,
    statements: usize,
    statements_left_out: usize,
}

/// How much is measured.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub seed: u64,
    /// The most shaders that get faults.
    pub shaders: usize,
    /// How many faults each gets.
    pub faults: u64,
    /// Whether the tests also run on the conforming driver, which is slow.
    pub tries_conforming: bool,
}

impl Sensitivity {
    /// Takes shaders at random from those with these `names`, and skips any that cannot be measured.
    pub fn measure(
        names: Vec<String>,
        read: impl Fn(&str) -> Result<Plain, String>,
        plan: Plan,
    ) -> Self {
        let mut all = Self::default();
        let effort = Effort { seed: plan.seed, ..Effort::default() };
        let names = shuffled(names, &mut ChaCha8Rng::seed_from_u64(plan.seed));
        for name in names {
            if all.shaders == plan.shaders {
                break;
            }
            let subject = read(&name).and_then(|plain| Subject::new(&plain, effort));
            if let Err(why) = subject.and_then(|subject| all.add(&name, &subject, plan)) {
                all.unused.entry(why).or_default().push(name);
            }
        }
        all
    }

    fn add(&mut self, name: &str, subject: &Subject, plan: Plan) -> Result<(), String> {
        let first = (plan.seed << 32).wrapping_add(self.attempts.len() as u64);
        for nth in 0..plan.faults {
            let attempt = subject.attempt(first.wrapping_add(nth));
            let (fault, fate) = attempt.ok_or("nothing in it can be changed")?;
            self.attempts.push((name.into(), fault, fate));
        }
        if plan.tries_conforming
            && let Err(stop) = subject.spares_a_conforming_driver(first)
        {
            self.alarms.push((name.into(), stop));
        }
        self.shaders += 1;
        self.statements += subject.statements;
        self.statements_left_out += subject.never_ran.len();
        Ok(())
    }

    pub fn caught(&self) -> usize {
        self.count(|_, fate| *fate == Fate::Caught)
    }

    fn count(&self, wanted: impl Fn(&Fault, &Fate) -> bool) -> usize {
        self.attempts.iter().filter(|(_, fault, fate)| wanted(fault, fate)).count()
    }
}

impl fmt::Display for Sensitivity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, Fault { right, wrong, .. }, fate) in &self.attempts {
            match fate {
                Fate::Caught => continue,
                Fate::Survived => writeln!(f, "{name}: survived")?,
                Fate::Dead => writeln!(f, "{name}: survived, with the same optimised code")?,
                Fate::Undecided(why) => writeln!(f, "{name}: no result: {why}")?,
            }
            writeln!(f, "  - {right}\n  + {wrong}")?;
        }
        for (why, names) in &self.unused {
            writeln!(f, "not measured, such as {}: {} ({why})", names[0], names.len())?;
        }
        for (name, stop) in &self.alarms {
            writeln!(f, "{name}: on the conforming driver: {}", stop.detail())?;
        }
        for changed in [Changed::Operator, Changed::Variable, Changed::Literal] {
            let caught = self.count(|it, fate| it.changed == changed && *fate == Fate::Caught);
            writeln!(f, "{changed:?}: {caught} of {}", self.count(|it, _| it.changed == changed))?;
        }
        let (shaders, statements) = (self.shaders, self.statements);
        let ran = statements - self.statements_left_out;
        writeln!(f, "{shaders} shaders, {ran} of whose {statements} statements ran")?;
        write!(
            f,
            "{} of {} faults caught; {} survived, {} more with the same optimised code, {} gave no result",
            self.caught(),
            self.attempts.len(),
            self.count(|_, fate| *fate == Fate::Survived),
            self.count(|_, fate| *fate == Fate::Dead),
            self.count(|_, fate| matches!(fate, Fate::Undecided(_))),
        )
    }
}
