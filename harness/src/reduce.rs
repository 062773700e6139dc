//! The reducer, with a closure as its test.

use std::collections::HashSet;

use shakedown_cases::TestFile;
use shakedown_compiler::unstable;
use shakedown_generate::Feature;
use shakedown_reduce::Shrinker;
use shakedown_test_making::Contents;

use crate::{Stage, TestCase};

impl TestCase {
    /// A case of a few lines for which `still_fails` is true, as it is for this one.
    ///
    /// Each case that `still_fails` gets is as good a test as this one, and for the same API. If
    /// this one is valid, so is that: it ends, has no undefined behaviour, and its expected values
    /// are worked out anew. If this one is invalid, that is too, with the same first error in
    /// Shakedown's compiler. So ask only whether it fails in the same way, as with
    /// [`Outcome::fails_like`](crate::Outcome::fails_like), or the result may show another bug. No
    /// case gains a feature that the [`Config`](crate::Config) lacks.
    ///
    /// `still_fails` is asked about this case first. If it says no, this case is the result.
    ///
    /// It is called on this thread, usually some tens of times, and a panic in it is passed on. If a
    /// panic is the failure, use [`catch_unwind`](std::panic::catch_unwind) in it. The same answers
    /// give the same result.
    ///
    /// ```
    /// use shakedown::{Profile, TestCase};
    ///
    /// let is_rejected = |case: &TestCase| case.shaders().any(|glsl| glsl.contains("while"));
    /// let mut cases = (0..).filter_map(|seed| TestCase::from_seed(Profile::Basic, seed).ok());
    /// let small = cases.find(is_rejected).unwrap().reduce(is_rejected);
    /// assert!(is_rejected(&small) && small.to_string().lines().count() < 25);
    /// ```
    #[must_use]
    pub fn reduce(&self, mut still_fails: impl FnMut(&TestCase) -> bool) -> TestCase {
        let shrinker = still_fails(self).then(|| CaseShrinker::start(self)).flatten();
        let Some(mut shrinker) = shrinker else { return self.clone() };
        while let Some(candidate) = shrinker.candidate() {
            if still_fails(&candidate) {
                shrinker.accept(candidate);
            }
        }
        shrinker.best()
    }
}

/// A few lines of `source` for which `still_fails` is true, as it is for `source`.
///
/// Any text will do: what does not parse is cut by lines, tokens and bytes. If `source` compiles, for
/// OpenGL or else for Vulkan, so does each text that `still_fails` gets. Nothing runs it, though, so it
/// may gain undefined behaviour. That suits a crash or a rejection; for wrong code, see
/// [`TestCase::reduce`], which also says how `still_fails` is called.
///
/// ```
/// use shakedown::{Stage, reduce_shader};
///
/// let source = "uniform float a, b; void main() { gl_FragColor = vec4(a + b, cos(b), 0, 1); }";
/// let small = reduce_shader(source, Stage::Fragment, |glsl| glsl.contains("cos"));
/// assert!(small.contains("cos") && !small.contains("uniform"));
/// ```
#[must_use]
pub fn reduce_shader(
    source: &str,
    stage: Stage,
    mut still_fails: impl FnMut(&str) -> bool,
) -> String {
    let start = || Shrinker::of_shader(source, unstable::stage(stage)).ok();
    let Some(mut shrinker) = still_fails(source).then(start).flatten() else {
        return source.to_owned();
    };
    while let Some(candidate) = shrinker.candidate() {
        if still_fails(&candidate) {
            shrinker.accept();
        }
    }
    shrinker.best()
}

/// A [`Shrinker`] whose candidates are cases.
pub(crate) struct CaseShrinker {
    texts: Shrinker,
    last_failing: TestCase,
    /// Whether the original has a [`Dispatch`](crate::Dispatch), on which the test may then count.
    has_dispatch: bool,
    /// Those of the original.
    features: HashSet<Feature>,
}

impl CaseShrinker {
    /// `None` if the system has no thread to spare.
    pub(crate) fn start(failing: &TestCase) -> Option<Self> {
        let texts = Shrinker::of_test(failing.file(), failing.api()).ok()?;
        Some(Self {
            texts,
            last_failing: failing.clone(),
            has_dispatch: failing.dispatch().is_ok(),
            features: features_of(failing.file()),
        })
    }

    /// The next case to test. The last one counts as passing unless it has been accepted.
    pub(crate) fn candidate(&mut self) -> Option<TestCase> {
        loop {
            let text = self.texts.candidate()?;
            match self.case_of(&text) {
                // For Vulkan a case gets back a binding or a layout that a step has taken.
                Some(same) if same.to_string() == self.last_failing.to_string() => {
                    self.texts.accept();
                }
                Some(case) => return Some(case),
                None => {}
            }
        }
    }

    pub(crate) fn accept(&mut self, candidate: TestCase) {
        self.texts.accept();
        self.last_failing = candidate;
    }

    /// The smallest failing case, as of the last call of [`Self::candidate`].
    pub(crate) fn best(&self) -> TestCase {
        self.case_of(&self.texts.best()).unwrap_or_else(|| self.last_failing.clone())
    }

    fn case_of(&self, text: &str) -> Option<TestCase> {
        let model = &self.last_failing;
        let case = model.with_file(TestFile::parse(text, model.extension()).ok()??)?;
        // A compiler that lacks a feature would fail a case that gains it, for the wrong reason.
        let features = features_of(case.file());
        let keeps_to_config = features.difference(&self.features).all(|&it| case.config().has(it));
        (keeps_to_config && (!self.has_dispatch || case.dispatch().is_ok())).then_some(case)
    }
}

fn features_of(file: &TestFile) -> HashSet<Feature> {
    let pipeline = match file {
        TestFile::Shader(test) => test.pipeline.as_ref(),
        _ => None,
    };
    Contents::of(file.shaders(), pipeline, shakedown_check::analyze).unwrap_or_default().features
}
