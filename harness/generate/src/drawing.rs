//! What a graphics program draws, and which part of its tree belongs to which stage.

use std::ops::Range;

use crate::ast::{FunctionId, Program, Storage, VariableId};
use crate::scalar::Value;
use crate::types::Basic;

/// A stage of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Vertex,
    Geometry,
    Fragment,
    Compute,
}

/// One draw call, and the pixels that it covers.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawing {
    /// From 1 for points to 6 for triangles with adjacency.
    pub vertices_per_primitive: u8,
    /// The vertex inputs, with arrays taken apart. The first is the position.
    pub attributes: Vec<Attribute>,
    /// Every pixel that gets a fragment. Each is well inside its primitive.
    pub pixels: Vec<[u32; 2]>,
    /// How many colours the fragment stage writes.
    pub colors: u8,
    /// Whether it writes `gl_FragDepth`.
    pub writes_depth: bool,
}

impl Drawing {
    /// The width and height of the window. With a power of two, all positions are exact.
    pub const WINDOW_SIZE: u32 = 16;
}

/// One vertex input of a basic type, named as the API names it.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: String,
    pub ty: Basic,
    /// For each vertex, column by column.
    pub values: Vec<Vec<Value>>,
}

/// The part of a program that one stage has.
#[derive(Clone, Debug)]
pub(crate) struct StageCode {
    pub(crate) stage: Stage,
    /// Indices into the program's globals and functions.
    pub(crate) globals: Range<usize>,
    pub(crate) functions: Range<usize>,
    /// The layouts of the input and the output of a geometry stage.
    pub(crate) layouts: Option<[&'static str; 2]>,
}

impl Program {
    /// Its stages, in the order in which they run.
    pub fn stages(&self) -> Vec<Stage> {
        match self.drawing {
            Some(_) => self.stages.iter().map(|code| code.stage).collect(),
            None => vec![Stage::Compute],
        }
    }

    pub(crate) fn code_of(&self, stage: Stage) -> StageCode {
        let own = self.stages.iter().find(|code| code.stage == stage).cloned();
        let (globals, functions) = (0..self.globals.len(), 0..self.functions.len());
        own.unwrap_or(StageCode { stage, globals, functions, layouts: None })
    }

    /// The uniforms of earlier stages, and then the stage's own globals.
    pub(crate) fn globals_of(&self, code: &StageCode) -> Vec<VariableId> {
        let earlier = self.globals[..code.globals.start].iter();
        let shared = earlier.filter(|&&id| self[id].storage == Storage::Uniform);
        shared.chain(&self.globals[code.globals.clone()]).copied().collect()
    }

    /// Turns each `discard` into an empty statement. Returns whether the program changed.
    pub fn remove_discards(&mut self) -> bool {
        std::mem::take(&mut self.discards)
    }
}

impl StageCode {
    pub(crate) fn functions(&self) -> impl Iterator<Item = FunctionId> + Clone + use<> {
        self.functions.clone().map(|index| FunctionId(index as u32))
    }
}
