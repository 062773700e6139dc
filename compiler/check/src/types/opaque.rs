//! Samplers, images and the other opaque types: their types, declarations and arrays.

use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{Dimension, ImageFormat, Memory, Scalar, Type, TypeId, Variable};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::{QualifierSet, WrittenQualifiers};
use crate::features::Feature;
use crate::types::facts::{Contents, TypeFacts};

/// The formats that have atomics, and that GLSL ES can both read and write.
pub(crate) const SINGLE_WORD_FORMATS: [ImageFormat; 3] =
    [ImageFormat::R32f, ImageFormat::R32i, ImageFormat::R32ui];

/// The other formats of GLSL ES.
const ES_FORMATS: [ImageFormat; 10] = {
    use ImageFormat::*;
    [Rgba32f, Rgba16f, Rgba8, Rgba8Snorm, Rgba32i, Rgba16i, Rgba8i, Rgba32ui, Rgba16ui, Rgba8ui]
};

impl Checker<'_> {
    pub(crate) fn opaque_type(&mut self, ty: Type, span: Span) -> Checked<TypeId> {
        match ty {
            Type::AtomicCounter => self.require_opengl("an atomic counter", span)?,
            Type::Sampler(it) | Type::Image(it) | Type::Texture(it)
                if it.dimension == Dimension::Rectangle =>
            {
                self.require_opengl("a rectangle texture", span)?;
            }
            Type::Image(it) if it.is_subpass() => {
                let is_fragment = self.unit.stage == Stage::Fragment;
                self.ensure(is_fragment, span, "only a fragment shader has subpass inputs")?;
            }
            Type::Image(it) if it.scalar.bits() == 64 => self.require(Feature::ImageInt64, span)?,
            Type::AccelerationStructure => self.require(Feature::Rays, span)?,
            Type::RayQuery => self.require(Feature::RayQuery, span)?,
            _ => {}
        }
        self.intern(
            ty,
            TypeFacts { contents: Contents::OPAQUE, components: 1, ..TypeFacts::EMPTY },
            span,
        )
    }

    /// What `ty` is, or is an array of.
    pub(crate) fn element_kind(&self, ty: TypeId) -> Type {
        self.unit[self.unit.types.innermost(ty)]
    }

    /// Checks the qualifiers of a uniform of type `ty`, which may have those that are `common`.
    pub(crate) fn uniform_kind_qualifiers(
        &mut self,
        written: &WrittenQualifiers,
        common: QualifierSet,
        ty: TypeId,
        span: Span,
    ) -> Checked<()> {
        let bound = common | QualifierSet::SET | QualifierSet::BINDING;
        let mut sampled = bound;
        sampled.set(QualifierSet::MEMORY, written.qualifiers.memory == Memory::NONPRIVATE);
        match self.element_kind(ty) {
            Type::Sampler(_) | Type::SamplerState { .. } => {
                self.allow_only(written, sampled, "a sampler")
            }
            Type::Texture(_) => self.allow_only(written, sampled, "a texture"),
            Type::AccelerationStructure => {
                self.allow_only(written, bound, "an acceleration structure")
            }
            Type::RayQuery => self.fail(span, "a ray query cannot be a uniform"),
            Type::Image(input) if input.is_subpass() => {
                self.allow_only(written, bound | QualifierSet::ATTACHMENT, "a subpass input")?;
                let has_index = written.qualifiers.layout.input_attachment_index.is_some();
                self.ensure(has_index, span, "a subpass input needs an `input_attachment_index`")
            }
            Type::Image(image) => {
                self.allow_only(
                    written,
                    bound | QualifierSet::FORMAT | QualifierSet::MEMORY,
                    "an image",
                )?;
                self.image_format(written, image.scalar, span)
            }
            Type::AtomicCounter => {
                let allowed = (common - QualifierSet::LOCATION)
                    | QualifierSet::BINDING
                    | QualifierSet::OFFSET;
                self.allow_only(written, allowed, "an atomic counter")?;
                self.start_counters(written, span)
            }
            _ => {
                self.require_opengl("a uniform that is neither opaque nor in a block", span)?;
                self.allow_only(written, common, "a plain uniform")
            }
        }
    }

    fn image_format(
        &mut self,
        written: &WrittenQualifiers,
        texel: Scalar,
        span: Span,
    ) -> Checked<()> {
        let (memory, is_es) = (written.qualifiers.memory, self.unit.version.is_es());
        let Some(format) = written.qualifiers.layout.format else {
            self.ensure(!is_es, span, "an image needs a format qualifier")?;
            return match memory.contains(Memory::WRITEONLY) {
                true => Ok(()),
                false if self.is_vulkan() => self.require(Feature::UnformattedLoads, span),
                false => {
                    self.fail(span, "an image needs a format qualifier unless it is `writeonly`")
                }
            };
        };
        let problem = if format.scalar() != texel {
            "does not match the type of this image"
        } else if !is_es || SINGLE_WORD_FORMATS.contains(&format) {
            return Ok(());
        } else if !ES_FORMATS.contains(&format) && texel.bits() != 64 {
            "is not available in GLSL ES"
        } else if !memory.intersects(Memory::READONLY | Memory::WRITEONLY) {
            "needs `readonly` or `writeonly` in GLSL ES"
        } else {
            return Ok(());
        };
        self.fail(span, format!("the format `{}` {problem}", format.name()))
    }

    /// Gives a new variable its place among the binding points, if it is opaque.
    pub(crate) fn bind_opaque(&mut self, variable: &mut Variable) -> Checked<()> {
        match self.element_kind(variable.ty) {
            Type::AtomicCounter => self.place_counters(variable),
            Type::Sampler(_)
            | Type::Image(_)
            | Type::Texture(_)
            | Type::SamplerState { .. }
            | Type::AccelerationStructure => {
                self.limit_bindings(variable.qualifiers.layout.binding, variable.ty, variable.span)
            }
            _ => Ok(()),
        }
    }

    /// Checks an index that is not constant into `array`, which holds something opaque.
    pub(crate) fn check_opaque_index(&mut self, array: TypeId, span: Span) -> Checked<()> {
        match self.element_kind(array) {
            // The restriction came with GLSL 1.30 and ES 3.00, and was later lifted.
            Type::Sampler(_) | Type::Texture(_) | Type::SamplerState { .. }
                if self.unit.version.at_least(130, 300) =>
            {
                self.require(Feature::SamplerIndexing, span)
            }
            Type::Image(_) => self.require(Feature::ResourceIndexing, span),
            Type::AtomicCounter => self.require(Feature::CounterIndexing, span),
            _ => Ok(()),
        }
    }
}
