//! Lowers texture functions and interpolation.

use shakedown_fold::operations::Arithmetic;
use shakedown_ir::{Intrinsic, Opcode, Operand, SamplePoint, TextureOptions};
use shakedown_typed_tree::{
    self as tree, Argument, ExprId, ExprKind, Swizzle, TextureArgument, TextureFunction,
    TextureOperation, TextureType, TypeId,
};
use smallvec::SmallVec;

use crate::function::FunctionLowering;
use crate::place::Place;

/// The arguments of a look-up in the IR's order, and the option that says that each is present.
const OPERANDS: [(TextureArgument, TextureOptions); 11] = [
    (TextureArgument::Sampler, TextureOptions::empty()),
    (TextureArgument::Coordinate, TextureOptions::empty()),
    (TextureArgument::Reference, TextureOptions::empty()),
    (TextureArgument::Bias, TextureOptions::BIAS),
    (TextureArgument::Level, TextureOptions::LEVEL),
    (TextureArgument::Gradient, TextureOptions::GRADIENTS),
    (TextureArgument::Offset, TextureOptions::OFFSET),
    (TextureArgument::Offsets, TextureOptions::OFFSETS),
    (TextureArgument::MinLevel, TextureOptions::MIN_LEVEL),
    (TextureArgument::Sample, TextureOptions::empty()),
    (TextureArgument::Component, TextureOptions::empty()),
];

/// A choice of components, which is made after the whole vector has been interpolated.
enum Selection {
    Swizzle(Swizzle),
    Index(Operand),
}

impl FunctionLowering<'_, '_> {
    pub(crate) fn texture(
        &mut self,
        function: TextureFunction,
        arguments: &[Argument],
        result: TypeId,
    ) -> Operand {
        self.with_copies(arguments, result, |this, inputs| {
            let (intrinsic, operands) = this.look_up_operands(function, arguments, inputs, result);
            this.builder.intrinsic(intrinsic, &operands)
        })
    }

    /// The intrinsic for a call whose arguments have the values `inputs`, and its operands.
    fn look_up_operands(
        &mut self,
        function: TextureFunction,
        arguments: &[Argument],
        inputs: &[Operand],
        result: TypeId,
    ) -> (Intrinsic, SmallVec<[Operand; 6]>) {
        let (tree::Type::Sampler(sampler) | tree::Type::Texture(sampler)) =
            self.unit[arguments[0].parameter_type]
        else {
            unreachable!("a texture function takes a sampler or a texture first")
        };
        let mut options = TextureOptions::empty();
        options.set(TextureOptions::PROJECTED, function.is_projected);
        options.set(TextureOptions::SPARSE, function.is_sparse);
        let mut given = SmallVec::<[_; 8]>::new();
        for (position, meaning) in function.arguments(sampler).enumerate() {
            match inputs.get(position) {
                Some(&input) => given.push((meaning, input)),
                None if meaning == TextureArgument::Component => {
                    given.push((meaning, self.builder.int(0)))
                }
                None => {}
            }
        }
        let mut operands = SmallVec::<[Operand; 6]>::new();
        for (meaning, option) in OPERANDS {
            for &(_, input) in given.iter().filter(|it| it.0 == meaning) {
                operands.push(input);
                options |= option;
            }
        }
        let intrinsic = match function.operation {
            TextureOperation::Sample => {
                let packed = operands[1];
                let has_reference = given.iter().any(|it| it.0 == TextureArgument::Reference);
                self.as_part_of(arguments[1].expr, |this| {
                    operands[1] = this.coordinate(packed, sampler, function.is_projected);
                    if sampler.shadow && !has_reference {
                        let component = sampler.coordinate_count().max(2);
                        operands.insert(2, this.builder.extract(packed, component.into()));
                    }
                });
                let is_color = sampler.shadow && !function.is_sparse && result != TypeId::FLOAT;
                options.set(TextureOptions::COLOR, is_color);
                Intrinsic::TextureSample(options)
            }
            TextureOperation::Fetch => Intrinsic::TextureFetch(options),
            TextureOperation::Gather => Intrinsic::TextureGather(options),
            TextureOperation::Size => Intrinsic::TextureSize,
            TextureOperation::QueryLod => Intrinsic::TextureLod,
            TextureOperation::QueryLevels => Intrinsic::TextureLevels,
            TextureOperation::QuerySamples => Intrinsic::TextureSamples,
        };
        (intrinsic, operands)
    }

    /// The position and the layer or divisor in `packed`, without a depth or unused components.
    fn coordinate(&mut self, packed: Operand, sampler: TextureType, is_projected: bool) -> Operand {
        let size = self.builder.shape(packed).rows;
        let picked: SmallVec<[u8; 4]> =
            (0..sampler.coordinate_count()).chain(is_projected.then_some(size - 1)).collect();
        if picked.len() == size.into() { packed } else { self.builder.swizzle(packed, &picked) }
    }

    pub(crate) fn interpolate(&mut self, point: SamplePoint, arguments: &[Argument]) -> Operand {
        let mut selections = Vec::new();
        let Place { root, path: mut operands, .. } =
            self.interpolant(arguments[0].expr, &mut selections);
        operands.extend(arguments[1..].iter().map(|argument| self.value(argument.expr)));
        let whole = self.builder.append(Opcode::Interpolate(point, root), &operands);
        selections.into_iter().fold(whole, |value, selection| match selection {
            Selection::Swizzle(swizzle) => self.builder.swizzle(value, swizzle.components()),
            Selection::Index(index) => self.builder.append(Opcode::ExtractDynamic, &[value, index]),
        })
    }

    /// The scalar or vector of an input from which `selections` lead to `expr`.
    fn interpolant(&mut self, expr: ExprId, selections: &mut Vec<Selection>) -> Place {
        let is_vector = |base: ExprId| self.unit[base].ty.basic().is_some_and(|ty| ty.is_vector());
        match self.unit[expr].kind {
            ExprKind::Swizzle { base, swizzle } => {
                let place = self.interpolant(base, selections);
                selections.push(Selection::Swizzle(swizzle));
                place
            }
            ExprKind::Index { base, index } if is_vector(base) => {
                let place = self.interpolant(base, selections);
                selections.push(Selection::Index(self.value(index)));
                place
            }
            _ => self.place(expr),
        }
    }
}
