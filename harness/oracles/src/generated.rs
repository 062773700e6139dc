//! Generates a case and checks it.

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};
use shakedown_cases::TestFile;

use crate::{Failure, Kind, Observer, Oracle, Profile, Verdict};

/// The bytes that drive a generator. `Debug` shows the test that they give, which is what
/// `cargo fuzz fmt` and proptest print.
#[derive(Clone)]
pub struct Choices {
    pub profile: Profile,
    pub bytes: Vec<u8>,
}

/// A generated program that did not become a self-checking test.
#[derive(Debug)]
pub struct Unfinished {
    /// It is valid, but checks no result.
    pub draft: Box<TestFile>,
    /// A failure of the front end, or why the results stayed unknown.
    pub verdict: Verdict,
}

impl Choices {
    /// The choices of one seed in a campaign of `profiles`.
    pub fn for_seed(profiles: &[Profile], seed: u64) -> Self {
        let bytes = shakedown_generate::seed_bytes(seed);
        Self { profile: Profile::for_seed(profiles, seed), bytes }
    }

    /// The case that these choices give.
    pub fn generate(&self, observer: &mut dyn Observer) -> Result<TestFile, Unfinished> {
        observer.step("generate");
        self.profile.generate(&mut Unstructured::new(&self.bytes), observer)
    }
}

/// All the input, for the profile `compute`.
impl<'a> Arbitrary<'a> for Choices {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(Self { profile: Profile::Compute, bytes: input.bytes(input.len())?.to_vec() })
    }
}

impl fmt::Debug for Choices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.generate(&mut ()).unwrap_or_else(|unfinished| *unfinished.draft))
    }
}

/// A fuzz target's input for one profile, as in `ChoicesOf<{ Profile::Const as usize }>`.
#[derive(Clone)]
pub struct ChoicesOf<const PROFILE: usize>(pub Choices);

impl<'a, const PROFILE: usize> Arbitrary<'a> for ChoicesOf<PROFILE> {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        let profile = Profile::ALL.iter().find(|&&profile| profile as usize == PROFILE);
        let profile = *profile.expect("the parameter is a profile's number");
        Ok(Self(Choices { profile, ..input.arbitrary()? }))
    }
}

impl<const PROFILE: usize> fmt::Debug for ChoicesOf<PROFILE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Oracle {
    /// Generates a case and checks it.
    pub fn check_generated(&self, choices: &Choices, observer: &mut dyn Observer) -> Verdict {
        match choices.generate(observer) {
            Ok(test) => self.check_defined(&test, observer),
            // It must still compile to valid IR.
            Err(Unfinished { draft, verdict }) => match self.check_defined(&draft, observer) {
                Verdict::Pass => verdict,
                other => other,
            },
        }
    }

    /// Checks a test that is known to be supported and defined, so that any excuse is a failure.
    /// It goes through its text, so that a stored case is exactly what ran.
    pub fn check_defined(&self, test: &TestFile, observer: &mut dyn Observer) -> Verdict {
        let (text, extension) = (test.to_string(), test.extension());
        observer.case(&text, extension);
        let verdict = match TestFile::parse(&text, extension) {
            Ok(Some(test)) => self.check_file(&test, observer),
            Ok(None) => Failure::new(Kind::BadTest, "generate", "its text is no test").into(),
            Err(error) => Failure::new(Kind::BadTest, "generate", error.to_string()).into(),
        };
        match verdict {
            Verdict::Skip(what) => {
                Failure::new(Kind::Rejected, "run", &what).caused_by(&what).into()
            }
            Verdict::Undefined(why) => Failure::new(Kind::BadTest, "generate", why).into(),
            other => other,
        }
    }
}
