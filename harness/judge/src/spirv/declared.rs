//! What a module asks of a pipeline. Unlike the reader, this passes over all that it does not know.

use std::collections::BTreeMap;
use std::fmt;

use shakedown_spirv_read::in_native_order;
use shakedown_spirv_read::spirv::{
    BuiltIn, Decoration, Dim, ExecutionMode, ExecutionModel, Op, StorageClass,
};
use shakedown_test_files::{DescriptorKind, Stage};

const HEADER_WORDS: usize = 5;
/// The `Sampled` operand of an image that is used with no sampler.
const NOT_SAMPLED: u32 = 2;
const LOCAL_SIZE: u32 = ExecutionMode::LocalSize as u32;
const LOCAL_SIZE_ID: u32 = ExecutionMode::LocalSizeId as u32;

#[derive(Default)]
pub(super) struct Declared {
    pub(super) entry_points: Vec<EntryPoint>,
    /// One for each global variable, in order; `None` if it is no resource.
    pub(super) resources: Vec<Option<Resource>>,
}

pub(super) struct EntryPoint {
    pub(super) name: String,
    /// `None` for one that no test has.
    pub(super) stage: Option<Stage>,
    /// If plain constants give it.
    pub(super) local_size: Option<[u32; 3]>,
    function: u32,
}

pub(super) struct Resource {
    pub(super) kind: ResourceKind,
    pub(super) set: Option<u32>,
    pub(super) binding: Option<u32>,
    /// Its number of descriptors, if plain constants give it.
    pub(super) count: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ResourceKind {
    Descriptor(DescriptorKind),
    PushConstants,
    Other,
}

impl fmt::Display for ResourceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Descriptor(DescriptorKind::UniformBuffer) => "a uniform buffer",
            Self::Descriptor(DescriptorKind::StorageBuffer) => "a storage buffer",
            Self::Descriptor(DescriptorKind::StorageImage) => "a storage image",
            Self::Descriptor(DescriptorKind::SampledImage) => "a sampled image",
            Self::Descriptor(DescriptorKind::CombinedImageSampler) => "a combined image sampler",
            Self::Descriptor(DescriptorKind::Sampler) => "a sampler",
            Self::Descriptor(DescriptorKind::InputAttachment) => "an input attachment",
            Self::Descriptor(DescriptorKind::UniformTexelBuffer) => "a uniform texel buffer",
            Self::Descriptor(DescriptorKind::StorageTexelBuffer) => "a storage texel buffer",
            Self::PushConstants => "push constants",
            Self::Other => "a resource that no test can bind",
        })
    }
}

/// A type, with its arrays and its pointer taken off.
#[derive(Clone, Copy)]
struct Shape {
    is_buffer_block: bool,
    opaque: Option<DescriptorKind>,
    count: Option<u32>,
}

const PLAIN: Shape = Shape { is_buffer_block: false, opaque: None, count: Some(1) };

#[derive(Default)]
struct Scan {
    declared: Declared,
    /// Each with its first literal.
    decorations: BTreeMap<u32, Vec<(u32, u32)>>,
    constants: BTreeMap<u32, u32>,
    shapes: BTreeMap<u32, Shape>,
    /// By function, the operands of `LocalSizeId`.
    size_ids: BTreeMap<u32, [u32; 3]>,
    /// What the builtin `WorkgroupSize` is, which overrides every mode.
    builtin_size: Option<Option<[u32; 3]>>,
}

impl Declared {
    /// `None` if `module`, in either byte order, is no sequence of instructions.
    pub(super) fn scan(module: &[u32]) -> Option<Self> {
        let (module, mut scan) = (in_native_order(module).ok()?, Scan::default());
        let mut rest = module.get(HEADER_WORDS..)?;
        while let Some(&first) = rest.first() {
            let operands = rest.split_off(..(first >> 16) as usize)?.get(1..)?;
            match Op::from_u32(first & 0xffff) {
                Some(Op::Function) => break,
                Some(op) => scan.note(op, operands),
                None => {}
            }
        }
        Some(scan.finish())
    }
}

fn stage_of(model: u32) -> Option<Stage> {
    Some(match ExecutionModel::from_u32(model)? {
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::TessellationControl => Stage::TessControl,
        ExecutionModel::TessellationEvaluation => Stage::TessEvaluation,
        ExecutionModel::Geometry => Stage::Geometry,
        ExecutionModel::Fragment => Stage::Fragment,
        ExecutionModel::GLCompute => Stage::Compute,
        _ => return None,
    })
}

impl Scan {
    fn finish(mut self) -> Declared {
        let mut declared = std::mem::take(&mut self.declared);
        for entry_point in &mut declared.entry_points {
            let by_ids = self.size_ids.get(&entry_point.function).map(|ids| self.values(ids));
            entry_point.local_size = self.builtin_size.or(by_ids).unwrap_or(entry_point.local_size);
        }
        declared
    }

    fn values(&self, ids: &[u32]) -> Option<[u32; 3]> {
        let values = ids.iter().map(|id| self.constants.get(id).copied());
        values.collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn note(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::EntryPoint, &[model, function, ref name @ ..]) => {
                let bytes = name.iter().flat_map(|word| word.to_le_bytes());
                let name = Vec::from_iter(bytes.take_while(|&byte| byte != 0));
                self.declared.entry_points.push(EntryPoint {
                    name: String::from_utf8_lossy(&name).into_owned(),
                    stage: stage_of(model),
                    local_size: None,
                    function,
                });
            }
            (Op::ExecutionMode, &[function, LOCAL_SIZE, x, y, z]) => {
                let named = self.declared.entry_points.iter_mut();
                named
                    .filter(|it| it.function == function)
                    .for_each(|it| it.local_size = Some([x, y, z]));
            }
            (Op::ExecutionModeId, &[function, LOCAL_SIZE_ID, x, y, z]) => {
                self.size_ids.insert(function, [x, y, z]);
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, &[_, id, ref parts @ ..])
                if self.decoration(id, Decoration::BuiltIn)
                    == Some(BuiltIn::WorkgroupSize as u32) =>
            {
                self.builtin_size = Some(self.values(parts));
            }
            (Op::Decorate, &[id, decoration, ref literals @ ..]) => {
                let literal = literals.first().copied().unwrap_or_default();
                self.decorations.entry(id).or_default().push((decoration, literal));
            }
            (Op::GroupDecorate, &[group, ref targets @ ..]) => {
                // Only what is looked up is copied, so that groups cannot multiply.
                let wanted = [
                    Decoration::DescriptorSet,
                    Decoration::Binding,
                    Decoration::BufferBlock,
                    Decoration::BuiltIn,
                ];
                let found = wanted.map(|it| Some((it as u32, self.decoration(group, it)?)));
                for &id in targets {
                    self.decorations.entry(id).or_default().extend(found.iter().flatten());
                }
            }
            (Op::Constant | Op::SpecConstant, &[_, id, value] | &[_, id, value, 0]) => {
                self.constants.insert(id, value);
            }
            (Op::Variable, &[pointer, id, class, ..]) => {
                self.declared.resources.push(self.resource(pointer, id, class));
            }
            (Op::UntypedVariableKHR, &[_, id, class, ref rest @ ..]) => {
                let ty = rest.first().copied().unwrap_or_default();
                self.declared.resources.push(self.resource(ty, id, class));
            }
            (_, &[id, ..]) => self.shapes.extend(self.new_shape(op, operands).map(|it| (id, it))),
            _ => {}
        }
    }

    fn new_shape(&self, op: Op, operands: &[u32]) -> Option<Shape> {
        Some(match (op, operands) {
            (Op::TypeStruct, &[id, ..]) => {
                let is_buffer_block = self.decoration(id, Decoration::BufferBlock).is_some();
                Shape { is_buffer_block, ..PLAIN }
            }
            (Op::TypeImage, &[_, _, dim, _, _, _, sampled, ..]) => {
                let kind = Dim::from_u32(dim).map(|dim| match (dim, sampled) {
                    (Dim::DimSubpassData, _) => DescriptorKind::InputAttachment,
                    (Dim::DimBuffer, NOT_SAMPLED) => DescriptorKind::StorageTexelBuffer,
                    (Dim::DimBuffer, _) => DescriptorKind::UniformTexelBuffer,
                    (_, NOT_SAMPLED) => DescriptorKind::StorageImage,
                    _ => DescriptorKind::SampledImage,
                });
                Shape { opaque: kind, ..PLAIN }
            }
            (Op::TypeSampler, _) => Shape { opaque: Some(DescriptorKind::Sampler), ..PLAIN },
            (Op::TypeSampledImage, &[_, image]) => Shape {
                opaque: self.shape(image).opaque.map(|kind| match kind {
                    DescriptorKind::UniformTexelBuffer => kind,
                    _ => DescriptorKind::CombinedImageSampler,
                }),
                ..PLAIN
            },
            (Op::TypeArray, &[_, element, length]) => {
                let element = self.shape(element);
                let factors = element.count.zip(self.constants.get(&length));
                Shape { count: factors.map(|(a, &b)| a.saturating_mul(b)), ..element }
            }
            (Op::TypeRuntimeArray, &[_, element]) => Shape { count: None, ..self.shape(element) },
            (Op::TypePointer, &[_, _, pointee]) => self.shape(pointee),
            _ => return None,
        })
    }

    fn shape(&self, ty: u32) -> Shape {
        self.shapes.get(&ty).copied().unwrap_or(PLAIN)
    }

    fn decoration(&self, id: u32, wanted: Decoration) -> Option<u32> {
        Some(self.decorations.get(&id)?.iter().find(|it| it.0 == wanted as u32)?.1)
    }

    fn resource(&self, ty: u32, id: u32, class: u32) -> Option<Resource> {
        let Shape { is_buffer_block, opaque, count } = self.shape(ty);
        let kind = match StorageClass::from_u32(class)? {
            StorageClass::StorageBuffer => ResourceKind::Descriptor(DescriptorKind::StorageBuffer),
            StorageClass::Uniform if is_buffer_block => {
                ResourceKind::Descriptor(DescriptorKind::StorageBuffer)
            }
            StorageClass::Uniform => ResourceKind::Descriptor(DescriptorKind::UniformBuffer),
            StorageClass::UniformConstant => {
                opaque.map_or(ResourceKind::Other, ResourceKind::Descriptor)
            }
            StorageClass::AtomicCounter => ResourceKind::Other,
            StorageClass::PushConstant => ResourceKind::PushConstants,
            _ => return None,
        };
        let [set, binding] =
            [Decoration::DescriptorSet, Decoration::Binding].map(|it| self.decoration(id, it));
        Some(Resource { kind, set, binding, count })
    }
}
