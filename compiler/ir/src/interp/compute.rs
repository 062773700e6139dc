//! Runs compute shaders: one subgroup after the other, from barrier to barrier.

use super::code::{Code, Request};
use super::invocation::Invocation;
use super::machine::Machine;
use super::seat::Seat;
use super::subgroup::{Tangle, check_descriptor};
use super::{Lookup, MAX_LANES, MAX_SUBGROUP_SIZE, Resources, Setup, Trap, translate};
use crate::{Lane, Shader, Stage};

const USUAL_SUBGROUP_SIZE: u32 = 32;

/// What answers look-ups, as [`Host::look_up`](super::Host::look_up) does.
pub type Textures<'a> = &'a mut dyn FnMut(&Lookup<&[Lane]>) -> [Lane; 4];

/// A compute shader made ready to run, any number of times.
pub struct Executable {
    code: Code,
    local_size: [u32; 3],
    group_size: u32,
    subgroup_size: u32,
    /// How many invocations are in progress at once.
    frame_count: usize,
}

impl Executable {
    /// Translates a linked compute shader, which must be valid IR.
    pub fn new(shader: &Shader) -> Result<Self, Trap> {
        Self::with_setup(shader, None)
    }

    /// Likewise, for a Vulkan pipeline if there is a `setup`.
    pub fn with_setup(shader: &Shader, setup: Option<&Setup>) -> Result<Self, Trap> {
        if shader.stage != Stage::Compute {
            return Err(Trap::Unsupported("a dispatch without a compute shader"));
        }
        let main = shader.entry_point.ok_or(Trap::Malformed("it has no entry point"))?;
        let code = translate::translate(shader, main, setup)?;
        let local_size = code.local_size.ok_or(Trap::Malformed("it has no local size"))?;
        let group_size = local_size.into_iter().fold(1, u32::saturating_mul);
        if group_size == 0 {
            return Err(Trap::Malformed("its work group is empty"));
        }
        let subgroup_size = setup.and_then(|it| it.subgroup_size).unwrap_or(USUAL_SUBGROUP_SIZE);
        if !subgroup_size.is_power_of_two() || subgroup_size > MAX_SUBGROUP_SIZE {
            return Err(Trap::Unsupported("subgroups whose size is no power of two up to 128"));
        }
        let frame_count = match (code.has_barrier, code.has_meetings) {
            (true, _) => group_size,
            (false, true) => group_size.min(subgroup_size),
            (false, false) => 1,
        } as usize;
        let frames = code.frame.len().saturating_mul(frame_count);
        if frames.saturating_add(code.shared_scalars + code.uniforms.len()) > MAX_LANES {
            return Err(Trap::TooLarge);
        }
        Ok(Self { code, local_size, group_size, subgroup_size, frame_count })
    }

    /// Runs `groups` work groups, and returns the fuel used: about one unit per instruction, and
    /// more for one that moves an aggregate. After a trap, `resources` keep what was written.
    pub fn dispatch(
        &self,
        resources: &mut Resources,
        groups: [u32; 3],
        fuel: u64,
    ) -> Result<u64, Trap> {
        if self.code.has_lookups {
            return Err(Trap::Unsupported("textures in compute shaders"));
        }
        self.dispatch_with(resources, &mut |_| [Lane::POISON; 4], groups, fuel)
    }

    /// Likewise, with textures.
    pub fn dispatch_with(
        &self,
        resources: &mut Resources,
        textures: Textures<'_>,
        groups: [u32; 3],
        fuel: u64,
    ) -> Result<u64, Trap> {
        let Self { ref code, local_size, group_size, subgroup_size, frame_count } = *self;
        let uniforms = code.uniform_values(resources);
        let machine = Machine::new(code, &uniforms, resources, fuel);
        let mut run = Run { code, machine, textures, subgroup_size };
        let mut invocations: Vec<_> = (0..frame_count).map(|_| Invocation::new(code)).collect();
        for group in grid(groups) {
            run.machine.start_group()?;
            let mut started = 0;
            for (index, local) in (0..=u32::MAX).zip(grid(local_size)) {
                let invocation = &mut invocations[started];
                invocation.restart_at(groups, group, local_size, local);
                let seat = Seat { index, group_size, subgroup_size };
                seat.fill(&code.subgroup_inputs, &mut invocation.frame);
                run.go_on(invocation)?;
                started += 1;
                if started == frame_count || index == group_size - 1 {
                    run.finish(&mut invocations[..std::mem::take(&mut started)])?;
                }
            }
        }
        Ok(fuel - run.machine.fuel)
    }
}

/// One dispatch.
struct Run<'a, 'b> {
    code: &'a Code,
    machine: Machine<'a>,
    textures: Textures<'b>,
    subgroup_size: u32,
}

impl Run<'_, '_> {
    /// Runs an invocation until it needs others, or ends.
    fn go_on(&mut self, invocation: &mut Invocation) -> Result<(), Trap> {
        self.machine.run(invocation)?;
        while let Some(&Request::Lookup { to, lookup }) = invocation.request(self.code) {
            invocation.look_up(to, lookup, self.textures);
            self.machine.run(invocation)?;
        }
        Ok(())
    }

    /// Takes whole subgroups that have started to their end.
    fn finish(&mut self, invocations: &mut [Invocation]) -> Result<(), Trap> {
        loop {
            if self.code.has_meetings {
                let mut subgroups = invocations.chunks_mut(self.subgroup_size as usize);
                subgroups.try_for_each(|subgroup| self.reach_barrier(subgroup))?;
            }
            if !Invocation::are_at_a_barrier(invocations)? {
                return Ok(());
            }
            invocations.iter_mut().try_for_each(|invocation| self.go_on(invocation))?;
        }
    }

    fn reach_barrier(&mut self, subgroup: &mut [Invocation]) -> Result<(), Trap> {
        while let Some(tangle) = Tangle::furthest_behind(subgroup)
            && let Some(request) = subgroup[tangle.first()].request(self.code)
        {
            self.machine.burn_for_lanes(subgroup.len())?;
            match request {
                Request::Collective(it) => it.run(subgroup, tangle, self.subgroup_size),
                &Request::SameDescriptor(slot) => {
                    check_descriptor(subgroup, tangle, slot).map(drop)?
                }
                _ => {}
            }
            tangle.members().try_for_each(|number| self.go_on(&mut subgroup[number]))?;
        }
        Ok(())
    }
}

/// Every position below `size`, with x changing fastest.
fn grid(size: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    // Without this, an empty row would be visited 2^64 times at no cost in fuel.
    let [width, height, depth] = if size.contains(&0) { [0; 3] } else { size };
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}
