//! Declares types, and answers questions about them.

use shakedown_ir::{self as ir, Numeric, Opaque, Shader, SpecKind};
use spirv::{Capability, Decoration, Op, StorageClass};

use super::constants::default_size;
use super::numbers::numeric;
use super::{Definition, Parsed};
use crate::binary::{Id, Instruction, exactly, leading};
use crate::error::{Read, ensure};
use crate::limits::MAX_TYPE_DEPTH;
use crate::{Error, Feature, Member, Rule, Type, TypeId};

#[derive(Clone, Copy, Default)]
pub(super) struct TypeFacts {
    /// Structs that are only run lose their names, so those that match logically are one type.
    pub(super) ir: Option<ir::Type>,
    /// The component of a vector or a cooperative matrix, or the column of a matrix.
    pub(super) part: Option<TypeId>,
    pub(super) depth: u32,
    pub(super) has_opaque: bool,
    /// It holds a scalar that cannot be interpolated.
    pub(super) needs_flat: bool,
}

impl TypeFacts {
    fn containing(self, part: Self) -> Self {
        Self {
            depth: self.depth.max(part.depth + 1),
            has_opaque: self.has_opaque || part.has_opaque,
            needs_flat: self.needs_flat || part.needs_flat,
            ..self
        }
    }
}

pub(super) type Declared = (Type, TypeFacts);

pub(super) fn opaque(ty: Type, opaque: Opaque) -> Declared {
    let ir = Some(ir::Type::Opaque(opaque));
    (ty, TypeFacts { ir, has_opaque: true, ..TypeFacts::default() })
}

pub(super) fn flag(literal: u32) -> Read<bool> {
    ensure(literal <= 1, Rule::Literal).map(|()| literal == 1)
}

impl<'a> Parsed<'a> {
    pub(super) fn declare_type(
        &mut self,
        Instruction { site, operands }: Instruction<'a>,
        shader: &mut Shader,
    ) -> Read {
        let (op, ([id], operands)) = (site.op, leading(operands)?);
        let (ty, facts) = match op {
            Op::TypeVoid => exactly::<0>(operands).map(|[]| (Type::Void, TypeFacts::default()))?,
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => {
                numeric(Numeric::scalar(self.scalar_type(op, operands)?), None)
            }
            Op::TypeVector | Op::TypeMatrix => self.vector_or_matrix(op, operands)?,
            Op::TypeArray | Op::TypeRuntimeArray => self.array_type(op, id, operands, shader)?,
            Op::TypeStruct => self.struct_type(id, operands, shader)?,
            Op::TypeImage => self.image_type(operands)?,
            Op::TypeSampler => {
                let [] = exactly(operands)?;
                opaque(Type::Sampler, Opaque::SamplerState { shadow: false })
            }
            Op::TypeSampledImage => match self.declarations[self.ty(exactly::<1>(operands)?[0])?] {
                Type::Image(image) if !image.is_storage => {
                    opaque(Type::SampledImage(image), Opaque::Sampler(image.shape))
                }
                _ => return Err(Rule::MalformedType.into()),
            },
            Op::TypePointer => {
                let [class, pointee] = exactly(operands)?;
                let (class, pointee) = (self.storage_class(class)?, self.ty(pointee)?);
                if class == StorageClass::PhysicalStorageBuffer {
                    return self.declare_physical_pointer(id, pointee, site, shader);
                }
                (Type::Pointer { class, pointee }, TypeFacts::default())
            }
            Op::TypeAccelerationStructureKHR => {
                self.require_any(&[Capability::RayTracingKHR, Capability::RayQueryKHR])?;
                exactly(operands)
                    .map(|[]| opaque(Type::AccelerationStructure, Opaque::AccelerationStructure))?
            }
            Op::TypeRayQueryKHR => {
                self.require(Capability::RayQueryKHR)?;
                exactly(operands).map(|[]| opaque(Type::RayQuery, Opaque::RayQuery))?
            }
            Op::TypeCooperativeMatrixKHR => self.cooperative_matrix_type(operands, shader)?,
            Op::TypeFunction => {
                let ([result], parameters) = leading(operands)?;
                let parameters = parameters.iter().map(|&it| self.ty(it)).collect::<Read<_>>()?;
                (Type::Function { result: self.ty(result)?, parameters }, TypeFacts::default())
            }
            _ => return Err(Feature::Instruction(op).into()),
        };
        let may_repeat =
            matches!(ty, Type::Array { .. } | Type::Struct { .. } | Type::Pointer { .. });
        ensure(may_repeat || self.unique_types.insert((op, operands)), Rule::DuplicateType)?;
        ensure(facts.depth <= MAX_TYPE_DEPTH, Feature::TypeDepth)?;
        self.add_type(id, (ty, facts)).map(drop)
    }

    pub(super) fn add_type(&mut self, id: Id, (ty, facts): Declared) -> Read<TypeId> {
        let added = TypeId(self.facts.len() as u32);
        self.define(id, Definition::Type(added))?;
        self.declarations.types.push(ty);
        self.facts.push(facts);
        Ok(added)
    }

    /// The type of an element or a member.
    fn part_type(&self, id: Id) -> Read<(TypeId, ir::Type)> {
        let ty = self.ty(id)?;
        let is_data = self.facts(ty).ir.is_some() || self.pointer_type(ty).is_some();
        ensure(is_data, Rule::MalformedType)?;
        Ok((ty, self.data_type(ty)?))
    }

    fn array_type(&self, op: Op, id: Id, operands: &[u32], shader: &mut Shader) -> Read<Declared> {
        let ((element, inner), size) = match (op, operands) {
            (Op::TypeRuntimeArray, &[element]) => (self.part_type(element)?, None),
            (Op::TypeArray, &[element, size]) => {
                (self.part_type(element)?, Some(self.parameter(size, shader)?))
            }
            _ => return Err(Rule::WordCount.into()),
        };
        let length = size
            .map(|size| {
                default_size(size, shader).ok_or_else(|| {
                    match self.declarations.specializations[..] {
                        [] => Error::from(Rule::MalformedType),
                        _ => Feature::Other("arrays that have no elements by default").into(),
                    }
                })
            })
            .transpose()?;
        let ir = match size.filter(|&it| shader.spec(it).kind != SpecKind::Constant) {
            Some(size) => shader.types.specialized_array(inner, size),
            None => shader.types.array(inner, length),
        };
        let stride = self.annotations.decorations(id, None).get(Decoration::ArrayStride);
        let facts = TypeFacts { ir: Some(ir), ..Default::default() };
        Ok((Type::Array { element, length, stride }, facts.containing(self.facts(element))))
    }

    fn struct_type(&self, id: Id, operands: &[u32], shader: &mut Shader) -> Read<Declared> {
        ensure(!operands.is_empty(), Feature::Other("structs with no members"))?;
        let (mut facts, annotations) = (TypeFacts::default(), &self.annotations);
        let (mut members, mut translated) = (Vec::new(), Vec::new());
        for (index, &member) in (0..).map(Some).zip(operands) {
            let (ty, ir) = self.part_type(member)?;
            let (name, decorations) =
                (annotations.name(id, index), annotations.decorations(id, index));
            facts = facts.containing(self.facts(ty));
            members.push(Member { name, ty, decorations });
            translated.push(ir::Member { name: self.kept_name(id, index), ty: ir });
        }
        let builtins = members.iter().filter(|it| it.decorations.has(Decoration::BuiltIn)).count();
        let is_uniform = builtins == 0 || builtins == members.len();
        ensure(is_uniform, Rule::MissingDecoration(Decoration::BuiltIn))?;
        facts.ir = Some(shader.types.structure(self.kept_name(id, None), translated));
        let (name, decorations) = (annotations.name(id, None), annotations.decorations(id, None));
        Ok((Type::Struct { name, decorations, members }, facts))
    }

    pub(crate) fn storage_class(&self, number: u32) -> Read<StorageClass> {
        use StorageClass as S;

        let class = S::from_u32(number).ok_or(Feature::Unknown("storage class", number))?;
        match class {
            S::Function | S::Private | S::Workgroup | S::Input | S::Output | S::Image => {}
            S::Uniform | S::UniformConstant | S::PushConstant => {}
            S::AtomicCounter => self.require(Capability::AtomicStorage)?,
            S::StorageBuffer => {
                self.require_version_or(3, "SPV_KHR_storage_buffer_storage_class")?
            }
            S::PhysicalStorageBuffer => self.require(Capability::PhysicalStorageBufferAddresses)?,
            S::TaskPayloadWorkgroupEXT => self.require(Capability::MeshShadingEXT)?,
            S::RayPayloadKHR
            | S::IncomingRayPayloadKHR
            | S::HitAttributeKHR
            | S::CallableDataKHR
            | S::IncomingCallableDataKHR
            | S::ShaderRecordBufferKHR => self.require(Capability::RayTracingKHR)?,
            _ => return Err(Feature::StorageClass(class).into()),
        }
        Ok(class)
    }

    pub(crate) fn ty(&self, id: Id) -> Read<TypeId> {
        match self.definition(id)? {
            Definition::Type(ty) => Ok(ty),
            _ => Err(Rule::IdKind.into()),
        }
    }

    pub(super) fn facts(&self, ty: TypeId) -> TypeFacts {
        self.facts[ty.index()]
    }

    pub(crate) fn numeric(&self, ty: TypeId) -> Option<Numeric> {
        self.facts(ty).ir?.numeric()
    }

    /// The type of what a variable holds, which need not have a size.
    pub(crate) fn data_type(&self, ty: TypeId) -> Read<ir::Type> {
        self.facts(ty).ir.ok_or_else(|| match self.declarations[ty] {
            Type::Pointer { .. } => {
                Feature::Other("pointers as values, other than to physical blocks").into()
            }
            _ => Rule::ResultType.into(),
        })
    }

    pub(crate) fn value_type(&self, ty: TypeId, shader: &Shader) -> Read<ir::Type> {
        let ty = self.data_type(ty)?;
        ensure(shader.types.is_sized(ty), Rule::ResultType).map(|()| ty)
    }

    pub(crate) fn pointer_type(&self, ty: TypeId) -> Option<(StorageClass, TypeId)> {
        let Type::Pointer { class, pointee } = self.declarations[ty] else { return None };
        Some((class, pointee))
    }

    /// The type of every element, column or component.
    pub(crate) fn element(&self, ty: TypeId) -> Option<TypeId> {
        match self.declarations[ty] {
            Type::Array { element, .. } => Some(element),
            _ => self.facts(ty).part,
        }
    }

    /// `None` for a run-time sized array and for a type without parts.
    pub(crate) fn part_count(&self, ty: TypeId) -> Option<u32> {
        match &self.declarations[ty] {
            Type::Array { length, .. } => *length,
            Type::Struct { members, .. } => Some(members.len() as u32),
            Type::Numeric(it) if it.is_matrix() => Some(it.columns.into()),
            Type::Numeric(it) if it.is_vector() => Some(it.rows.into()),
            _ => None,
        }
    }

    pub(crate) fn part(&self, ty: TypeId, index: u32) -> Read<TypeId> {
        let is_shared_out = matches!(self.declarations[ty], Type::CooperativeMatrix { .. });
        ensure(
            is_shared_out || self.part_count(ty).is_some_and(|count| index < count),
            Rule::Index,
        )?;
        match &self.declarations[ty] {
            Type::Struct { members, .. } => Ok(members[index as usize].ty),
            _ => Ok(self.element(ty).ok_or(Rule::Index)?),
        }
    }
}
