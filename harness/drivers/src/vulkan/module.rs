//! What a SPIR-V module asks of a device and of a pipeline. It passes over all that it does not know.

mod declarations;
mod types;
mod uses;

use std::collections::{BTreeMap, HashMap};

use shakedown_test_files::{DescriptorKind, Module, Pipeline, Stage, Stop};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::features::{self, Names};
use types::Type;
pub(super) use types::{ImageType, Number};
use uses::Function;

const HEADER_WORDS: usize = 5;
/// The oldest Vulkan for each minor version of SPIR-V.
const VERSIONS: [&str; 7] = [
    "Vulkan 1.0",
    "Vulkan 1.1",
    "Vulkan 1.1",
    "Vulkan 1.1",
    "VK_KHR_spirv_1_4",
    "Vulkan 1.2",
    "Vulkan 1.3",
];

/// Of one entry point. Sizes are those after specialisation.
#[derive(Default)]
pub(super) struct Demands {
    pub(super) needs: Names,
    /// Those that it uses.
    pub(super) resources: Vec<Resource>,
    /// In bytes, if it uses any.
    pub(super) push_constants: Option<u32>,
    /// If integer arithmetic gives it.
    pub(super) local_size: Option<[u32; 3]>,
    /// With no padding.
    pub(super) shared_bytes: u32,
    pub(super) inputs: Vec<Port>,
    pub(super) outputs: Vec<Port>,
    /// Whether an output is missing from that list, since its members have their own locations.
    pub(super) has_unlisted_output: bool,
    pub(super) writes_point_size: bool,
    /// Each with its first operand.
    modes: Vec<(ExecutionMode, u32)>,
}

pub(super) struct Resource {
    pub(super) set: u32,
    pub(super) binding: u32,
    pub(super) kind: DescriptorKind,
    /// The least number of descriptors.
    pub(super) count: u32,
    pub(super) image: Option<ImageType>,
    /// That of its first element, if it is an input attachment.
    pub(super) attachment_index: u32,
}

/// An input or an output that is no builtin.
pub(super) struct Port {
    pub(super) locations: std::ops::Range<u32>,
    pub(super) component: u32,
    /// None for a struct.
    pub(super) number: Option<Number>,
    /// Its length, if it is one vector.
    pub(super) length: Option<u32>,
    pub(super) is_used: bool,
}

struct Variable {
    class: StorageClass,
    ty: u32,
}

/// The member that stands for a whole object.
const WHOLE: u32 = u32::MAX;

#[derive(Default)]
struct Scan {
    demands: Demands,
    entry_point: Option<u32>,
    /// The first literal of each, by object and member.
    decorations: BTreeMap<(u32, u32, Decoration), u32>,
    specializations: HashMap<u32, u32>,
    /// The low word of each, if it is known.
    constants: HashMap<u32, Option<u32>>,
    /// The id and the bits of a constant that has not the size of its specialisation.
    misfit: Option<(u32, u32)>,
    has_empty_array: bool,
    local_size_ids: Option<[u32; 3]>,
    types: HashMap<u32, Type>,
    variables: BTreeMap<u32, Variable>,
    /// The type of each value.
    values: HashMap<u32, u32>,
    functions: HashMap<u32, Function>,
    current_function: Option<u32>,
}

fn unsupported<T>(what: String) -> Result<T, Stop> {
    Err(Stop::Unsupported(what))
}

fn string(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    String::from_utf8_lossy(&Vec::from_iter(bytes.take_while(|&byte| byte != 0))).into_owned()
}

impl Demands {
    pub(super) fn of(module: &Module, pipeline: &Pipeline) -> Result<Self, Stop> {
        let stage = module.stage;
        let bad = |why: &str| Stop::BadScript(format!("the {} module {why}", stage.name()).into());
        let Some(([spirv::MAGIC_NUMBER, version, ..], mut rest)) =
            module.words.split_first_chunk::<HEADER_WORDS>()
        else {
            return Err(bad("is not SPIR-V"));
        };
        let given = pipeline.specializations_of(stage).map(|it| (it.id, it.value.to_bits() as u32));
        let mut scan = Scan { specializations: given.collect(), ..Scan::default() };
        match VERSIONS.get((version ^ 0x1_0000) as usize >> 8) {
            Some(vulkan) => scan.need(vulkan),
            None => return unsupported("this version of SPIR-V".into()),
        }
        while let Some(&first) = rest.first() {
            let Some([_, operands @ ..]) = rest.split_off(..(first >> 16) as usize) else {
                return Err(bad("has an instruction of a wrong length"));
            };
            match Op::from_u32(first & 0xffff) {
                Some(op) if op == Op::Function || scan.current_function.is_some() => {
                    scan.note_use(op, operands, stage);
                }
                Some(op) => scan.note_header(op, operands, module)?,
                None => {}
            }
        }
        if let Some((id, bits)) = scan.misfit {
            return Err(bad(&format!(
                "is given 32 bits for a constant of {bits}, with the id {id}"
            )));
        }
        let missing = || bad(&format!("has no entry point `{}` of its stage", module.entry_point));
        let entry_point = scan.entry_point.ok_or_else(missing)?;
        let has_empty_array = scan.has_empty_array;
        let demands = scan.finish(entry_point, stage)?;
        // No validator has seen the sizes as they are specialised.
        if has_empty_array || demands.local_size.is_some_and(|it| it.contains(&0)) {
            return Err(bad("has an array or a work group whose specialised size is below 1"));
        }
        Ok(demands)
    }

    /// The first operand of an execution mode, or 0, if the entry point has it.
    pub(super) fn mode(&self, mode: ExecutionMode) -> Option<u32> {
        self.modes.iter().find(|it| it.0 == mode).map(|it| it.1)
    }
}

impl Scan {
    fn need(&mut self, name: &str) {
        if !self.demands.needs.contains(name) {
            self.demands.needs.insert(name.into());
        }
    }

    fn decoration(&self, id: u32, member: u32, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(id, member, decoration)).copied()
    }

    fn is_builtin(&self, id: u32, member: u32, builtin: BuiltIn) -> bool {
        self.decoration(id, member, Decoration::BuiltIn) == Some(builtin as u32)
    }

    fn constant(&self, id: u32) -> Option<u32> {
        *self.constants.get(&id)?
    }

    fn note_header(&mut self, op: Op, operands: &[u32], module: &Module) -> Result<(), Stop> {
        match (op, operands) {
            (Op::Capability, &[number]) => {
                let Some(capability) = Capability::from_u32(number) else {
                    return unsupported(format!("SPIR-V capability {number}"));
                };
                let Some(names) = features::of_capability(capability) else {
                    return unsupported(format!("SPIR-V capability {capability:?}"));
                };
                names.split_whitespace().for_each(|name| self.need(name));
                if names.starts_with("SubgroupSupported") {
                    self.need(&features::subgroups_in(module.stage));
                }
            }
            (Op::Extension, name) => match features::of_extension(&string(name)) {
                Some(extension) => self.need(extension),
                None => return unsupported(string(name)),
            },
            (Op::EntryPoint, &[model, function, ref name @ ..]) => {
                let stage = match ExecutionModel::from_u32(model) {
                    Some(ExecutionModel::Vertex) => Stage::Vertex,
                    Some(ExecutionModel::Geometry) => Stage::Geometry,
                    Some(ExecutionModel::Fragment) => Stage::Fragment,
                    Some(ExecutionModel::GLCompute) => Stage::Compute,
                    _ => return Ok(()),
                };
                if stage == module.stage && string(name) == module.entry_point {
                    self.entry_point = Some(function);
                }
            }
            (Op::ExecutionMode | Op::ExecutionModeId, &[function, mode, ref rest @ ..]) => {
                let mode = ExecutionMode::from_u32(mode);
                if let Some(mode) = mode.filter(|_| self.entry_point == Some(function)) {
                    self.note_mode(mode, rest, module.stage);
                }
            }
            (Op::Decorate, &[id, decoration, ref rest @ ..]) => {
                self.decorate(id, WHOLE, decoration, rest);
            }
            (Op::MemberDecorate, &[id, member, decoration, ref rest @ ..]) => {
                self.decorate(id, member, decoration, rest);
            }
            (Op::GroupDecorate, &[group, ref targets @ ..]) => {
                targets.iter().for_each(|&id| self.copy_decorations(group, id, WHOLE));
            }
            (Op::GroupMemberDecorate, &[group, ref targets @ ..]) => {
                for &[id, member] in targets.as_chunks().0 {
                    self.copy_decorations(group, id, member);
                }
            }
            _ => self.note_declaration(op, operands),
        }
        Ok(())
    }

    fn note_mode(&mut self, mode: ExecutionMode, operands: &[u32], stage: Stage) {
        self.demands.modes.push((mode, operands.first().copied().unwrap_or(0)));
        match (mode, operands) {
            (ExecutionMode::LocalSize, &[x, y, z]) => self.demands.local_size = Some([x, y, z]),
            (ExecutionMode::LocalSizeId, &[x, y, z]) => {
                self.local_size_ids = Some([x, y, z]);
                self.need("maintenance4");
            }
            (ExecutionMode::MaximallyReconvergesKHR, _) => self.need("shaderMaximalReconvergence"),
            (ExecutionMode::SubgroupUniformControlFlowKHR, _) => {
                self.need("shaderSubgroupUniformControlFlow");
                self.need(&features::subgroups_in(stage));
            }
            _ => {}
        }
    }

    fn decorate(&mut self, id: u32, member: u32, decoration: u32, literals: &[u32]) {
        if let Some(decoration) = Decoration::from_u32(decoration) {
            let literal = literals.first().copied().unwrap_or(0);
            self.decorations.insert((id, member, decoration), literal);
        }
    }

    fn copy_decorations(&mut self, group: u32, id: u32, member: u32) {
        let from_first = self.decorations.range((group, WHOLE, Decoration::RelaxedPrecision)..);
        let own = from_first.take_while(|it| it.0.0 == group);
        let copies: Vec<_> = own.map(|(key, &literal)| ((id, member, key.2), literal)).collect();
        self.decorations.extend(copies);
    }
}
