//! Texture look-ups and queries. Each gives `None` if its sampler is poison.

use shakedown_ir::{
    Dimension, ImageShape, Lane, Numeric, Opaque, Opcode, Operand, Qualifiers, Scalar,
    TextureOptions, Type,
};
use spirv::{Capability, ImageOperands, Op};

use super::Body;
use crate::module::{Id, Words};

/// By whether it is projected, compares depths, and is given its level of detail.
const SAMPLING: [[[Op; 2]; 2]; 2] = [
    [
        [Op::ImageSampleImplicitLod, Op::ImageSampleExplicitLod],
        [Op::ImageSampleDrefImplicitLod, Op::ImageSampleDrefExplicitLod],
    ],
    [
        [Op::ImageSampleProjImplicitLod, Op::ImageSampleProjExplicitLod],
        [Op::ImageSampleProjDrefImplicitLod, Op::ImageSampleProjDrefExplicitLod],
    ],
];

/// The options that have operands, which come in this order in both the IR and SPIR-V.
const OPTIONS: [(TextureOptions, ImageOperands, usize); 6] = [
    (TextureOptions::BIAS, ImageOperands::BIAS, 1),
    (TextureOptions::LEVEL, ImageOperands::LOD, 1),
    (TextureOptions::GRADIENTS, ImageOperands::GRAD, 2),
    (TextureOptions::OFFSET, ImageOperands::CONST_OFFSET, 1),
    (TextureOptions::OFFSETS, ImageOperands::CONST_OFFSETS, 1),
    (TextureOptions::MIN_LEVEL, ImageOperands::MIN_LOD, 1),
];

/// The instruction that also gives the residency code.
fn sparse(op: Op) -> Op {
    match op {
        Op::ImageSampleImplicitLod => Op::ImageSparseSampleImplicitLod,
        Op::ImageSampleExplicitLod => Op::ImageSparseSampleExplicitLod,
        Op::ImageSampleDrefImplicitLod => Op::ImageSparseSampleDrefImplicitLod,
        Op::ImageSampleDrefExplicitLod => Op::ImageSparseSampleDrefExplicitLod,
        Op::ImageFetch => Op::ImageSparseFetch,
        Op::ImageGather => Op::ImageSparseGather,
        Op::ImageDrefGather => Op::ImageSparseDrefGather,
        _ => unreachable!("no projected look-up is sparse"),
    }
}

/// The operands of a look-up.
struct Lookup {
    /// Those that its instruction always has.
    required: Words,
    mask: ImageOperands,
    optional: Words,
    is_sparse: bool,
}

impl Body<'_, '_> {
    fn shape(&self, sampler: Operand) -> ImageShape {
        let Type::Opaque(Opaque::Sampler(shape) | Opaque::Texture(shape)) = self.type_of(sampler)
        else {
            unreachable!("a texture instruction takes a sampler or a texture first")
        };
        shape
    }

    /// The texture with its sampler.
    fn sampled_image(&mut self, sampler: Operand) -> Option<Id> {
        let resource = self.resource(sampler)?;
        let loaded = self.load_resource(&resource.place)?;
        let Some(state) = &resource.sampler else { return Some(loaded) };
        let (state, ty) =
            (self.load_resource(state)?, self.context.sampled_image_type(self.shape(sampler)));
        Some(self.shared_in_block(Op::SampledImage, ty, &[loaded, state]))
    }

    /// The texture alone.
    fn texture(&mut self, sampler: Operand) -> Option<Id> {
        let resource = self.resource(sampler)?;
        let loaded = self.load_resource(&resource.place)?;
        let is_bare = matches!(self.type_of(sampler), Type::Opaque(Opaque::Texture(_)));
        if is_bare || resource.sampler.is_some() || self.context.lacks_sampler(self.shape(sampler))
        {
            return Some(loaded);
        }
        let ty = self.context.texture_type(self.shape(sampler));
        Some(self.shared_in_block(Op::Image, ty, &[loaded]))
    }

    fn lookup(&mut self, image: Id, options: TextureOptions, operands: &[Operand]) -> Lookup {
        let (leading, mut rest) =
            operands[1..].split_at(1 + usize::from(self.shape(operands[0]).shadow));
        let mut required = self.operands(leading);
        required.insert(0, image);
        let is_sparse = options.contains(TextureOptions::SPARSE);
        let mut lookup =
            Lookup { required, mask: ImageOperands::NONE, optional: Words::new(), is_sparse };
        for (option, mut bit, count) in OPTIONS.into_iter().filter(|row| options.contains(row.0)) {
            let own = rest.split_off(..count).expect("valid IR has an operand for each option");
            let is_offset = option.intersects(TextureOptions::OFFSET | TextureOptions::OFFSETS);
            match own[0].constant() {
                Some(offset) if is_offset => lookup.optional.push(self.context.constant(offset)),
                None if is_offset && !self.is_specialized(own[0]) => {
                    bit = ImageOperands::OFFSET;
                    lookup.optional.push(self.operand(own[0]));
                }
                _ => lookup.optional.extend(self.operands(own)),
            }
            lookup.mask |= bit;
        }
        if lookup.mask.intersects(ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS) {
            self.context.module.require(Capability::ImageGatherExtended);
        }
        if self.context.has_memory_model && self.is_non_private(operands[0]) {
            lookup.mask |= ImageOperands::NON_PRIVATE_TEXEL;
        }
        if lookup.mask.contains(ImageOperands::MIN_LOD) {
            self.context.module.require(Capability::MinLod);
        }
        lookup
    }

    fn is_non_private(&self, sampler: Operand) -> bool {
        let (globals, resource) = (&self.context.shader.globals, self.resource(sampler));
        let own = resource.and_then(|it| it.place.global).map(|id| globals[id].decorations);
        own.is_some_and(|own| own.qualifiers.contains(Qualifiers::NONPRIVATE))
    }

    pub(super) fn is_specialized(&self, operand: Operand) -> bool {
        operand
            .value()
            .is_some_and(|it| matches!(self.function[it].opcode(), Opcode::Specialized(_)))
    }

    fn look_up(&mut self, op: Op, ty: Type, lookup: Lookup) -> Option<Id> {
        let Lookup { required: mut words, mask, optional, is_sparse } = lookup;
        if !mask.is_empty() {
            words.push(mask.bits());
            words.extend(optional);
        }
        Some(self.emit(if is_sparse { sparse(op) } else { op }, ty, &words))
    }

    pub(super) fn sample(
        &mut self,
        options: TextureOptions,
        ty: Type,
        operands: &[Operand],
    ) -> Option<Id> {
        let (shape, image) = (self.shape(operands[0]), self.sampled_image(operands[0])?);
        let mut lookup = self.lookup(image, options, operands);
        let explicit = ImageOperands::LOD | ImageOperands::GRAD;
        // Other stages have no derivatives, and read the base level. A rectangle takes no level.
        if !self.context.shader.has_derivatives() && !lookup.mask.intersects(explicit) {
            let (bit, count) = match shape.dimension {
                Dimension::Rect => (ImageOperands::GRAD, 2),
                _ => (ImageOperands::LOD, 1),
            };
            let zero = self.context.splat(Numeric::vector(Scalar::FLOAT, count), Lane::ZERO);
            // The lowest level that is allowed is then the one that is read.
            let lowest =
                lookup.mask.contains(ImageOperands::MIN_LOD).then(|| lookup.optional.pop());
            let level = lowest.flatten().unwrap_or(zero);
            lookup.mask -= ImageOperands::MIN_LOD;
            lookup.mask |= bit;
            lookup.optional.insert_from_slice(0, &[level; 2][..count.into()]);
        }
        let ops = SAMPLING[usize::from(options.contains(TextureOptions::PROJECTED))];
        let op = ops[usize::from(shape.shadow)][usize::from(lookup.mask.intersects(explicit))];
        if !options.contains(TextureOptions::COLOR) {
            return self.look_up(op, ty, lookup);
        }
        // SPIR-V has no depth modes. This is OpenGL's initial one, luminance.
        let result = self.look_up(op, Type::FLOAT, lookup)?;
        let one = self.context.splat(Numeric::FLOAT, 1.0_f32.into());
        Some(self.emit(Op::CompositeConstruct, ty, &[result, result, result, one]))
    }

    pub(super) fn fetch(
        &mut self,
        options: TextureOptions,
        ty: Type,
        operands: &[Operand],
    ) -> Option<Id> {
        let texture = self.texture(operands[0])?;
        let mut lookup = self.lookup(texture, options, operands);
        if self.shape(operands[0]).multisampled {
            lookup.mask |= ImageOperands::SAMPLE;
            lookup.optional.push(self.operand(*operands.last()?));
        }
        self.look_up(Op::ImageFetch, ty, lookup)
    }

    pub(super) fn gather(
        &mut self,
        options: TextureOptions,
        ty: Type,
        operands: &[Operand],
    ) -> Option<Id> {
        let image = self.sampled_image(operands[0])?;
        let mut lookup = self.lookup(image, options, operands);
        if self.shape(operands[0]).shadow {
            return self.look_up(Op::ImageDrefGather, ty, lookup);
        }
        let component = *operands.last()?;
        lookup.required.push(match component {
            Operand::Constant(constant) => self.context.constant(constant),
            Operand::Value(_) => self.operand(component),
        });
        self.look_up(Op::ImageGather, ty, lookup)
    }

    pub(super) fn query(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Option<Id> {
        let image = match op {
            Op::ImageQueryLod => self.sampled_image(operands[0])?,
            _ => self.texture(operands[0])?,
        };
        self.context.module.require(Capability::ImageQuery);
        let mut words = self.operands(&operands[1..]);
        words.insert(0, image);
        Some(self.emit(op, ty, &words))
    }
}
