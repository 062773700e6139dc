//! A reduction within the caller's process, which starts no other and touches no file.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use shakedown_cases::TestFile;
use shakedown_syntax::Environment;
use shakedown_test_files::{ShaderTest, Stage};

use crate::analyzer::{Analyzer, Demands, Host};
use crate::directives::{stated_version, version_line};
use crate::files::Files;
use crate::input::Input;
use crate::order::take_steps;
use crate::output::{Memory, Output};
use crate::partner::Partner;
use crate::search::{Clock, Progress, Search, TestQueue};
use crate::slow_test::{Finished, Request, Symptom, TestRun};
use crate::start::{Start, begin};

/// The search only cuts text and compares, whatever the case.
const STACK_SIZE: usize = 1 << 20;

/// Offers ever smaller versions of a failing text, and is told which of them fail too.
///
/// The search and the analyzer each have a thread, which works only during [`Self::candidate`] and
/// ends when this is dropped. The candidates depend only on the original and on the answers.
pub struct Shrinker {
    search: Partner<Finished, Request>,
    original: Files,
    /// The key of the candidate that is on offer.
    offered: Option<u64>,
    best: Memory,
}

impl Shrinker {
    /// Each candidate is as true a test for `api` as `test`: valid and defined, with the reference's
    /// values in probes that show its run, or else invalid with the same first error.
    /// There are none if Shakedown's front end or the reference cannot vouch for `test` itself.
    pub fn of_test(test: &TestFile, api: Environment) -> io::Result<Self> {
        let (invalid, version_line) = match test {
            TestFile::Compile(test) => (!test.expect_pass, None),
            TestFile::Shader(test) => (test.expects_link_error(), default_version_line(test)),
            TestFile::Cfg(_) | TestFile::Source(_) => (false, None),
        };
        let is_glsl_test = matches!(test, TestFile::Compile(_) | TestFile::Shader(_));
        let demands = Demands {
            guard: is_glsl_test && !invalid,
            valid: is_glsl_test && !invalid,
            invalid,
            on_target: true,
            on_vulkan: api == Environment::Vulkan,
            stays_judged: true,
            version_line,
            ..Demands::default()
        };
        let name = format!("case.{}", test.extension());
        Self::start(Input::of_text(name.into(), test.to_string()), demands)
    }

    /// Any text will do. If it compiles, so does each candidate.
    pub fn of_shader(source: &str, stage: Stage) -> io::Result<Self> {
        let name = format!("shader.{}", stage.file_extension());
        let demands = Demands { should_parse: true, ..Demands::default() };
        Self::start(Input::of_text(name.into(), source.into()), demands)
    }

    fn start(input: Input, demands: Demands) -> io::Result<Self> {
        let (original, best) = (input.files.clone(), Memory::default());
        let output = Output::in_memory(best.clone());
        output.write(&original).map_err(io::Error::other)?;
        let search = Partner::spawn(STACK_SIZE, move |requests, results| {
            // Whatever has ended it, the best case so far is the result.
            _ = search(&input, demands, &output, (requests, results));
        })?;
        Ok(Self { search, original, offered: None, best })
    }

    /// The next text to test, or `None` at the end. The last one counts as passing unless it has
    /// been [accepted](Self::accept).
    pub fn candidate(&mut self) -> Option<String> {
        loop {
            self.answer(false);
            let Request { key, mut files, .. } = self.search.receive()?;
            self.offered = Some(key);
            if files == self.original {
                self.accept();
            } else if let Ok(text) = String::from_utf8(files.0.swap_remove(0)) {
                return Some(text);
            }
        }
    }

    /// Takes note that the last candidate fails as the original does.
    pub fn accept(&mut self) {
        self.answer(true);
    }

    /// The failing text with the fewest tokens, as of the last call of [`Self::candidate`].
    pub fn best(&self) -> String {
        String::from_utf8_lossy(&self.best.contents()).into_owned()
    }

    fn answer(&mut self, fails: bool) {
        let Some(key) = self.offered.take() else { return };
        let run = TestRun { symptom: fails.then(Symptom::default), ..TestRun::default() };
        self.search.send(Finished { key, run: Ok(run), took: Duration::ZERO });
    }
}

fn search(
    input: &Input,
    demands: Demands,
    output: &Output,
    channels: (Sender<Request>, Receiver<Finished>),
) -> Result<()> {
    let (never, mut report) = (AtomicBool::new(false), |_: &Progress| {});
    let clock = Clock { started: Instant::now(), time: None, interrupted: &never };
    let queue = TestQueue::new(channels, 1, Duration::MAX, 1);
    let mut search = Search::new(queue, clock, input, output, &mut report);
    search.wanted = Some(Symptom::default());
    let mut analyzer = Analyzer::prepare(Host::Thread, clock, input, demands)?;
    match begin(&mut search, &mut analyzer)? {
        Start::Nowhere(_) => Ok(()),
        start => take_steps(&mut search, &mut analyzer, start == Start::Tidy),
    }
}

/// How the shaders of `test` spell the version that one without a `#version` would have.
fn default_version_line(test: &ShaderTest) -> Option<String> {
    let default = test.glsl_version()?;
    let is_default = |source: &&str| {
        stated_version(source)
            .is_some_and(|it| (it.number, it.is_es()) == (default.number, default.is_es()))
    };
    let source = test.shaders.iter().map(|shader| shader.source.as_str()).find(is_default)?;
    Some(format!("#version {}", version_line(source)?.rest))
}
