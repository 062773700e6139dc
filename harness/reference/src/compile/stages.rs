//! Puts the objects of each stage together, and matches its inputs with the outputs before it.

use rustc_hash::FxHashMap;
use shakedown_syntax::{Environment, Span, Stage};
use shakedown_typed_tree::{
    BuiltinVariable, Modifiers, Precision, Qualifiers, StageLayout, Storage,
};

use super::globals::Declaration;
use super::variables::given;
use super::{Compiled, Translation};
use crate::code::{Instruction, Space};
use crate::hazard::{Doubt, Reason};
use crate::layout::{Field, Form, ShapeId, Shapes};
use crate::object::Object;
use crate::scalar::ScalarType;
use crate::shader::{Port, Ports, Shader};

/// The most scalars in the inputs or the outputs of a stage: many times what OpenGL has to allow.
const MAX_PORT_SCALARS: usize = 1 << 14;

/// What an input and an output must have in common to match.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Name(&'a str),
    Place { location: u32, component: u32 },
}

fn refusal(reason: Reason) -> Doubt {
    Doubt { reason, span: Span::default() }
}

/// A shader for each stage, so far with only its layout.
pub(super) fn shaders(objects: &[Object]) -> Result<Vec<Shader>, Doubt> {
    let mut shaders = Vec::new();
    for stage in Stage::OPENGL {
        let units = objects.iter().map(|object| object.unit).filter(|unit| unit.stage == stage);
        let Some(layout) = units.map(|unit| unit.layout).reduce(either) else { continue };
        match stage {
            Stage::TessControl | Stage::TessEvaluation => return Err(refusal(Reason::Unsupported)),
            Stage::Compute if !shaders.is_empty() => return Err(refusal(Reason::Unlinked)),
            _ => {}
        }
        shaders.push(Shader {
            stage,
            layout,
            inputs: Ports::default(),
            outputs: Ports::default(),
            needs_quads: false,
            has_side_effects: false,
            asks_if_helper: false,
            computes_addresses: false,
            entry: 0,
        });
    }
    Ok(shaders)
}

/// Joins the parts of two layouts that a draw looks at.
fn either(first: StageLayout, second: StageLayout) -> StageLayout {
    StageLayout {
        input_primitive: first.input_primitive.or(second.input_primitive),
        output_primitive: first.output_primitive.or(second.output_primitive),
        max_vertices: first.max_vertices.or(second.max_vertices),
        invocations: first.invocations.or(second.invocations),
        depth: first.depth.or(second.depth),
        modes: first.modes | second.modes,
        ..first
    }
}

impl Compiled {
    /// Lists a global that starts at the cell `offset`, if it is an input or an output.
    pub(super) fn add_ports(
        &mut self,
        declarations: &[Declaration],
        shape: ShapeId,
        offset: usize,
    ) -> Result<(), Doubt> {
        let first = declarations[0];
        let (stage, storage) = (first.object.unit.stage, first.variable.storage);
        let (ports, used) = match (self.shaders.iter_mut().find(|it| it.stage == stage), storage) {
            (Some(shader), Storage::In) => (&mut shader.inputs, Modifiers::USED),
            (Some(shader), Storage::Out) => (&mut shader.outputs, Modifiers::WRITTEN),
            _ => return Ok(()),
        };
        let shapes = &self.interface.shapes;
        if ports.size() + shapes[shape].size as usize > MAX_PORT_SCALARS {
            return Err(Doubt { reason: Reason::Memory, span: first.span() });
        }
        ports.offset = offset - ports.size();
        let mut qualifiers = declarations.iter().map(|it| it.variable.qualifiers);
        let whole = Port {
            name: first.name().to_owned(),
            builtin: first.variable.builtin,
            scalars: 0..0,
            element: None,
            is_array: false,
            location: given(declarations, |layout| layout.location),
            component: given(declarations, |layout| layout.component).unwrap_or(0),
            index: given(declarations, |layout| layout.index).unwrap_or(0),
            interpolation: qualifiers.clone().find_map(|it| it.interpolation),
            is_reduced: is_reduced(first.variable.qualifiers),
            vertex: 0,
            is_used: qualifiers.any(|it| it.modifiers.contains(used)),
            source: None,
            span: first.span(),
        };
        let (shape, vertices) = match (stage, storage, &shapes[shape].form) {
            (Stage::Geometry, Storage::In, &Form::Array { element, length: Some(length), .. }) => {
                (element, length as usize)
            }
            _ => (shape, 1),
        };
        let add = if first.is_block() { Ports::add_block } else { Ports::add };
        (0..vertices)
            .for_each(|vertex| add(ports, shapes, shape, Port { vertex, ..whole.clone() }));
        Ok(())
    }

    /// Gives each stage its first instructions and the sources of its inputs.
    pub(super) fn finish_stages(
        &mut self,
        objects: &[Object],
        translations: &[Translation],
    ) -> Result<(), Doubt> {
        let mut before = &Ports::default();
        for shader in &mut self.shaders {
            let stage = shader.stage;
            let own = objects.iter().zip(translations).filter(|it| it.0.unit.stage == stage);
            let mut mains = own.clone().filter_map(|it| Some((it, it.0.unit.main?)));
            let (Some(((object, translation), main)), None) = (mains.next(), mains.next()) else {
                return Err(refusal(Reason::Unlinked));
            };
            for (_, Translation { instructions, .. }) in own.clone() {
                self.code.instructions[instructions.clone()].iter().for_each(|it| shader.note(it));
            }
            shader.entry = self.code.instructions.len() as u32;
            let span = object.span(object.unit[main].span);
            let initializers = |phase: usize| own.clone().map(move |it| it.1.initializers[phase]);
            let main = (translation.first_function + main.index()) as u32;
            for function in initializers(0).chain(initializers(1)).chain([main]) {
                self.code.emit(Instruction::Call(function), span);
            }
            self.code.emit(Instruction::Halt, span);
            shader.inputs.match_with(before, object.unit.environment == Environment::Vulkan);
            before = &shader.outputs;
        }
        Ok(())
    }
}

impl Shader {
    fn note(&mut self, instruction: &Instruction) {
        match instruction {
            Instruction::Derivative(_) | Instruction::Exchange(_) => self.needs_quads = true,
            Instruction::Index { .. } | Instruction::Dereference { .. } => {
                self.computes_addresses = true;
            }
            Instruction::IsHelper => self.asks_if_helper = true,
            Instruction::Store { access, .. } | Instruction::CopyOut { access, .. } => {
                self.has_side_effects |= access.address.space == Space::Buffer;
            }
            Instruction::Atomic { .. }
            | Instruction::ImageStore(_)
            | Instruction::ImageAtomic { .. } => self.has_side_effects = true,
            _ => {}
        }
    }
}

fn is_reduced(qualifiers: Qualifiers) -> bool {
    qualifiers.precision.is_some_and(|precision| precision < Precision::High)
}

fn has_reduced_member(shapes: &Shapes, shape: ShapeId) -> bool {
    match &shapes[shape].form {
        Form::Basic { basic, .. } => basic.scalar == ScalarType::FLOAT16,
        Form::Array { element, .. } => has_reduced_member(shapes, *element),
        Form::Struct(fields) => fields
            .iter()
            .any(|it| is_reduced(it.qualifiers) || has_reduced_member(shapes, it.shape)),
    }
}

impl Ports {
    fn add(&mut self, shapes: &Shapes, mut shape: ShapeId, port: Port) {
        let scalars = self.size()..self.size() + shapes[shape].size as usize;
        let is_array = matches!(shapes[shape].form, Form::Array { .. });
        let element = loop {
            match shapes[shape].form {
                Form::Basic { basic, .. } => break Some(basic),
                Form::Array { element, .. } => shape = element,
                Form::Struct(_) => break None,
            }
        };
        let is_reduced = port.is_reduced || has_reduced_member(shapes, shape);
        self.ports.push(Port { scalars, element, is_array, is_reduced, ..port });
    }

    /// Adds each member of a block, or of an array of blocks.
    fn add_block(&mut self, shapes: &Shapes, shape: ShapeId, mut block: Port) {
        let after = |location: Option<u32>, shape| location?.checked_add(shapes.locations(shape));
        match shapes[shape].form {
            Form::Basic { .. } => {}
            Form::Array { element, length, .. } => {
                for index in 0..length.unwrap_or(0) {
                    let name = format!("{}[{index}]", block.name);
                    self.add_block(shapes, element, Port { name, ..block.clone() });
                    block.location = after(block.location, element);
                }
            }
            Form::Struct(ref fields) => {
                for Field { name, shape, qualifiers, .. } in fields {
                    let member = Port {
                        name: format!("{}.{name}", block.name),
                        builtin: BuiltinVariable::from_name(name),
                        location: qualifiers.layout.location.or(block.location),
                        component: qualifiers.layout.component.unwrap_or(0),
                        interpolation: qualifiers.interpolation.or(block.interpolation),
                        is_reduced: is_reduced(*qualifiers),
                        ..block.clone()
                    };
                    block.location = after(member.location, *shape);
                    self.add(shapes, *shape, member);
                }
            }
        }
    }

    /// On Vulkan a vector may get the start of a longer one.
    fn match_with(&mut self, outputs: &Self, is_vulkan: bool) {
        let by_key: FxHashMap<_, _> = outputs.ports.iter().map(|port| (key(port), port)).collect();
        for input in self.ports.iter_mut().filter(|input| input.builtin.is_none()) {
            let ty = |port: &Port| (port.element, port.scalars.len());
            let vector = |port: &Port| port.element.filter(|it| !port.is_array && it.is_vector());
            let is_longer = |output: &Port| {
                let pair = vector(output).zip(vector(input));
                pair.is_some_and(|(it, own)| it.scalar == own.scalar && it.rows > own.rows)
            };
            let fits = |output: &&&Port| ty(output) == ty(input) || is_vulkan && is_longer(output);
            let start = by_key.get(&key(input)).filter(fits).map(|output| output.scalars.start);
            input.source = start.map(|start| start..start + input.scalars.len());
        }
    }
}

fn key(port: &Port) -> Key<'_> {
    match port.location {
        Some(location) => Key::Place { location, component: port.component },
        None => Key::Name(&port.name),
    }
}
