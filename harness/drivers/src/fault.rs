//! What a driver reports of itself, rather than of a shader's results.

use std::fmt;

/// An error of the API. Each has the driver's name for it. Whatever else was seen in the same step
/// says nothing of the shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The context or the device is gone for good, as after a reset of the GPU.
    Lost(String),
    OutOfMemory(String),
    /// It makes no pipeline of a valid module.
    NoPipeline(String),
    /// It will not run a program that has linked, though no limit is in the way.
    NoRun(String),
    Other(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lost(error) => write!(f, "the device is lost: {error}"),
            Self::OutOfMemory(error) => write!(f, "the driver is out of memory: {error}"),
            Self::NoPipeline(error) => write!(f, "the driver makes no pipeline: {error}"),
            Self::NoRun(error) => write!(f, "the driver will not run the program: {error}"),
            Self::Other(error) => write!(f, "the driver reports an error: {error}"),
        }
    }
}
