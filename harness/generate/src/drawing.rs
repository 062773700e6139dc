//! What a graphics program draws, and which part of its tree belongs to which stage.

use std::ops::Range;

use crate::ast::{Block, BlockKind, FunctionId, Program, Storage, VariableId};
use crate::scalar::Value;
use crate::types::Basic;
use crate::version::Since;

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
    /// Only the last of them is in the window.
    pub instances: u8,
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
    /// That of its first column, if the shader states it.
    pub location: Option<u32>,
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
    /// The variables that a graphics stage mentions, in order.
    pub(crate) mentioned: Vec<VariableId>,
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
        own.unwrap_or(StageCode { stage, globals, functions, layouts: None, mentioned: Vec::new() })
    }

    /// The uniforms of earlier stages, and then the stage's own globals.
    pub(crate) fn globals_of(&self, code: &StageCode) -> Vec<VariableId> {
        let earlier = self.globals[..code.globals.start].iter();
        let shared = earlier.filter(|&&id| self[id].storage == Storage::Uniform);
        shared.chain(&self.globals[code.globals.clone()]).copied().collect()
    }

    /// What a graphics program needs of OpenGL beyond its version: the names of limits after
    /// `GL_MAX_`, and their least values.
    pub fn least_limits(&self) -> Vec<(String, u32)> {
        let (mut limits, mut all_blocks) = (Vec::new(), 0);
        for code in &self.stages {
            let stage = format!("{:?}", code.stage).to_uppercase();
            let blocks = self.blocks.iter().filter(|it| it.is_storage() && code.declares(it));
            let blocks: u32 = blocks.map(|block| u32::from(block.count)).sum();
            all_blocks += blocks;
            let images = self.images.iter().filter(|image| code.uses(image.0)).count();
            let is_promised = code.stage == Stage::Fragment || self.version.has(Since::LOOK_UPS);
            let textures = self.textures.iter().filter(|it| !is_promised && code.uses(it.variable));
            limits.extend([
                (format!("{stage}_SHADER_STORAGE_BLOCKS"), blocks),
                (format!("{stage}_IMAGE_UNIFORMS"), images as u32),
                (format!("{stage}_TEXTURE_IMAGE_UNITS"), textures.count() as u32),
            ]);
        }
        let images = limits.iter().filter(|it| it.0.ends_with("UNIFORMS")).map(|it| it.1).sum();
        let colors = self.drawing.as_ref().map_or(0, |drawing| drawing.colors.into());
        let promised = if self.version.is_es() { 4 } else { 8 };
        let combined = [
            ("COMBINED_SHADER_STORAGE_BLOCKS".to_owned(), all_blocks),
            ("COMBINED_IMAGE_UNIFORMS".to_owned(), images),
            ("COMBINED_SHADER_OUTPUT_RESOURCES".to_owned(), all_blocks + images + colors),
        ];
        limits.retain(|limit| limit.1 > 0);
        limits.extend(combined.into_iter().filter(|limit| limit.1 > promised));
        limits
    }

    /// Turns each `discard` and `demote` into an empty statement. Returns whether the program changed.
    pub fn remove_discards(&mut self) -> bool {
        std::mem::take(&mut self.discards)
    }
}

impl Block {
    pub(crate) fn is_storage(&self) -> bool {
        !matches!(self.kind, BlockKind::Uniform | BlockKind::PushConstants)
    }
}

impl StageCode {
    /// Whether it declares an image or a texture.
    pub(crate) fn uses(&self, variable: VariableId) -> bool {
        self.stage == Stage::Compute || self.mentioned.binary_search(&variable).is_ok()
    }

    /// A stage may have no room for a storage block, so only one that uses it declares it.
    pub(crate) fn declares(&self, block: &Block) -> bool {
        block.members.iter().any(|&member| !block.is_storage() || self.uses(member))
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = FunctionId> + Clone + use<> {
        self.functions.clone().map(|index| FunctionId(index as u32))
    }
}
