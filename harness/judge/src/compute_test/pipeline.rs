//! A test in piglit's format as one with a pipeline, in which every uniform is bytes in a buffer.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use shakedown_link::Block;
use shakedown_test_files::{
    Command, Descriptor, DescriptorKind, Pipeline, Requirement, Scalar, ScriptLine, ShaderTest,
    Stop,
};

use super::ComputeTest;

const WORD: usize = size_of::<u32>();

/// How large a storage buffer is that a script makes smaller than its block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BufferSize {
    /// A block may have grown by becoming `std140`, and a driver checks no bounds.
    OfBlock,
    OfScript,
}

impl ComputeTest {
    /// What its modules may use.
    pub fn pipeline(&self) -> Cow<'_, Pipeline> {
        if let Some(pipeline) = &self.test.pipeline {
            return Cow::Borrowed(pipeline);
        }
        let reflection = &self.program.reflection;
        let descriptor =
            |kind, binding, elements| Descriptor { set: 0, binding, kind, elements, sampler: None };
        // Vulkan has a whole array at the binding of its first element.
        let storage = reflection.storage_blocks.iter().map(|Block { bindings, .. }| {
            descriptor(DescriptorKind::StorageBuffer, bindings[0], bindings.clone())
        });
        let numbers = self.uniform_numbers();
        let uniform = reflection.uniform_blocks.iter().map(|Block { bindings, .. }| {
            let elements = bindings.iter().map(|binding| numbers[binding]).collect();
            descriptor(DescriptorKind::UniformBuffer, bindings[0], elements)
        });
        let units = reflection.uniforms.iter().filter_map(|image| image.binding);
        let images = units.map(|unit| descriptor(DescriptorKind::StorageImage, unit, vec![unit]));
        let descriptors = storage.chain(uniform).chain(images).collect();
        Cow::Owned(Pipeline { descriptors, ..Pipeline::default() })
    }

    /// The test with its [pipeline](Self::pipeline), which needs no name from a shader.
    pub fn with_pipeline(&self) -> Result<Cow<'_, ShaderTest>, Stop> {
        if self.test.pipeline.is_some() {
            return Ok(Cow::Borrowed(&self.test));
        }
        let mut test = ShaderTest {
            shaders: self.test.shaders.clone(),
            requirements: self.test.requirements.clone(),
            script: self.script_of_buffers(BufferSize::OfBlock)?,
            pipeline: Some(self.pipeline().into_owned()),
            ..ShaderTest::default()
        };
        test.requirements.retain(|it| matches!(it, Requirement::Setup(_)));
        Ok(Cow::Owned(test))
    }

    /// By binding, a number for each uniform buffer that no storage buffer has.
    fn uniform_numbers(&self) -> BTreeMap<u32, u32> {
        let reflection = &self.program.reflection;
        let mut taken = self.made_buffers();
        taken.extend(reflection.storage_blocks.iter().flat_map(|block| &block.bindings));
        let free = (0..).filter(|number| !taken.contains(number));
        let bindings = reflection.uniform_blocks.iter().flat_map(|block| &block.bindings);
        bindings.copied().zip(free).collect()
    }

    fn made_buffers(&self) -> BTreeSet<u32> {
        let made = self.test.script.iter().filter_map(|step| match step.command {
            Command::CreateBuffer { binding, size: 1.. } => Some(binding),
            _ => None,
        });
        made.collect()
    }

    pub(super) fn script_of_buffers(&self, sizes: BufferSize) -> Result<Vec<ScriptLine>, Stop> {
        let (reflection, numbers) = (&self.program.reflection, self.uniform_numbers());
        let (mut uniforms, mut element) = (reflection.resources(), 0);
        let mut script: Vec<ScriptLine> = Vec::new();
        let mut written = BTreeMap::new();
        for (binding, &number) in &numbers {
            let size = uniforms.uniform_buffers[binding].size().next_multiple_of(WORD);
            script.push(Command::CreateBuffer { binding: number, size: size as u32 }.into());
            written.insert(number, vec![0; size / WORD]);
        }
        // A script need not make a buffer for a block that is never used.
        let made = self.made_buffers();
        for Block { bindings, size, .. } in &reflection.storage_blocks {
            let missing = bindings.iter().filter(|binding| !made.contains(binding));
            let size = (*size).max(WORD as u32);
            script.extend(missing.map(|&binding| Command::CreateBuffer { binding, size }.into()));
        }
        for ScriptLine { line, command } in &self.test.script {
            let mut add = |command| script.push(ScriptLine { line: *line, command });
            match *command {
                Command::Uniform { ty, ref name, ref values } => {
                    let set_uniform = shakedown_ir_machine::set_uniform;
                    set_uniform(reflection, &mut uniforms, name, element, ty, values).map_err(
                        |why| {
                            Stop::BadScript(
                                format!("line {line}: `{command}`: {}", why.detail()).into(),
                            )
                        },
                    )?;
                }
                Command::BlockArrayIndex(index) => element = index,
                Command::CreateBuffer { size: 0, .. }
                | Command::Link { .. }
                | Command::Directive(_)
                | Command::NoEffect(_) => {}
                Command::CreateBuffer { binding, size } if sizes == BufferSize::OfBlock => {
                    let blocks = reflection.storage_blocks.iter();
                    let bound = blocks.filter(|block| block.bindings.contains(&binding));
                    let size = bound.map(|block| block.size).fold(size, u32::max);
                    add(Command::CreateBuffer { binding, size });
                }
                Command::Compute(_) => {
                    for (binding, (&number, old)) in numbers.keys().zip(&mut written) {
                        let new = uniforms.uniform_buffers[binding].words();
                        for (offset, (old, new)) in (0..).step_by(WORD).zip(old.iter_mut().zip(new))
                        {
                            if std::mem::replace(old, new.unwrap_or_default()) != *old {
                                let value = Scalar::Uint(*old);
                                add(Command::WriteBuffer { binding: number, offset, value });
                            }
                        }
                    }
                    add(command.clone());
                }
                _ => add(command.clone()),
            }
        }
        Ok(script)
    }
}
