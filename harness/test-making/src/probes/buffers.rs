//! Probes of the numbers in storage buffers.

use shakedown_reference::{Binding, Member};
use shakedown_reference_machine::ReferenceMachine;
use shakedown_test_files::{Command, Comparison, Machine, Observed, Scalar, ScalarType, Stop};

/// Where one number lies in a storage buffer, and how to read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferSlot {
    /// The buffer's binding.
    pub binding: u32,
    /// In bytes.
    pub offset: u32,
    /// What a probe reads it as.
    pub kind: ScalarType,
    /// Whether the shader declares it as a `bool`, for which any bits but zeros stand for true.
    pub is_bool: bool,
}

impl BufferSlot {
    /// The components of a member of the block at `binding`, column by column.
    pub fn all_of(binding: u32, member: &Member) -> impl Iterator<Item = Self> + use<> {
        let scalar = member.ty.scalar;
        let (kind, is_bool) =
            (crate::numbers::script_kind(scalar), scalar == shakedown_typed_tree::Scalar::BOOL);
        member.offsets().map(move |offset| Self { binding, offset, kind, is_bool })
    }

    /// The tightest probes of what `machine` has left here: one, or a lower and an upper bound.
    pub fn probes(self, machine: &ReferenceMachine) -> Result<Vec<Command>, Stop> {
        let Self { binding, offset, kind, is_bool } = self;
        match machine.read_buffer(binding, offset, kind) {
            Observed::Undefined(why) => Err(Stop::Undefined(why)),
            Observed::Unknown(why) => Err(Stop::Inconclusive(why)),
            Observed::Exact(value) if is_bool && value.to_bits() != 0 => {
                Ok(vec![self.probe(Comparison::NotEqual, Scalar::Int(0))])
            }
            Observed::Exact(_) | Observed::Range(..) => Ok(machine.probes(binding, offset, kind)),
        }
    }

    fn probe(self, comparison: Comparison, value: Scalar) -> Command {
        Command::ProbeBuffer { binding: self.binding, offset: self.offset, comparison, value }
    }
}

/// The probes that stand for `probe`, which follows the commands `before`.
pub(super) fn refresh(
    probe: &Command,
    before: &[Command],
    machine: &ReferenceMachine,
) -> Result<Vec<Command>, Stop> {
    let &Command::ProbeBuffer { binding, offset, comparison, value } = probe else {
        return Ok(vec![probe.clone()]);
    };
    let kind = value.kind();
    let size = before.iter().rev().find_map(|command| match *command {
        Command::CreateBuffer { binding: created, size } if created == binding => Some(size),
        _ => None,
    });
    // A number that is wider than a word may start at any word.
    let is_aligned = offset.is_multiple_of(kind.size().min(4));
    let size = size.filter(|&size| is_aligned && offset.saturating_add(kind.size()) <= size);
    let size =
        size.ok_or_else(|| Stop::BadScript(format!("`{probe}` is outside its buffer").into()))?;
    // Listing the members is slow, and only matters for bits that could stand for true.
    let may_be_true = matches!(
        machine.read_buffer(binding, offset, kind),
        Observed::Exact(seen) if seen.to_bits() != 0
    );
    let is_bool = may_be_true && holds_bool(machine, binding, size, offset);
    let slot = BufferSlot { binding, offset, kind, is_bool };
    let mut probes = slot.probes(machine)?;
    match probes[..] {
        [Command::ProbeBuffer { value, .. }]
            if is_blurred(value) && !machine.program().is_vulkan() =>
        {
            let bounds = [Comparison::GreaterOrEqual, Comparison::LessOrEqual];
            probes = bounds.map(|bound| slot.probe(bound, value)).into();
        }
        // Each bound has its own probe, and a failure may need only one.
        [_, _] => match comparison {
            Comparison::Greater | Comparison::GreaterOrEqual => probes.truncate(1),
            Comparison::Less | Comparison::LessOrEqual => drop(probes.remove(0)),
            Comparison::Equal | Comparison::NotEqual => {}
        },
        _ => {}
    }
    Ok(probes)
}

/// Whether piglit's `==` takes other numbers for this one. It allows any difference below the
/// epsilon of a double, which its `<=` and `>=` do not.
fn is_blurred(value: Scalar) -> bool {
    let gap = match value {
        Scalar::Float(value) => f64::from(value.abs() - value.abs().next_down()),
        Scalar::Double(value) => value.abs() - value.abs().next_down(),
        _ => return false,
    };
    gap < f64::EPSILON
}

fn holds_bool(machine: &ReferenceMachine, binding: u32, size: u32, offset: u32) -> bool {
    let program = machine.program();
    let blocks = program.blocks().iter().filter(|it| it.binding == Binding::Storage(binding));
    blocks
        .flat_map(|block| program.members(block, size))
        .flat_map(|member| BufferSlot::all_of(binding, &member))
        .any(|slot| slot.is_bool && slot.offset == offset)
}
