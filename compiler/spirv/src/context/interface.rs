//! The inputs and outputs of a stage, and their decorations.

use shakedown_ir::BuiltinVariable::{SampleId, SamplePosition};
use shakedown_ir::limits::{
    MAX_VARYING_LOCATIONS, MAX_VULKAN_LOCATIONS, MAX_VULKAN_VERTEX_ATTRIBS,
};
use shakedown_ir::{
    Decorations, Global, InterfaceBlock, Modes, Numeric, Qualifiers, Shader, Stage, Storage, Type,
    Usage,
};
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use super::{Context, Stored, Variable};
use crate::Cause;
use crate::module::{Id, Target};

const QUALIFIERS: [(Qualifiers, Decoration); 8] = [
    (Qualifiers::FLAT, Decoration::Flat),
    (Qualifiers::NOPERSPECTIVE, Decoration::NoPerspective),
    (Qualifiers::CENTROID, Decoration::Centroid),
    (Qualifiers::SAMPLE, Decoration::Sample),
    (Qualifiers::PATCH, Decoration::Patch),
    (Qualifiers::INVARIANT, Decoration::Invariant),
    (Qualifiers::PER_VERTEX, Decoration::PerVertexKHR),
    (Qualifiers::PER_PRIMITIVE, Decoration::PerPrimitiveEXT),
];

const CAPABILITIES: [(Qualifiers, Capability); 3] = [
    (Qualifiers::SAMPLE, Capability::SampleRateShading),
    (Qualifiers::PER_VERTEX, Capability::FragmentBarycentricKHR),
    (Qualifiers::PER_PRIMITIVE, Capability::MeshShadingEXT),
];

/// What a block has if any of its members does.
const OF_WHOLE_BLOCK: Qualifiers = Qualifiers::PATCH.union(Qualifiers::PER_VERTEX);

/// The inputs and outputs that have been declared.
#[derive(Default)]
pub(super) struct Interface {
    /// From SPIR-V 1.4, all other global variables too.
    pub(super) variables: Vec<Id>,
    pub(super) builtins: Vec<(BuiltIn, Variable)>,
    /// Some output goes to a transform feedback buffer.
    pub(super) captures: bool,
    /// By location, a bit for each component that a vertex input has.
    attributes: Vec<u8>,
}

fn decorations(global: &Global) -> impl Iterator<Item = &Decorations> {
    global.block.iter().flat_map(|block| &block.members).chain([&global.decorations])
}

/// Whether a variable, or any member of a block, has a qualifier.
fn has(global: &Global, qualifier: Qualifiers) -> bool {
    decorations(global).any(|it| it.qualifiers.contains(qualifier))
}

fn is_patch(global: &Global) -> bool {
    has(global, Qualifiers::PATCH)
}

/// Whether some output is on another stream than the first.
pub(super) fn has_streams(shader: &Shader) -> bool {
    let mut all = shader.globals.iter().flat_map(|(_, global)| decorations(global));
    shader.stage == Stage::Geometry && all.any(|it| it.stream.is_some_and(|stream| stream > 0))
}

/// Whether an input or output that no instruction names still has to be declared. The next stage
/// or transform feedback may expect an output, and the static use of some inputs turns on sample
/// shading.
fn is_observable(stage: Stage, global: &Global) -> bool {
    let is_used = decorations(global).any(|it| it.usage.contains(Usage::USED));
    match global.storage {
        Storage::Output => {
            let location = global.decorations.location;
            stage != Stage::Fragment && location.is_some_and(|first| first < MAX_VARYING_LOCATIONS)
        }
        Storage::BuiltinOutput => global.block.is_none() && global.decorations.xfb_offset.is_some(),
        Storage::Builtin => matches!(global.builtin(), Some(SampleId | SamplePosition)) && is_used,
        Storage::Input => stage == Stage::Fragment && is_used && has(global, Qualifiers::SAMPLE),
        _ => false,
    }
}

impl Context<'_> {
    /// Declares the inputs and outputs that matter even if no instruction names them.
    pub(super) fn declare_observable_ports(&mut self) {
        let shader = self.shader;
        for (id, _) in shader.globals.iter().filter(|(_, it)| is_observable(shader.stage, it)) {
            self.variable(id);
        }
    }

    /// Declares an input or output that has a location.
    pub(super) fn declare_port(&mut self, global: &Global, class: StorageClass) -> Variable {
        let mut own = global.decorations;
        let first = own.location.unwrap_or(0);
        let mut end = first.saturating_add(self.location_count(self.for_one_vertex(global)));
        self.require_storage(class, false, global.ty);
        let stored = if let Some(block) = &global.block {
            let innermost = self.port_block(global, block, class);
            if block.members.iter().any(|member| member.location.is_some()) {
                (own.location, end) = (None, self.locate_members(innermost, block, first));
            }
            own.qualifiers = OF_WHOLE_BLOCK.iter().filter(|&it| has(global, it)).collect();
            self.within_arrays(global.ty, innermost)
        } else {
            self.stored_uniform(global.ty, None)
        };
        let is_attribute = (self.shader.stage, class) == (Stage::Vertex, StorageClass::Input);
        // Whether a Vulkan device has the locations that its shader names is the application's matter.
        let is_unbounded = self.shader.environment == shakedown_ir::Environment::Vulkan;
        let varyings = if is_unbounded { MAX_VULKAN_LOCATIONS } else { MAX_VARYING_LOCATIONS };
        if end > if is_attribute { MAX_VULKAN_VERTEX_ATTRIBS } else { varyings } {
            let name = global.block.as_ref().map_or(&global.name, |block| &block.name);
            self.refuse(Cause::Location, name);
        } else if self.is_vulkan() && is_attribute {
            self.claim_attributes(global, first..end);
        }
        let variable = self.declare(&global.name, class, stored, None);
        let target = Target::Whole(variable.id);
        self.decorate_if(target, Decoration::Location, own.location);
        self.decorate_if(target, Decoration::Index, own.index);
        if global.block.is_none() {
            self.decorate_item(target, global.ty, &own, class);
        } else {
            self.decorate_qualifiers(target, own.qualifiers);
        }
        self.decorate_destination(target, global);
        variable
    }

    fn port_block(
        &mut self,
        global: &Global,
        block: &InterfaceBlock,
        class: StorageClass,
    ) -> Stored {
        let ty = self.dimensions(global.ty).0;
        let parts = self.members(ty).iter().map(|it| self.stored_uniform(it.ty, None)).collect();
        let stored = self.stored_struct(ty, &block.name, parts);
        let id = self.stored_type(stored);
        self.module.decorate(Target::Whole(id), Decoration::Block, &[]);
        for ((index, own), member) in (0..).zip(&block.members).zip(self.members(ty)) {
            let own = Decorations { qualifiers: own.qualifiers - Qualifiers::PER_VERTEX, ..*own };
            self.decorate_item(Target::Member(id, index), member.ty, &own, class);
        }
        stored
    }

    /// If one member has a location, all must. Gives the end of the highest.
    fn locate_members(&mut self, stored: Stored, block: &InterfaceBlock, first: u32) -> u32 {
        let (id, mut next, mut end) = (self.stored_type(stored), first, 0);
        for ((index, member), own) in (0..).zip(self.members(stored.ty)).zip(&block.members) {
            let location = own.location.unwrap_or(next);
            self.module.decorate(Target::Member(id, index), Decoration::Location, &[location]);
            next = location.saturating_add(self.location_count(member.ty));
            end = end.max(next);
        }
        end
    }

    /// The decorations of a variable that is not a block, or of a member of a block.
    pub(super) fn decorate_item(
        &mut self,
        target: Target,
        ty: Type,
        own: &Decorations,
        class: StorageClass,
    ) {
        self.decorate_precision(target, ty, own);
        let mut qualifiers = own.qualifiers;
        if class == StorageClass::Input {
            qualifiers -= Qualifiers::INVARIANT;
        } else if self.shader.layout.modes.contains(Modes::INVARIANT_ALL) {
            qualifiers |= Qualifiers::INVARIANT;
        }
        self.decorate_qualifiers(target, qualifiers);
        self.decorate_if(target, Decoration::Component, own.component.filter(|&first| first > 0));
        self.decorate_if(target, Decoration::Offset, own.xfb_offset);
    }

    fn decorate_qualifiers(&mut self, target: Target, qualifiers: Qualifiers) {
        for (_, capability) in CAPABILITIES.iter().filter(|row| qualifiers.contains(row.0)) {
            self.module.require(*capability);
        }
        for (_, decoration) in QUALIFIERS.iter().filter(|row| qualifiers.contains(row.0)) {
            self.module.decorate(target, *decoration, &[]);
        }
    }

    /// The stream and the transform feedback buffer of an output.
    pub(super) fn decorate_destination(&mut self, target: Target, global: &Global) {
        if let Some(stream @ 1..) = decorations(global).find_map(|it| it.stream) {
            self.module.require(Capability::GeometryStreams);
            self.module.decorate(target, Decoration::Stream, &[stream]);
        }
        if let Some(captured) = decorations(global).find(|it| it.xfb_offset.is_some()) {
            let buffer = captured.xfb_buffer.unwrap_or(0);
            let stride = self.shader.layout.xfb_strides.get(buffer as usize).copied().flatten();
            self.interface.captures = true;
            self.module.decorate(target, Decoration::XfbBuffer, &[buffer]);
            self.decorate_if(target, Decoration::XfbStride, stride);
        }
    }

    /// The type of a port without the dimension that counts vertices.
    fn for_one_vertex(&self, global: &Global) -> Type {
        let is_arrayed = match self.shader.stage {
            Stage::TessControl | Stage::Mesh => true,
            Stage::TessEvaluation | Stage::Geometry => global.storage == Storage::Input,
            _ => has(global, Qualifiers::PER_VERTEX),
        };
        let element = self.shader.types.element(global.ty);
        element.filter(|_| is_arrayed && !is_patch(global)).unwrap_or(global.ty)
    }

    fn location_count(&self, ty: Type) -> u32 {
        let types = &self.shader.types;
        match (ty, types.array_element(ty)) {
            (Type::Numeric(ty), _) => u32::from(ty.columns) * ty.location_components().div_ceil(4),
            (_, Some(element)) => self
                .location_count(element)
                .saturating_mul(types.default_part_count(ty).unwrap_or(1)),
            _ if types.referenced_block(ty).is_some() => 1,
            _ => {
                let counts = self.members(ty).iter().map(|member| self.location_count(member.ty));
                counts.fold(0, u32::saturating_add)
            }
        }
    }

    /// OpenGL lets vertex inputs alias, and fits a `dvec4` in one location. Vulkan does neither.
    fn claim_attributes(&mut self, global: &Global, locations: std::ops::Range<u32>) {
        let column = self.dimensions(global.ty).0.numeric();
        let count = column.map_or(4, Numeric::location_components);
        let all = ((1_u32 << count) - 1) << global.decorations.component.unwrap_or(0);
        self.interface.attributes.resize(MAX_VULKAN_VERTEX_ATTRIBS as usize, 0);
        for (location, half) in locations.zip([0, if count > 4 { 4 } else { 0 }].iter().cycle()) {
            let components = (all >> half & 0xF) as u8;
            if self.interface.attributes[location as usize] & components != 0 {
                self.refuse(Cause::AliasedInput, &global.name);
            }
            self.interface.attributes[location as usize] |= components;
        }
    }
}
