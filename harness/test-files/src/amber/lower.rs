//! Makes a test of a script: of the one pipeline that it runs, and of the buffers that it uses.

mod bounds;
mod expect;
mod images;
mod texels;
mod vertices;

use std::collections::BTreeMap;

use super::names::{BUFFER, IMAGE};
use super::number::load;
use super::read::{Action, Buffer, Code, DeclaredPipeline, Script};
use super::{Lack, PASSTHROUGH};
use crate::runner::{DEFAULT_TOLERANCE, MAX_BINDINGS};
use crate::{
    Command, DescriptorKind, Module, Pipeline, ScriptLine, Section, ShaderTest, Specialization,
};

/// The most writes and probes of one script.
const MAX_COMMANDS: usize = 1 << 20;

type Lowered<T = ()> = Result<T, Lack>;

/// What one of Amber's buffers is to the test.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// With its number.
    Buffer(u32),
    /// With its unit.
    Texture(u32),
    Window,
    Depths,
    Vertices,
}

struct Lowering<'a> {
    script: &'a Script<'a>,
    declared: &'a DeclaredPipeline<'a>,
    test: ShaderTest,
    /// By index in the script.
    roles: BTreeMap<usize, Role>,
    /// For each copy, its original, as long as nothing has run since it was made.
    copies: BTreeMap<usize, Option<usize>>,
    /// The probes of the latest `EXPECT`s, which are of the same places, place by place.
    group: Vec<expect::Place>,
    tolerance: [f32; 4],
    read_unit: Option<u32>,
    /// Whether a colour to clear to has been given, and a depth.
    has_clear_values: [bool; 2],
}

pub(super) fn lower(script: &Script) -> Lowered<ShaderTest> {
    script.lack.clone().map_or(Ok(()), Err)?;
    let mut lowering = Lowering {
        script,
        declared: only_pipeline(script)?,
        test: ShaderTest { header: script.header.clone(), ..ShaderTest::default() },
        roles: BTreeMap::new(),
        copies: BTreeMap::new(),
        group: Vec::new(),
        tolerance: [DEFAULT_TOLERANCE; 4],
        read_unit: None,
        has_clear_values: [false; 2],
    };
    lowering.declared.lack.clone().map_or(Ok(()), Err)?;
    let mut pipeline = Pipeline {
        version: script.version,
        needs: script.needs.clone(),
        subgroups: lowering.declared.subgroups,
        samplers: script.samplers.to_vec(),
        ..Pipeline::default()
    };
    lowering.shaders(&mut pipeline)?;
    if !lowering.declared.is_compute {
        lowering.framebuffer()?;
        lowering.vertex_data()?;
    }
    lowering.descriptors(&mut pipeline)?;
    let mut setup = std::mem::take(&mut lowering.test.script);
    for (line, action) in &script.actions {
        lowering.action(*line, action)?;
    }
    lowering.close_group();
    // Only now is it known which buffers the commands use.
    setup.append(&mut lowering.test.script);
    lowering.create_buffers()?;
    lowering.test.script.extend(setup);
    Ok(ShaderTest { pipeline: Some(pipeline), ..lowering.test })
}

fn only_pipeline<'a>(script: &'a Script<'a>) -> Lowered<&'a DeclaredPipeline<'a>> {
    let mut used = script.actions.iter().filter_map(|(line, action)| match action {
        Action::On(pipeline, _) => Some((*line, *pipeline)),
        _ => None,
    });
    let Some((_, first)) = used.next() else {
        return match &script.pipelines[..] {
            [only] => Ok(only),
            [] => Err(Lack::at(1, "a script with no PIPELINE")),
            [_, second, ..] => Err(Lack::at(second.line, "a second PIPELINE")),
        };
    };
    match used.find(|it| it.1 != first) {
        Some((line, _)) => Err(Lack::at(line, "a second PIPELINE")),
        None => Ok(&script.pipelines[first]),
    }
}

/// The number in a name such as the printer gives.
fn number_in(name: &str, prefix: &str) -> Option<u32> {
    let number = name.strip_prefix(prefix)?.parse().ok()?;
    (number < MAX_BINDINGS && name == format!("{prefix}{number}")).then_some(number)
}

impl<'a> Lowering<'a> {
    fn emit(&mut self, line: u32, command: Command) {
        self.close_group();
        self.test.script.push(ScriptLine { line, command });
    }

    fn check_length(&self, line: u32, more: usize) -> Lowered {
        let fits = self.test.script.len() + more <= MAX_COMMANDS;
        let lack = || Lack::at(line, format!("over {MAX_COMMANDS} values to write and to expect"));
        fits.then_some(()).ok_or_else(lack)
    }

    fn shaders(&mut self, pipeline: &mut Pipeline) -> Lowered {
        for attached in &self.declared.shaders {
            let (shader, stage) = (&self.script.shaders[attached.shader], attached.stage);
            pipeline.version = pipeline.version.max(shader.version);
            match shader.code.as_ref().map_err(Lack::clone)? {
                Code::Spirv(words) => {
                    let entry_point = attached.entry_point.into();
                    pipeline.modules.push(Module { stage, words: words.clone(), entry_point });
                }
                Code::Glsl { .. }
                    if attached.entry_point != "main" || shader.stage != Some(stage) =>
                {
                    return Err(Lack::at(self.declared.line, "ENTRY_POINT or TYPE for GLSL"));
                }
                Code::Glsl { source: PASSTHROUGH, .. } if stage == crate::Stage::Vertex => {
                    self.test.shaders.push(Section::vulkan_passthrough());
                }
                &Code::Glsl { source, first_line } => {
                    let source = format!("{}\n", source.trim_end());
                    self.test.shaders.push(Section { stage, source, first_line });
                }
            }
            let constants = attached.constants.iter();
            let specializations =
                constants.map(|(&id, &value)| Specialization { stage, id, value });
            pipeline.specializations.extend(specializations);
        }
        Ok(())
    }

    fn descriptors(&mut self, pipeline: &mut Pipeline) -> Lowered {
        for descriptor in &self.declared.descriptors {
            let mut descriptor = descriptor.clone();
            for element in &mut descriptor.elements {
                *element = match descriptor.kind {
                    DescriptorKind::Sampler => *element,
                    DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer => {
                        self.buffer(*element as usize)?
                    }
                    kind => self.texture(*element as usize, kind.is_storage_texture())?,
                };
            }
            pipeline.descriptors.push(descriptor);
        }
        pipeline.push_constants =
            self.declared.push_constants.map(|it| self.buffer(it)).transpose()?;
        Ok(())
    }

    /// A declaration that has nothing which we lack.
    fn usable(&self, index: usize) -> Lowered<&'a Buffer<'a>> {
        let buffer = &self.script.buffers[index];
        buffer.lack.clone().map_or(Ok(buffer), Err)
    }

    fn give_role(&mut self, index: usize, role: Role) -> Lowered {
        let is_copy = self.copies.contains_key(&index);
        if is_copy || *self.roles.entry(index).or_insert(role) != role {
            return Err(Lack::at(self.script.buffers[index].line, "BUFFER with two kinds of use"));
        }
        Ok(())
    }

    /// Gives a declaration a number of its own, as a buffer or as a texture, unless it has one.
    fn number(&mut self, index: usize, prefix: &str, role: fn(u32) -> Role) -> Lowered<u32> {
        let buffer = self.usable(index)?;
        let is_free = |&number: &u32| {
            let name = format!("{prefix}{number}");
            !self.roles.values().any(|&it| it == role(number))
                && self.script.buffers.iter().all(|other| other.name != name)
        };
        let number = match self.roles.get(&index) {
            Some(&(Role::Buffer(number) | Role::Texture(number))) => Some(number),
            _ => number_in(buffer.name, prefix).or_else(|| (0..MAX_BINDINGS).find(is_free)),
        };
        let too_many = || Lack::at(buffer.line, format!("over {MAX_BINDINGS} {prefix}s"));
        let number = number.ok_or_else(too_many)?;
        self.give_role(index, role(number)).map(|()| number)
    }

    fn buffer(&mut self, index: usize) -> Lowered<u32> {
        self.number(index, BUFFER, Role::Buffer)
    }

    fn unit(&mut self, index: usize) -> Lowered<u32> {
        self.number(index, IMAGE, Role::Texture)
    }

    fn create_buffers(&mut self) -> Lowered {
        for (index, role) in self.roles.clone() {
            let Role::Buffer(binding) = role else { continue };
            let Buffer { line, ty, bytes, .. } = &self.script.buffers[index];
            self.emit(*line, Command::CreateBuffer { binding, size: bytes.len() as u32 });
            let size = ty.kind.size();
            for (offset, bytes) in (0..).step_by(size as usize).zip(bytes.chunks(size as usize)) {
                if bytes.iter().any(|&byte| byte != 0) {
                    self.check_length(*line, 1)?;
                    let value = load(ty.kind, bytes);
                    self.emit(*line, Command::WriteBuffer { binding, offset, value });
                }
            }
        }
        Ok(())
    }

    fn action(&mut self, line: u32, action: &Action) -> Lowered {
        match *action {
            Action::On(_, ref command) => {
                match command {
                    Command::ClearColor(_) => self.has_clear_values[0] = true,
                    Command::ClearDepth(_) => self.has_clear_values[1] = true,
                    Command::Clear => self.default_clear_values(line),
                    _ => self.copies.values_mut().for_each(|original| *original = None),
                }
                self.emit(line, command.clone());
            }
            Action::Expect(buffer, ref expectation) => self.expect(line, buffer, expectation)?,
            Action::Copy { from, to } => {
                if self.roles.contains_key(&to) {
                    return Err(Lack::at(line, "COPY to a buffer that is in use"));
                }
                self.buffer(from).map_err(|_| Lack::at(line, "COPY of an image or of a copy"))?;
                self.copies.insert(to, Some(from));
            }
            Action::Address { place: (place, offset), target: (target, target_offset) } => {
                let (binding, target) = (self.buffer(place)?, self.buffer(target)?);
                self.emit(line, Command::WriteAddress { binding, offset, target, target_offset });
            }
            Action::Write { buffer, offset, value } => {
                let binding = self.buffer(buffer)?;
                self.copies.values_mut().for_each(|original| *original = None);
                self.emit(line, Command::WriteBuffer { binding, offset, value });
            }
            Action::Directive(ref directive) => {
                self.emit(line, Command::Directive(directive.clone()));
            }
        }
        Ok(())
    }

    /// Unlike piglit, Amber clears everything, whether or not it has been given a value.
    fn default_clear_values(&mut self, line: u32) {
        let [has_color, has_depth] = std::mem::replace(&mut self.has_clear_values, [true; 2]);
        if !has_color {
            self.emit(line, Command::ClearColor([0.0; 4]));
        }
        if !has_depth && self.declared.depths.is_some() {
            self.emit(line, Command::ClearDepth(1.0));
        }
    }
}
