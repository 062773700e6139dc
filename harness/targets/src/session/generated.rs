//! Makes a case that suits an outside target.

use arbitrary::Unstructured;
use shakedown_cases::TestFile;
use shakedown_oracles::{Choices, Observer};
use shakedown_syntax::Environment;
use shakedown_verdict::Verdict;

use super::{Opened, Session, Source};
use crate::optimizer;
use crate::portable::Portable;

/// A list of passes is chosen by this many bytes from the end of a case's choices.
const BYTES_FOR_PASSES: usize = 32;

impl Session {
    /// Generates a case and runs it. It goes through its text, so that a stored case is exactly
    /// what ran.
    pub fn check_generated(&mut self, choices: &Choices, observer: &mut dyn Observer) -> Verdict {
        let made = match &self.opened {
            Opened::Gl(context) => choices.in_language(|it| context.has(it)).generate(observer),
            Opened::Spirv(..) => choices.generate_for(Environment::Vulkan, observer),
        };
        let mut test = match made {
            Ok(test) => test,
            Err(unfinished) => return unfinished.verdict,
        };
        if let (Opened::Spirv(..), TestFile::Shader(original)) = (&self.opened, &test)
            && let Ok(portable) = Portable::new(original, observer)
        {
            test = TestFile::Shader(portable.test);
        }
        let mut text = test.to_string();
        if let Opened::Spirv(Source::Optimizer(_), _) = self.opened {
            let tail = &choices.bytes[choices.bytes.len().saturating_sub(BYTES_FOR_PASSES)..];
            let passes = optimizer::random_comment(&mut Unstructured::new(tail));
            text = format!("{} {passes}\n{text}", test.comment_mark());
        }
        observer.case(&text, test.extension());
        self.check(&text, test.extension(), observer)
    }
}
