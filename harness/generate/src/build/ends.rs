//! The two ends of a graphics program: vertex inputs with their data, and fragment outputs.

use super::Builder;
use super::scope::Facts;
use crate::ast::{Binary, ExprId, Op, Placement, Storage, VariableId};
use crate::drawing::Attribute;
use crate::ingredients::Ingredient;
use crate::locations::Locations;
use crate::scalar::{Scalar, Value};
use crate::types::{Basic, Type};
use crate::version::Since;

pub(super) const VEC4: Type = Type::vector(Scalar::FLOAT, 4);

/// Four digits of four bits. OpenGL may round a colour either way, so the lower bits of a channel
/// cannot be trusted.
const COLOR: &[&str] =
    &["fract($0 * vec4(0.0625, 0.00390625, 0.000244140625, 0.0000152587890625))"];
const DEPTH: &[&str] = &["fract($0 * 0.00390625)"];
/// An `int` that is not negative, and still depends on every bit.
const WITHOUT_SIGN: &[&str] = &["($0 ^ $0 >> 31)"];

impl Builder<'_, '_> {
    /// Declares the inputs of the vertex stage: the position, the vertex's number, and any others.
    /// Each run of `alike` vertices differs only in position.
    pub(super) fn declare_attributes(
        &mut self,
        positions: Vec<Vec<Value>>,
        alike: usize,
    ) -> (Vec<VariableId>, Vec<Attribute>) {
        let mut space = Locations::new(if self.allows(Since::IN_AND_OUT) { 16 } else { 8 });
        // piglit's runner binds this name to location 0.
        let position = if self.is_vulkan() { "position" } else { "piglit_vertex" };
        space.skip();
        let locations = [self.is_vulkan().then_some(0), self.location(&mut space, 1, false)];
        let numbers = (0..positions.len())
            .map(|number| vec![Value::Float((number / alike) as f32)])
            .collect();
        let fixed = [(position, VEC4, positions), ("number", Scalar::FLOAT.into(), numbers)];
        let (mut inputs, mut attributes) = (Vec::new(), Vec::new());
        for ((name, ty, values), location) in fixed.into_iter().zip(locations) {
            let input = self.named_variable(name, ty, Storage::Input, Facts::default());
            self.program.precisions.keep_high(input);
            self.program[input].placement.location = location;
            inputs.push(input);
            attributes.extend(ty.basic().map(|ty| Attribute {
                name: name.to_owned(),
                ty,
                location,
                values,
            }));
        }
        for _ in 0..self.choices.within(0..=3) {
            inputs.extend(self.attribute(&mut space, alike, &mut attributes));
        }
        inputs.iter().for_each(|&input| self.declare_anywhere(input));
        (inputs, attributes)
    }

    fn attribute(
        &mut self,
        space: &mut Locations,
        alike: usize,
        attributes: &mut Vec<Attribute>,
    ) -> Option<VariableId> {
        // In OpenGL ES, piglit's runner has only float attributes.
        let scalar = match self.port_scalar(Since::ATTRIBUTE_DOUBLES) {
            _ if self.is_es() => Scalar::FLOAT,
            // Vulkan promises no vertex formats of 64 bits.
            scalar if self.is_vulkan() && scalar.bits() != 32 => Scalar::INT,
            scalar => scalar,
        };
        let element = self.port_basic(scalar);
        let is_array = self.allows(Since::ATTRIBUTE_ARRAYS)
            && self.permits(Ingredient::AnyArray)
            && self.choices.one_in(4);
        let ty = if is_array { element.array(2) } else { element };
        let count =
            Some(self.program.types.locations(ty)).filter(|&count| count <= space.room())?;
        let input = self.variable("a", ty, Storage::Input, Facts::default());
        let first = self.location(space, count, self.allows(Since::END_LOCATIONS));
        self.program[input].placement.location = first;
        for (index, suffix) in (0..).zip(if is_array { &["[0]", "[1]"][..] } else { &[""] }) {
            let location = first.map(|first| first + index * count / 2);
            let values =
                (0..self.invocations).flat_map(|_| vec![self.values(element); alike]).collect();
            let name = format!("{}{suffix}", self.program[input].name);
            attributes.push(Attribute { name, ty: element.basic()?, location, values });
        }
        Some(input)
    }

    /// The checksum plus `salt`, as a float that is a whole number of 16 bits. The modulus is prime,
    /// so that every bit counts.
    fn folded_checksum(&mut self, salt: u8) -> ExprId {
        let mut value = self.program.name(self.checksum);
        if salt > 0 {
            value = self.program.with_number(Binary::Add, value, 291 * u32::from(salt));
        }
        if self.allows(Since::FULL_INTEGERS) {
            value = if self.permits(Ingredient::Uint) {
                self.program.convert(value, Type::UINT)
            } else {
                self.template(WITHOUT_SIGN, Type::INT, &[value])
            };
            value = self.program.with_number(Binary::Remainder, value, 65521);
        }
        self.program.convert(value, Scalar::FLOAT.into())
    }

    /// The assignments that show the checksum in some colours, and perhaps in the depth.
    pub(super) fn fragment_ending(&mut self, colors: u8, writes_depth: bool) -> Vec<ExprId> {
        let show = |builder: &mut Self, texts, ty, salt| {
            let folded = builder.folded_checksum(salt);
            builder.template(texts, ty, &[folded])
        };
        let mut ending = Vec::new();
        for (target, location, first) in self.color_targets(colors) {
            let (mut value, ty) = (show(self, COLOR, VEC4, location), self.program[target].ty);
            if ty != VEC4 {
                let components = [0, 1, 2, 3].map(|offset| first + offset);
                value = self.program.add(Op::Swizzle(components, 0), ty, vec![value]);
            }
            ending.push(self.program.assign(None, target, value));
        }
        if writes_depth {
            let target = self.builtin_name("gl_FragDepth", Scalar::FLOAT.into());
            let value = show(self, DEPTH, Scalar::FLOAT.into(), colors);
            ending.push(self.program.assign(None, target, value));
        }
        ending
    }

    /// The places that together hold all colours, each with its location and first component.
    fn color_targets(&mut self, colors: u8) -> Vec<(ExprId, u8, u8)> {
        let elements = |builder: &mut Self, array: VariableId| {
            let element = |location| {
                let whole = builder.program.name(array);
                (builder.program.part(whole, location), location, 0)
            };
            (0..colors).map(element).collect()
        };
        let is_lone =
            colors == 1 && !(self.permits(Ingredient::AnyArray) && self.choices.one_in(3));
        if is_lone && self.allows(Since::IN_AND_OUT) {
            let output = self.color_output(VEC4, self.is_vulkan().then_some(0), None);
            return vec![(self.program.name(output), 0, 0)];
        }
        if is_lone {
            return vec![(self.builtin_name("gl_FragColor", VEC4), 0, 0)];
        }
        if !self.allows(Since::END_LOCATIONS) {
            let array = self.builtin_variable("gl_FragData", VEC4.array(colors), Facts::default());
            return elements(self, array);
        }
        if self.permits(Ingredient::AnyArray) && self.choices.one_in(3) {
            let array = self.color_output(VEC4.array(colors), Some(0), None);
            return elements(self, array);
        }
        let mut targets = Vec::new();
        for location in 0..colors {
            let is_split = self.allows(Since::ENHANCED_LAYOUTS) && self.choices.one_in(2);
            let split = if is_split { self.choices.within(1..=3) } else { 4 };
            for (first, rows) in [(0, split), (split, 4 - split)].into_iter().filter(|it| it.1 > 0)
            {
                let ty = Basic::vector(Scalar::FLOAT, rows).into();
                let output = self.color_output(ty, Some(location), is_split.then_some(first));
                targets.push((self.program.name(output), location, first));
            }
        }
        targets
    }

    fn color_output(
        &mut self,
        ty: Type,
        location: Option<u8>,
        component: Option<u8>,
    ) -> VariableId {
        let output = self.variable("color", ty, Storage::Output, Facts::default());
        let [location, component] = [location, component].map(|number| number.map(u32::from));
        self.program[output].placement = Placement { location, component, ..Placement::default() };
        self.program.precisions.keep_high(output);
        self.declare_anywhere(output);
        output
    }
}
