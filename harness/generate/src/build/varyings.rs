//! The variables between two stages of a graphics program.

use super::Builder;
use super::scope::Facts;
use crate::Stage;
use crate::ast::{ExprId, Placement, SizeStyle, Statement, Storage, VariableId};
use crate::ingredients::Ingredient;
use crate::locations::Locations;
use crate::needs::DeviceNeed;
use crate::scalar::Scalar;
use crate::types::Type;
use crate::version::Since;

/// The most locations of one varying.
const MAX_LOCATIONS: u32 = 7;

/// A qualifier with a space after it, or nothing.
type Qualifier = (&'static str, Since);

const INTERPOLATIONS: [Qualifier; 4] = [
    ("", Since::ALWAYS),
    ("smooth ", Since::IN_AND_OUT),
    ("flat ", Since::IN_AND_OUT),
    ("noperspective ", Since::NOPERSPECTIVE),
];
/// The specification says both that these must match between stages and that they need not.
const AUXILIARIES: [Qualifier; 5] = [
    ("", Since::ALWAYS),
    ("", Since::ALWAYS),
    ("", Since::ALWAYS),
    ("centroid ", Since::CENTROID),
    ("sample ", Since::SAMPLE),
];

/// What the two stages do with a varying.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Used,
    /// It is written, and the next stage declares it but does not read it.
    Unread,
    /// It is written, and the next stage does not declare it.
    Undeclared,
    /// Both stages declare it, and neither uses it.
    Idle,
}

/// An output of a stage.
#[derive(Clone, Copy)]
pub(super) struct Varying {
    pub(super) output: VariableId,
    fate: Fate,
}

impl Builder<'_, '_> {
    /// The outputs of the current stage. The first is for its checksum, and is `flat` if it can be.
    pub(super) fn declare_outputs(&mut self, next: Stage) -> Vec<Varying> {
        // OpenGL 2.0 promises 8, of which `gl_FragCoord` may take one.
        let mut space =
            if self.allows(Since::IN_AND_OUT) { Locations::default() } else { Locations::new(7) };
        let location = self.location(&mut space, 1, false);
        let scalar = if self.allows(Since::IN_AND_OUT) { Scalar::INT } else { Scalar::FLOAT };
        let checksum = self.output(scalar.into(), Placement { location, ..Placement::default() });
        self.program[checksum].name.insert_str(0, "hash_");
        self.program.precisions.keep_high(checksum);
        let mut varyings = vec![Varying { output: checksum, fate: Fate::Used }];
        for _ in 0..self.choices.within(0..=6) {
            let outputs = if self.allows(Since::ENHANCED_LAYOUTS) && self.choices.one_in(4) {
                self.packed_outputs(&mut space, next)
            } else {
                Vec::from_iter(self.lone_output(&mut space, next))
            };
            for output in outputs {
                let unused = [Fate::Unread, Fate::Undeclared, Fate::Idle];
                let fate =
                    if self.choices.one_in(4) { self.choices.pick(&unused) } else { Fate::Used };
                varyings.push(Varying { output, fate });
            }
        }
        varyings
    }

    /// Takes `count` locations, and returns the first if the shader is to state it. Vulkan has no
    /// linker that could choose.
    pub(super) fn location(
        &mut self,
        space: &mut Locations,
        count: u32,
        may_state: bool,
    ) -> Option<u32> {
        if self.is_vulkan() || may_state && self.choices.one_in(2) {
            return Some(space.take_explicit(count, &mut self.choices));
        }
        space.take_implicit(count);
        None
    }

    fn output(&mut self, ty: Type, placement: Placement) -> VariableId {
        let facts = Facts { is_writable: true, ..Facts::default() };
        let output = self.variable("x", ty, Storage::Output, facts);
        self.program[output].placement = placement;
        self.declare_anywhere(output);
        output
    }

    /// Puts an input or output before or after the others of the stage, so that the orders of two
    /// stages differ.
    pub(super) fn declare_anywhere(&mut self, variable: VariableId) {
        let first = self.program.stages.last().map_or(0, |code| code.globals.end);
        let place = if self.choices.one_in(2) { first } else { self.program.globals.len() };
        self.program.globals.insert(place, variable);
    }

    /// Whether the outputs for `next` may be arrays, which a geometry stage makes arrays again.
    fn has_array_outputs(&self, next: Stage) -> bool {
        self.permits(Ingredient::AnyArray)
            && (next != Stage::Geometry || self.has_nested_arrays() && !self.is_es())
    }

    fn lone_output(&mut self, space: &mut Locations, next: Stage) -> Option<VariableId> {
        let structs = self.program.types.structs.len();
        let is_block = self.allows(Since::GEOMETRY) && self.choices.one_in(3);
        let ty = if is_block {
            let members = (0..self.choices.within(1..=3)).map(|_| self.varying_type(1)).collect();
            let block = self.program.types.add_numbered_block(members);
            if self.choices.one_in(4) { block.array(2) } else { block }
        } else {
            self.varying_type(if self.is_es() && next == Stage::Geometry { 0 } else { 2 })
        };
        let count = self.program.types.locations(ty);
        if count > space.room().min(MAX_LOCATIONS) || ty.is_array() && !self.has_array_outputs(next)
        {
            self.program.types.structs.truncate(structs);
            return None;
        }
        let since = if is_block { Since::BLOCK_LOCATIONS } else { Since::VARYING_LOCATIONS };
        let location = self.location(space, count, self.allows(since));
        let placement = self.placement(location);
        let output = self.output(ty, placement);
        self.perhaps_drop_instance_name(output);
        Some(output)
    }

    /// The members of all blocks have the same names, so only one block of a stage may do without.
    fn perhaps_drop_instance_name(&mut self, variable: VariableId) {
        let ty = self.program[variable].ty;
        if ty.is_block()
            && !ty.is_array()
            && self.choices.one_in(2)
            && !std::mem::replace(&mut self.has_nameless_block, true)
        {
            self.program[variable].name.clear();
        }
    }

    /// Scalars and vectors, or arrays of them, that share their locations.
    fn packed_outputs(&mut self, space: &mut Locations, next: Stage) -> Vec<VariableId> {
        // Vulkan allows no component on an array of arrays, which a geometry stage would make.
        let may_be_array =
            self.has_array_outputs(next) && !(self.is_vulkan() && next == Stage::Geometry);
        let is_array = may_be_array && self.choices.one_in(3);
        let count = 1 + u32::from(is_array);
        if space.room() < count {
            return Vec::new();
        }
        let location = Some(space.take_explicit(count, &mut self.choices));
        let (scalar, shared) = (self.varying_scalar(), self.placement(location));
        let width = scalar.location_components();
        let mut outputs = Vec::new();
        let mut start = self.choices.within(0..=1);
        while start < 4 / width {
            let rows = self.choices.within(1..=4 / width - start);
            let (ty, component) = (Type::vector(scalar, rows), Some(u32::from(start * width)));
            let placement = Placement { component, ..shared };
            outputs.push(self.output(if is_array { ty.array(2) } else { ty }, placement));
            start += rows + u8::from(self.choices.one_in(4));
        }
        outputs
    }

    fn placement(&mut self, location: Option<u32>) -> Placement {
        let (interpolation, auxiliary) =
            (self.qualifier(&INTERPOLATIONS), self.qualifier(&AUXILIARIES));
        if auxiliary == "sample " && self.is_vulkan() {
            self.program.need(DeviceNeed::Feature("sampleRateShading"));
        }
        Placement { location, interpolation, auxiliary, ..Placement::default() }
    }

    fn qualifier(&mut self, options: &[Qualifier]) -> &'static str {
        let (word, since) = self.choices.pick(options);
        if self.allows(since) { word } else { "" }
    }

    /// The component type of an input or an output, which can be `double` since `doubles`.
    pub(super) fn port_scalar(&mut self, doubles: Since) -> Scalar {
        match self.choices.pick(&[Scalar::FLOAT, Scalar::FLOAT, Scalar::INT, Scalar::UINT]) {
            _ if !self.allows(Since::IN_AND_OUT) => Scalar::FLOAT,
            _ if self.allows(doubles)
                && self.has_scalar(Scalar::DOUBLE)
                && self.choices.one_in(3) =>
            {
                Scalar::DOUBLE
            }
            Scalar::UINT if !self.permits(Ingredient::Uint) => Scalar::INT,
            scalar => scalar,
        }
    }

    /// That of a varying, which in Vulkan may be a sized type.
    fn varying_scalar(&mut self) -> Scalar {
        let mut sized = Scalar::ALL.to_vec();
        sized.retain(|&scalar| {
            let fits =
                scalar.bits() == 64 || scalar.bits() == 16 && self.has(Ingredient::Varying16);
            scalar.is_sized() && fits && self.has_scalar(scalar)
        });
        if sized.is_empty() || self.choices.one_in(2) {
            return self.port_scalar(Since::DOUBLES);
        }
        let scalar = self.choices.pick(&sized);
        if scalar.bits() == 16 {
            self.program.need(DeviceNeed::Extension("VK_KHR_16bit_storage"));
            self.program.need(DeviceNeed::Feature("Storage16BitFeatures.storageInputOutput16"));
        }
        scalar
    }

    /// A scalar, a vector or a matrix.
    pub(super) fn port_basic(&mut self, scalar: Scalar) -> Type {
        if scalar.is_floating() && self.permits(Ingredient::Matrix) && self.choices.one_in(4) {
            self.matrix(scalar)
        } else {
            Type::vector(scalar, self.choices.within(1..=4))
        }
    }

    /// A type with up to `depth` levels of arrays and structs.
    fn varying_type(&mut self, depth: u8) -> Type {
        let inner = if self.allows(Since::NESTED_VARYINGS) { depth.saturating_sub(1) } else { 0 };
        match if depth == 0 { 0 } else { self.choices.below(4) } {
            2 if self.permits(Ingredient::AnyArray) => match self.varying_type(inner) {
                element if !self.may_be_element(element) => element,
                element => element.array(self.choices.within(1..=3)),
            },
            3 if self.allows(Since::VARYING_STRUCTS) && self.permits(Ingredient::Struct) => {
                let members = (0..self.choices.within(1..=3)).map(|_| self.varying_type(inner));
                let members = members.collect();
                self.program.types.add_numbered_struct(members)
            }
            _ => {
                let scalar = self.varying_scalar();
                self.port_basic(scalar)
            }
        }
    }

    /// Declares the inputs for the outputs of the last stage, and returns those that may be read.
    /// A geometry stage has them for several `vertices`.
    pub(super) fn declare_inputs(
        &mut self,
        varyings: &[Varying],
        vertices: Option<u8>,
    ) -> Vec<VariableId> {
        let mut readable = Vec::new();
        for &Varying { output, fate } in varyings.iter().filter(|it| it.fate != Fate::Undeclared) {
            let (ty, mut placement) = (self.program[output].ty, self.program[output].placement);
            let is_block = ty.is_block();
            let is_alone = !is_block && placement.component.is_none();
            if self.allows(Since::UNMATCHED_INTERPOLATION) && is_alone && self.choices.one_in(4) {
                placement.interpolation = self.qualifier(&INTERPOLATIONS);
            }
            let ty = vertices.map_or(ty, |count| ty.array(count));
            let input = self.variable("y", ty, Storage::Input, Facts::default());
            self.program[input].placement = placement;
            if !is_block && (placement.location.is_none() || self.choices.one_in(2)) {
                self.program[input].name = self.program[output].name.clone();
            }
            if vertices.is_some() && self.choices.one_in(2) {
                self.program[input].size_style = SizeStyle::Implicit;
            }
            self.perhaps_drop_instance_name(input);
            self.declare_anywhere(input);
            readable.extend((fate == Fate::Used).then_some(input));
        }
        self.program.precisions.keep_high(readable[0]);
        readable
    }

    /// Gives values to the outputs apart from the checksum's. Later statements may change them.
    pub(super) fn write_outputs(&mut self, varyings: &[Varying], out: &mut Vec<Statement>) {
        for varying in varyings[1..].iter().filter(|it| it.fate != Fate::Idle) {
            let target = self.program.name(varying.output);
            self.fill(target, out);
            self.globals.push(varying.output);
        }
    }

    fn fill(&mut self, target: ExprId, out: &mut Vec<Statement>) {
        let ty = self.program[target].ty;
        let odds = if self.program.types.scalar_count(ty) > 4 { 2 } else { 8 };
        if !self.is_value(ty)
            || !self.program.types.parts(ty).is_empty() && self.choices.one_in(odds)
        {
            return self.each_part(target, Self::fill, out);
        }
        self.sequence_point();
        let depth = self.choices.within(0..=2);
        let value = self.converted(ty, depth);
        out.push(Statement::Expression(self.program.assign(None, target, value)));
    }
}
