//! Generates a program and checks it.

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};
use shakedown_cases::ShaderTest;
use shakedown_generate::Profile;
use shakedown_repair::{Error, Generated, generate_test};

use crate::{Failure, Kind, Observer, Oracle, Verdict};

/// The bytes that drive the generator. `Debug` shows the test that they give, which is what
/// `cargo fuzz fmt` and proptest print.
#[derive(Clone)]
pub struct Choices {
    pub profile: Profile,
    pub bytes: Vec<u8>,
}

impl Choices {
    /// The choices of one seed in a campaign of `profiles`.
    pub fn for_seed(profiles: &[Profile], seed: u64) -> Self {
        Self {
            profile: Profile::for_seed(profiles, seed),
            bytes: shakedown_generate::seed_bytes(seed),
        }
    }

    /// Generates and repairs the program.
    pub fn generate(&self, observer: &mut dyn Observer) -> Result<ShaderTest, Error> {
        observer.step("generate");
        let mut input = Unstructured::new(&self.bytes);
        let mut on_draft = |draft: &ShaderTest| {
            observer.case(draft);
            observer.step("repair");
        };
        generate_test(&mut input, self.profile, &mut on_draft).map(|Generated { test, .. }| test)
    }
}

impl<'a> Arbitrary<'a> for Choices {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(Self { profile: Profile::Compute, bytes: input.bytes(input.len())?.to_vec() })
    }
}

impl fmt::Debug for Choices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.generate(&mut ()) {
            Ok(test) => write!(f, "{test}"),
            Err(Error::Rejected { test, .. } | Error::Inconclusive { test, .. }) => {
                write!(f, "{test}")
            }
        }
    }
}

impl Oracle {
    /// Generates a program, and checks it with the reference's results as its probes.
    pub fn check_generated(&self, choices: &Choices, observer: &mut dyn Observer) -> Verdict {
        match choices.generate(observer) {
            Ok(test) => self.check_defined(&test, observer),
            Err(Error::Rejected { message, diagnostics, .. }) => {
                Failure::new(Kind::Rejected, "check", diagnostics).caused_by(&message).into()
            }
            // Its results are unknown, but it must still compile to valid IR.
            Err(Error::Inconclusive { mut test, reason }) => {
                test.script.clear();
                match self.check_defined(&test, observer) {
                    Verdict::Pass => Verdict::Inconclusive(reason),
                    other => other,
                }
            }
        }
    }

    /// Checks a test that is known to be valid and defined, so that any excuse is a failure. It
    /// goes through its text, so that a stored case is exactly what ran.
    pub fn check_defined(&self, test: &ShaderTest, observer: &mut dyn Observer) -> Verdict {
        observer.case(test);
        let verdict = match ShaderTest::parse(&test.to_string()) {
            Ok(test) => self.check_shader_test(&test, observer),
            Err(error) => Failure::new(Kind::BadTest, "generate", error.to_string()).into(),
        };
        match verdict {
            Verdict::Skip(what) => {
                Failure::new(Kind::Rejected, "run", &what).caused_by(&what).into()
            }
            Verdict::Undefined(why) => Failure::new(Kind::BadTest, "repair", why).into(),
            other => other,
        }
    }
}
