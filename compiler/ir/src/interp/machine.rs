//! Runs flat code.

use super::code::{
    Action, Axes, BINDING_STRIDE, BufferKind, Code, LaneRange, NOWHERE, Slot, Space, Texel,
    Transfer, write_scalars,
};
use super::invocation::Invocation;
use super::setup::FIRST_ADDRESS;
use super::{ByteBuffer, Resources, Trap};
use crate::Lane;
use crate::eval::evaluate_whole;

/// Moving this many lanes costs one more unit of fuel, so that fuel bounds time.
const LANES_PER_FUEL: u64 = 16;

const MISFIT: Trap = Trap::Malformed("an operation does not fit its operands");

/// What the invocations of a dispatch or a quad have in common.
pub(super) struct Machine<'a> {
    code: &'a Code,
    resources: &'a mut Resources,
    shared: ByteBuffer,
    uniforms: &'a [Lane],
    pub(super) fuel: u64,
}

fn read(frame: &[Lane], slot: Slot) -> Lane {
    frame[slot as usize]
}

/// The lanes of a space that a value of `count` lanes takes at `address`, unless that is nowhere.
fn span_at(address: u64, count: u32) -> Option<LaneRange> {
    Some(LaneRange { start: address.try_into().ok()?, count })
}

impl<'a> Machine<'a> {
    pub(super) fn new(
        code: &'a Code,
        uniforms: &'a [Lane],
        resources: &'a mut Resources,
        fuel: u64,
    ) -> Self {
        Self { code, resources, shared: code.shared.clone(), uniforms, fuel }
    }

    pub(super) fn start_group(&mut self) -> Result<(), Trap> {
        self.shared.copy_from(&self.code.shared);
        self.burn_for_lanes(self.code.shared_scalars)
    }

    #[inline]
    fn burn(&mut self, fuel: u64) -> Result<(), Trap> {
        let Some(left) = self.fuel.checked_sub(fuel) else { return Err(Trap::OutOfFuel) };
        self.fuel = left;
        Ok(())
    }

    #[inline]
    fn burn_for(&mut self, moved: LaneRange) -> Result<(), Trap> {
        self.burn_for_lanes(moved.count as usize)
    }

    #[inline]
    pub(super) fn burn_for_lanes(&mut self, count: usize) -> Result<(), Trap> {
        self.burn(count as u64 / LANES_PER_FUEL)
    }

    /// Runs an invocation to its next barrier or request, or to its end.
    pub(super) fn run(&mut self, invocation: &mut Invocation) -> Result<(), Trap> {
        let (frame, resume) = (&mut invocation.frame[..], &mut invocation.resume);
        let actions = &self.code.actions[..];
        let Some(mut next) = resume.pop() else { return Ok(()) };
        loop {
            self.burn(1)?;
            let action = &actions[next as usize];
            next += 1;
            match *action {
                Action::Goto(target) => next = target,
                Action::Branch { condition, otherwise } => match read(frame, condition).bits() {
                    Some(0) => next = otherwise,
                    Some(_) => {}
                    None => return Err(Trap::BranchOnPoison),
                },
                Action::Call(target) => resume.push(std::mem::replace(&mut next, target)),
                Action::Return => next = resume.pop().expect("only a called function returns"),
                Action::Barrier | Action::Ask(_) => {
                    resume.push(next);
                    return Ok(());
                }
                Action::Discard | Action::Halt => {
                    invocation.is_discarded = matches!(action, Action::Discard);
                    resume.clear();
                    return Ok(());
                }
                Action::Demote => {
                    invocation.is_helper = true;
                    if let Some(slot) = self.code.helper_input {
                        frame[slot as usize] = true.into();
                    }
                }
                Action::IsHelper(to) => frame[to as usize] = invocation.is_helper.into(),
                Action::Componentwise(kernel, ref positions) => (kernel.apply_in)(frame, positions),
                Action::Whole { to, ref op } => {
                    let operands = op.operands.map(|span| &frame[span.range()]);
                    let result =
                        evaluate_whole(op.op, op.first, op.result, &operands).ok_or(MISFIT)?;
                    frame[to.range()].copy_from_slice(&result);
                }
                Action::Evaluate { to, ref what } => {
                    let result = what.result_in(frame).ok_or(MISFIT)?;
                    frame[to.range()].copy_from_slice(&result);
                }
                Action::Move { to, from } => frame[to as usize] = read(frame, from),
                Action::Copy { to, from } => {
                    self.burn_for(from)?;
                    copy_lanes(frame, to, from);
                }
                Action::Poison(to) => {
                    self.burn_for(to)?;
                    frame[to.range()].fill(Lane::POISON);
                }
                Action::Choose { to, condition, if_true, if_false } => {
                    self.burn_for(to)?;
                    let choose = |condition| if condition != 0 { if_true } else { if_false };
                    let from = read(frame, condition).bits().map(choose);
                    copy_or_poison(frame, to, from.map(|start| LaneRange { start, ..to }));
                }
                Action::Replace { vector, component, index } => {
                    replace(frame, vector, read(frame, component), read(frame, index));
                }
                Action::Index { to, base, index, length, stride } => {
                    let index = read(frame, index);
                    self.resources.has_indexed_out_of_range |=
                        index.word().is_some_and(|it| it >= length);
                    frame[to as usize] = element_address(read(frame, base), index, length, stride);
                }
                Action::Dereference { to, reference } => {
                    frame[to as usize] = self.dereference(read(frame, reference));
                }
                Action::Load { to, space, address } => self.load(frame, to, space, address)?,
                Action::Store { from, address } => self.store(frame, from, address)?,
                Action::BufferStore(_) | Action::ImageStore { .. } if invocation.is_helper => {}
                Action::BufferLoad(transfer) => self.load_buffer(frame, transfer)?,
                Action::BufferStore(transfer) => self.store_buffer(frame, transfer)?,
                Action::Length { to, kind, address, stride } => {
                    let address = read(frame, address).bits().filter(|&at| at != NOWHERE);
                    let length =
                        address.and_then(|at| self.bytes_from(kind, at).checked_div(stride.into()));
                    frame[to as usize] = length.map(|length| length as u32).into();
                }
                Action::ImageLoad { to, texel } => {
                    let loaded = self.load_texel(frame, texel).unwrap_or([Lane::POISON; 4]);
                    frame[to.range()].copy_from_slice(&loaded);
                }
                Action::ImageStore { from, texel } => self.store_texel(frame, from, texel)?,
                Action::ImageSize { to, unit, axes } => self.image_size(frame, to, unit, axes),
            }
        }
    }

    fn load(
        &mut self,
        frame: &mut [Lane],
        to: LaneRange,
        space: Space,
        at: Slot,
    ) -> Result<(), Trap> {
        self.burn_for(to)?;
        let from = read(frame, at).bits().and_then(|address| span_at(address, to.count));
        match (from, space) {
            (None, _) | (_, Space::Frame) => copy_or_poison(frame, to, from),
            (Some(from), Space::Uniforms) => {
                frame[to.range()].copy_from_slice(&self.uniforms[from.range()]);
            }
        }
        Ok(())
    }

    fn store(&mut self, frame: &mut [Lane], from: LaneRange, at: Slot) -> Result<(), Trap> {
        self.burn_for(from)?;
        let address = read(frame, at).bits().ok_or(Trap::WriteAtPoison)?;
        if let Some(to) = span_at(address, from.count) {
            copy_lanes(frame, to.start, from);
        }
        Ok(())
    }

    /// The buffer that an address is in, and its offset there.
    #[inline]
    fn buffer(&mut self, kind: BufferKind, address: u64) -> Option<(&mut ByteBuffer, usize)> {
        let offset = usize::try_from(address % BINDING_STRIDE).ok()?;
        let bindings = match kind {
            BufferKind::Uniform => &mut self.resources.uniform_buffers,
            BufferKind::Storage => &mut self.resources.storage_buffers,
            BufferKind::Counter => &mut self.resources.counter_buffers,
            BufferKind::Shared | BufferKind::SharedBlock => {
                return Some((&mut self.shared, offset));
            }
        };
        Some((bindings.0.get_mut(&((address / BINDING_STRIDE) as u32))?, offset))
    }

    /// How many bytes lie between an address and the end of its buffer.
    fn bytes_from(&mut self, kind: BufferKind, address: u64) -> u64 {
        let buffer = self.buffer(kind, address);
        buffer.map_or(0, |(buffer, start)| buffer.size().saturating_sub(start) as u64)
    }

    /// A device need not survive an address that is in no buffer, so that counts as out of range.
    fn dereference(&mut self, reference: Lane) -> Lane {
        let address = reference.bits().map(|it| it.checked_sub(FIRST_ADDRESS).unwrap_or(NOWHERE));
        self.resources.has_indexed_out_of_range |=
            address.is_none_or(|at| self.bytes_from(BufferKind::Storage, at) == 0);
        address.into()
    }

    fn load_buffer(&mut self, frame: &mut [Lane], transfer: Transfer) -> Result<(), Trap> {
        self.burn_for(transfer.value)?;
        let address = read(frame, transfer.address).bits().unwrap_or(NOWHERE);
        let places = &self.code.scalar_places[transfer.first_place as usize..];
        let lanes = &mut frame[transfer.value.range()];
        let Some((buffer, start)) = self.buffer(transfer.kind, address) else {
            lanes.fill(Lane::POISON);
            return Ok(());
        };
        for (lane, place) in lanes.iter_mut().zip(places) {
            *lane = buffer.read(start + place.offset as usize, place.kind);
        }
        Ok(())
    }

    fn store_buffer(&mut self, frame: &[Lane], transfer: Transfer) -> Result<(), Trap> {
        self.burn_for(transfer.value)?;
        let address = read(frame, transfer.address).bits().ok_or(Trap::WriteAtPoison)?;
        let places = &self.code.scalar_places[transfer.first_place as usize..];
        if let Some((buffer, start)) = self.buffer(transfer.kind, address) {
            write_scalars(buffer, start, places, &frame[transfer.value.range()]);
        }
        Ok(())
    }

    /// `None` if the texel is undefined, as it is when the image holds another kind.
    fn load_texel(&self, frame: &[Lane], texel: Texel) -> Option<[Lane; 4]> {
        let (unit, position) = locate(frame, texel)?;
        match self.resources.images.get(&unit) {
            Some(image) => (image.kind() == texel.kind).then(|| image.load(position)),
            None => Some([Lane::ZERO; 4]),
        }
    }

    fn store_texel(&mut self, frame: &[Lane], from: LaneRange, texel: Texel) -> Result<(), Trap> {
        let (unit, position) = locate(frame, texel).ok_or(Trap::WriteAtPoison)?;
        if let Some(image) = self.resources.images.get_mut(&unit) {
            let given = [0, 1, 2, 3].map(|component| read(frame, from.start + component));
            let fits = image.kind() == texel.kind;
            image.store(position, if fits { given } else { [Lane::POISON; 4] });
        }
        Ok(())
    }

    fn image_size(&self, frame: &mut [Lane], to: LaneRange, unit: Slot, axes: Axes) {
        let size_on = |unit| self.resources.images.get(&unit).map_or([0; 3], |image| image.size());
        let size = read(frame, unit).word().map(size_on).map(|[width, height, depth]| match axes {
            Axes::First(_) => [width, height, depth],
            Axes::Rows => [width, depth, 0],
            Axes::Cubes => [width, height, depth / 6],
        });
        let size = size.map_or([Lane::POISON; 3], |it| it.map(Lane::from));
        frame[to.range()].copy_from_slice(&size[..to.count as usize]);
    }
}

/// The unit and position of a texel. Read as unsigned, a negative coordinate is too large.
fn locate(frame: &[Lane], texel: Texel) -> Option<(u32, [u32; 3])> {
    let at = |component| read(frame, texel.position + component).word();
    let position = match texel.axes {
        Axes::First(1) => [at(0)?, 0, 0],
        Axes::First(2) => [at(0)?, at(1)?, 0],
        Axes::Rows => [at(0)?, 0, at(1)?],
        Axes::First(_) | Axes::Cubes => [at(0)?, at(1)?, at(2)?],
    };
    Some((read(frame, texel.unit).word()?, position))
}

/// Most values are scalars, which need no call.
#[inline(always)]
fn copy_lanes(frame: &mut [Lane], to: Slot, from: LaneRange) {
    if from.count == 1 {
        frame[to as usize] = read(frame, from.start);
    } else {
        frame.copy_within(from.range(), to as usize);
    }
}

fn copy_or_poison(frame: &mut [Lane], to: LaneRange, from: Option<LaneRange>) {
    match from {
        Some(from) => copy_lanes(frame, to.start, from),
        None => frame[to.range()].fill(Lane::POISON),
    }
}

fn replace(frame: &mut [Lane], vector: LaneRange, component: Lane, index: Lane) {
    match index.word() {
        Some(index) if index < vector.count => frame[(vector.start + index) as usize] = component,
        Some(_) => {}
        None => frame[vector.range()].fill(Lane::POISON),
    }
}

fn element_address(base: Lane, index: Lane, length: u32, stride: u64) -> Lane {
    let (Some(base), Some(index)) = (base.bits(), index.word()) else { return Lane::POISON };
    let distance = if index < length { stride.saturating_mul(index.into()) } else { NOWHERE };
    Lane::from_bits(base.saturating_add(distance))
}
