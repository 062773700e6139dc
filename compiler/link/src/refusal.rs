//! A link error, with enough of its circumstances to find the declarations that it is about.

use shakedown_ir::{Stage, Storage};

use crate::LinkError;

/// Why a program does not link, and where the linker was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// What is wrong.
    pub error: LinkError,
    stage: Option<Stage>,
    storage: Option<Storage>,
}

/// Something that an error names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subject<'a> {
    /// A function, a variable or a block, perhaps with members and indices after it.
    pub path: &'a str,
    /// The stage that declares it, unless that may be any.
    pub stage: Option<Stage>,
    /// Whether it is an input or an output, if it is known to be one.
    pub storage: Option<Storage>,
}

impl Refusal {
    /// What the error names, in the order of its message.
    pub fn subjects(&self) -> Vec<Subject<'_>> {
        let port =
            |path, stage, storage| Subject { path, stage: Some(stage), storage: Some(storage) };
        match self.error {
            LinkError::InterfaceMismatch { producer, ref output, consumer, ref input, .. } => {
                vec![port(output, producer, Storage::Output), port(input, consumer, Storage::Input)]
            }
            LinkError::UnmatchedInput { consumer, ref input, .. } => {
                vec![port(input, consumer, Storage::Input)]
            }
            LinkError::VaryingNotWritten(ref name) | LinkError::NotStreamZero(ref name) => {
                let side = |storage| Subject { path: name, stage: None, storage: Some(storage) };
                vec![side(Storage::Output), side(Storage::Input)]
            }
            _ => {
                let subject = |path| Subject { path, stage: self.stage, storage: self.storage };
                self.error.paths().into_iter().map(subject).collect()
            }
        }
    }
}

impl From<LinkError> for Refusal {
    fn from(error: LinkError) -> Self {
        Self { error, stage: None, storage: None }
    }
}

/// Says where an error arose.
pub(crate) trait Locate<T> {
    /// Among the objects of `stage`.
    fn within(self, stage: Stage) -> Result<T, Refusal>;

    /// Among the inputs or the outputs of `stage`.
    fn among(self, stage: Stage, storage: Storage) -> Result<T, Refusal>;
}

impl<T> Locate<T> for Result<T, LinkError> {
    fn within(self, stage: Stage) -> Result<T, Refusal> {
        self.map_err(|error| Refusal { error, stage: Some(stage), storage: None })
    }

    fn among(self, stage: Stage, storage: Storage) -> Result<T, Refusal> {
        self.within(stage).map_err(|refusal| Refusal { storage: Some(storage), ..refusal })
    }
}
