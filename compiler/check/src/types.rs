//! Type specifiers and array types.

mod cooperative_matrix;
pub(crate) mod facts;
pub(crate) mod implicit_size;
pub(crate) mod opaque;
mod precision;
pub(crate) mod size;
mod structure;

use shakedown_syntax::Span;
use shakedown_syntax::tree::{self as syntax, BuiltinType, TypeName};
use shakedown_typed_tree::{Basic, Dimension, Size, TextureType, Type, TypeId};

use crate::checker::{Checked, Checker};
use crate::declarations::scope::Meaning;
use crate::features::Feature;
use crate::limits::{MAX_TYPE_COMPONENTS, MAX_TYPE_DEPTH, MAX_VALUE_COMPONENTS};
use crate::types::facts::{Contents, TypeFacts};

impl Checker<'_> {
    pub(crate) fn facts(&self, ty: TypeId) -> TypeFacts {
        match ty.basic() {
            Some(basic) => TypeFacts::of_basic(basic),
            None => ty
                .declared_index()
                .and_then(|it| self.facts.get(it))
                .copied()
                .unwrap_or(TypeFacts::EMPTY),
        }
    }

    /// Whether `ty` is or holds any of `contents`.
    pub(crate) fn holds(&self, ty: TypeId, contents: Contents) -> bool {
        self.facts(ty).contents.intersects(contents)
    }

    /// Interns a type that is neither basic nor an array, if it is within the limits.
    pub(crate) fn intern(&mut self, ty: Type, facts: TypeFacts, span: Span) -> Checked<TypeId> {
        let id = self.unit.types.intern(ty);
        self.record_facts(id, facts, span)
    }

    fn record_facts(&mut self, id: TypeId, facts: TypeFacts, span: Span) -> Checked<TypeId> {
        if facts.components > MAX_TYPE_COMPONENTS {
            let message = format!("a type may have at most {MAX_TYPE_COMPONENTS} components");
            return self.fail(span, message);
        }
        if facts.depth > MAX_TYPE_DEPTH {
            let message = format!("arrays and structs may nest at most {MAX_TYPE_DEPTH} deep");
            return self.fail(span, message);
        }
        if let Some(index) = id.declared_index() {
            self.facts.resize(self.facts.len().max(index + 1), TypeFacts::EMPTY);
            self.facts[index] = facts;
        }
        Ok(id)
    }

    pub(crate) fn limit_value_size(&mut self, ty: TypeId, span: Span) -> Checked<()> {
        if self.facts(ty).components <= MAX_VALUE_COMPONENTS {
            return Ok(());
        }
        let limit = MAX_VALUE_COMPONENTS;
        self.fail(span, format!("a variable or value may have at most {limit} components"))
    }

    pub(crate) fn array_of(
        &mut self,
        element: TypeId,
        length: Option<u32>,
        span: Span,
    ) -> Checked<TypeId> {
        self.sized_array(element, length.map(Size::fixed), span)
    }

    pub(crate) fn sized_array(
        &mut self,
        element: TypeId,
        length: Option<Size>,
        span: Span,
    ) -> Checked<TypeId> {
        self.ensure(element != TypeId::VOID, span, "there are no arrays of `void`")?;
        if let Type::Array { .. } = self.unit[element] {
            self.require(Feature::ArraysOfArrays, span)?;
        }
        let mut facts = self.facts(element);
        facts.contents |= Contents::ARRAY;
        if length.is_none() {
            facts.contents |= Contents::UNSIZED;
            self.implicit_sizes.are_used = true;
        }
        if length.is_some_and(|length| length.specialized.is_some()) {
            facts.contents |= Contents::SPECIALIZED;
        }
        let count = length.map_or(1, |length| u64::from(length.value));
        facts.components *= count;
        facts.packed_bytes *= count;
        facts.depth += 1;
        let id = self.unit.types.intern_array(element, length);
        self.record_facts(id, facts, span)
    }

    /// Wraps `ty` in the dimensions that `sizes` gives, outermost first.
    pub(crate) fn with_sizes(
        &mut self,
        mut ty: TypeId,
        sizes: syntax::List<syntax::ArraySize>,
    ) -> Checked<TypeId> {
        for size in self.tree[sizes].iter().rev() {
            let length = size.size.map(|length| self.array_length(length)).transpose()?;
            ty = self.sized_array(ty, length, size.span)?;
        }
        Ok(ty)
    }

    /// The type that a specifier names. A struct definition also declares its name.
    pub(crate) fn specified_type(&mut self, id: syntax::TypeId) -> Checked<TypeId> {
        let syntax::TypeSpecifier { name, array, span } = self.tree[id];
        let ty = match name {
            TypeName::Builtin(builtin) => self.builtin_type(builtin, span)?,
            TypeName::Named(name) => match self.scopes.meaning(name.symbol) {
                Some(Meaning::Struct(ty)) => {
                    self.note_type_use(ty, span);
                    ty
                }
                _ => self
                    .builtin_type_named(name)
                    .unwrap_or_else(|| self.report_misused_name(name, "type"))?,
            },
            TypeName::CooperativeMatrix { component, scope, rows, columns, usage } => {
                self.cooperative_matrix_type(component, [scope, rows, columns], usage, span)?
            }
            TypeName::Struct { name, members } => {
                let ty = self.struct_definition(name, members, span);
                if let Some(name) = name {
                    // In GLSL 1.10 functions are in no scope, yet clash with a constructor.
                    let is_function =
                        self.scopes.is_global() && self.overloads.contains_key(&name.symbol);
                    self.ensure(!is_function, name.span, "a function already has this name")?;
                    self.declare(name, ty.map_or(Meaning::Invalid, Meaning::Struct))?;
                }
                ty?
            }
        };
        if !array.is_empty() {
            self.require(Feature::ArrayTypes, span)?;
        }
        self.with_sizes(ty, array)
    }

    /// Like [`Self::specified_type`], in a `place` where no struct may be defined.
    pub(crate) fn existing_type(&mut self, id: syntax::TypeId, place: &str) -> Checked<TypeId> {
        let specifier = &self.tree[id];
        if let TypeName::Struct { .. } = specifier.name {
            return self.fail(specifier.span, format!("a struct cannot be defined in {place}"));
        }
        self.specified_type(id)
    }

    fn builtin_type(&mut self, builtin: BuiltinType, span: Span) -> Checked<TypeId> {
        match builtin {
            BuiltinType::Void => Ok(TypeId::VOID),
            BuiltinType::Scalar(scalar) => Ok(Basic::scalar(scalar).id()),
            BuiltinType::Vector(scalar, size) => Ok(Basic::vector(scalar, size).id()),
            BuiltinType::Matrix { scalar, columns, rows } => {
                Ok(Basic::matrix(scalar, columns, rows).id())
            }
            BuiltinType::Image { scalar, dimension, arrayed } => {
                let image = TextureType { scalar, dimension, arrayed, shadow: false };
                self.opaque_type(Type::Image(image), span)
            }
            BuiltinType::Sampler { scalar, dimension, arrayed, shadow } => {
                let sampler = TextureType { scalar, dimension, arrayed, shadow };
                self.opaque_type(Type::Sampler(sampler), span)
            }
            BuiltinType::Texture { scalar, dimension, arrayed } => {
                let texture = TextureType { scalar, dimension, arrayed, shadow: false };
                self.opaque_type(Type::Texture(texture), span)
            }
            BuiltinType::SamplerState { shadow } => {
                self.opaque_type(Type::SamplerState { shadow }, span)
            }
            BuiltinType::SubpassInput { scalar, multisampled } => {
                let dimension =
                    if multisampled { Dimension::SubpassMultisample } else { Dimension::Subpass };
                let input = TextureType { scalar, dimension, arrayed: false, shadow: false };
                self.opaque_type(Type::Image(input), span)
            }
            BuiltinType::AccelerationStructure => {
                self.opaque_type(Type::AccelerationStructure, span)
            }
            BuiltinType::RayQuery => self.opaque_type(Type::RayQuery, span),
            BuiltinType::AtomicUint => self.opaque_type(Type::AtomicCounter, span),
        }
    }
}
