//! Runs vertex, geometry and fragment shaders.
//!
//! An invocation pauses at each [`Request`]. A subgroup has four places, which a quad fills. A
//! vertex or a primitive is alone in its subgroup.

use rustc_hash::FxHashMap;

use super::code::{Action, Code, LaneRange, Request, Slot};
use super::invocation::Invocation;
use super::machine::Machine;
use super::seat::Seat;
use super::subgroup::{QUAD, Tangle, check_descriptor};
use super::{Host, MAX_LANES, Port, Resources, Setup, Trap, translate};
use crate::{Lane, Shader, Stage};

/// A vertex, geometry or fragment shader made ready to run, any number of times.
pub struct DrawingStage {
    code: Code,
    /// Present in a geometry shader.
    max_vertices: Option<u32>,
    uniforms: Vec<Lane>,
    invocations: Vec<Invocation>,
    outputs: Vec<Lane>,
    descriptors: Descriptors,
}

/// By place outside loops, the descriptor that this draw has used there without marking it.
type Descriptors = FxHashMap<Vec<u32>, u64>;

impl DrawingStage {
    /// Translates a linked stage, which must be valid IR.
    pub fn new(shader: &Shader) -> Result<Self, Trap> {
        Self::with_setup(shader, None)
    }

    /// Likewise, for a Vulkan pipeline if there is a `setup`.
    pub fn with_setup(shader: &Shader, setup: Option<&Setup>) -> Result<Self, Trap> {
        match shader.stage {
            Stage::Vertex | Stage::Geometry | Stage::Fragment => {}
            Stage::TessControl | Stage::TessEvaluation => {
                return Err(Trap::Unsupported("tessellation"));
            }
            Stage::Task
            | Stage::Mesh
            | Stage::RayGeneration
            | Stage::Intersection
            | Stage::AnyHit
            | Stage::ClosestHit
            | Stage::Miss
            | Stage::Callable => return Err(Trap::Unsupported("mesh and ray tracing pipelines")),
            Stage::Compute => return Err(Trap::Malformed("a compute shader cannot draw")),
        }
        let main = shader.entry_point.ok_or(Trap::Malformed("it has no entry point"))?;
        let code = translate::translate(shader, main, setup)?;
        // A helper that nothing needs may not run, since it may take a path that is undefined.
        let needs_others = code.exchanges_values || !code.subgroup_inputs.is_empty();
        let count = if shader.stage == Stage::Fragment && needs_others { QUAD as usize } else { 1 };
        if code.frame.len() * count + code.uniforms.len() > MAX_LANES {
            return Err(Trap::TooLarge);
        }
        Ok(Self {
            max_vertices: shader.layout.max_vertices,
            uniforms: code.uniforms.clone(),
            invocations: (0..count).map(|_| Invocation::new(&code)).collect(),
            outputs: Vec::new(),
            descriptors: Descriptors::default(),
            code,
        })
    }

    /// The inputs of which the code names any part.
    pub fn inputs(&self) -> &[Port] {
        &self.code.inputs.ports
    }

    /// The outputs of which the code names any part.
    pub fn outputs(&self) -> &[Port] {
        &self.code.outputs.ports
    }

    /// Whether a fragment needs its neighbours, so that each run is of a quad.
    pub fn needs_quads(&self) -> bool {
        self.invocations.len() > 1
    }

    /// Whether it calls `helperInvocationEXT`.
    pub fn asks_if_helper(&self) -> bool {
        self.code.actions.iter().any(|action| matches!(action, Action::IsHelper(_)))
    }

    /// Whether it may write to a buffer, an image or a counter.
    pub fn has_effects(&self) -> bool {
        self.code.actions.iter().any(Action::has_effect)
    }

    /// Starts a draw, and takes the default-block uniforms for all its runs.
    pub fn begin_draw(&mut self, resources: &Resources) {
        self.descriptors.clear();
        self.uniforms = self.code.uniform_values(resources);
    }

    /// Runs a quad if the stage needs that, and otherwise one invocation. `helpers` has a bit for
    /// each invocation that runs only for the derivatives of the others.
    pub fn run(
        &mut self,
        helpers: u8,
        resources: &mut Resources,
        host: &mut dyn Host,
        fuel: &mut u64,
    ) -> Result<(), Trap> {
        let mut run = Run {
            code: &self.code,
            machine: Machine::new(&self.code, &self.uniforms, resources, *fuel),
            invocations: &mut self.invocations,
            outputs: &mut self.outputs,
            descriptors: &mut self.descriptors,
            helpers,
            vertices_left: self.max_vertices,
            host,
        };
        let outcome = run.finish();
        *fuel = if outcome == Err(Trap::OutOfFuel) { 0 } else { run.machine.fuel };
        outcome
    }
}

/// One call of [`DrawingStage::run`].
struct Run<'a> {
    code: &'a Code,
    machine: Machine<'a>,
    invocations: &'a mut [Invocation],
    outputs: &'a mut Vec<Lane>,
    descriptors: &'a mut Descriptors,
    helpers: u8,
    /// How many more a geometry shader may emit. Any after those are dropped.
    vertices_left: Option<u32>,
    host: &'a mut dyn Host,
}

impl Run<'_> {
    fn finish(&mut self) -> Result<(), Trap> {
        let all = 0..self.invocations.len();
        all.clone().try_for_each(|number| self.start(number))?;
        while let Some(tangle) = Tangle::furthest_behind(self.invocations) {
            let request = self.invocations[tangle.first()].request(self.code);
            match request.expect("a drawing stage pauses only to ask") {
                Request::Collective(it) => it.run(self.invocations, tangle, QUAD),
                &Request::SameDescriptor(slot) => self.compare_descriptors(tangle, slot)?,
                request => {
                    let is_uniform = tangle.0.count_ones() == QUAD;
                    tangle.members().try_for_each(|it| self.answer(it, request, is_uniform))?;
                }
            }
            tangle.members().try_for_each(|number| self.go_on(number))?;
        }
        if self.vertices_left.is_some() {
            return Ok(());
        }
        for number in all {
            if !self.invocations[number].is_helper && !self.invocations[number].is_discarded {
                self.output(number, 0)?;
            }
        }
        Ok(())
    }

    /// Any invocations of a draw may share a subgroup. Only within one run is it known which round
    /// of a loop they are in, and what their subgroup operations give.
    fn compare_descriptors(&mut self, tangle: Tangle, slot: Slot) -> Result<(), Trap> {
        let Some(used) = check_descriptor(self.invocations, tangle, slot)? else { return Ok(()) };
        let (code, place) = (self.code, self.invocations[tangle.first()].paused_at());
        self.machine.burn_for_lanes(code.loops.len() * place.len())?;
        let is_in_loop = |next: &u32| code.loops.iter().any(|it| it.contains(&(next - 1)));
        if code.has_collectives || !code.subgroup_inputs.is_empty() || place.iter().any(is_in_loop)
        {
            return Ok(());
        }
        let earlier = *self.descriptors.entry(place.to_vec()).or_insert(used);
        if earlier == used { Ok(()) } else { Err(Trap::DivergentDescriptor) }
    }

    fn start(&mut self, number: usize) -> Result<(), Trap> {
        let (invocation, slots) = (&mut self.invocations[number], &self.code.inputs.slots);
        self.machine.burn_for_lanes(slots.len())?;
        for (port, &slot) in slots.iter().enumerate() {
            invocation.frame[slot as usize] = self.host.input(number, port, [0.0; 2]);
        }
        let seat = Seat { index: number as u32, group_size: QUAD, subgroup_size: QUAD };
        seat.fill(&self.code.subgroup_inputs, &mut invocation.frame);
        invocation.is_helper = self.helpers >> number & 1 == 1;
        invocation.restart();
        self.go_on(number)
    }

    fn go_on(&mut self, number: usize) -> Result<(), Trap> {
        match self.machine.run(&mut self.invocations[number]) {
            // This matters only if the others still need its values.
            Err(Trap::BranchOnPoison | Trap::WriteAtPoison)
                if self.invocations[number].is_helper =>
            {
                self.invocations[number].abandon();
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn output(&mut self, number: usize, stream: u32) -> Result<(), Trap> {
        let (frame, slots) = (&self.invocations[number].frame, &self.code.outputs.slots);
        self.outputs.clear();
        self.outputs.extend(slots.iter().map(|&slot| frame[slot as usize]));
        self.host.output(number, stream, self.outputs);
        self.machine.burn_for_lanes(slots.len())
    }

    fn answer(&mut self, number: usize, request: &Request, is_uniform: bool) -> Result<(), Trap> {
        match *request {
            Request::Wait | Request::Collective(_) | Request::SameDescriptor(_) => {}
            Request::EmitVertex { stream } => {
                let Some(left @ 1..) = &mut self.vertices_left else { return Ok(()) };
                *left -= 1;
                self.output(number, stream)?;
                for &slot in &self.code.outputs.slots {
                    self.invocations[number].frame[slot as usize] = Lane::POISON;
                }
            }
            Request::EndPrimitive { stream } => self.host.end_primitive(stream),
            Request::Lookup { to, lookup } => {
                self.invocations[number]
                    .look_up(to, lookup, &mut |it| self.host.look_up(number, it));
            }
            Request::Derivative { to, of, width, axis, is_coarse } => {
                let low = if is_coarse { 0 } else { number & !(1 << axis) };
                for (to, of) in to.range().zip(of..) {
                    let value =
                        |number: usize| self.invocations[number].frame[of as usize].real(width);
                    let difference =
                        || Some(Lane::from_real(value(low | 1 << axis)? - value(low)?, width));
                    self.invocations[number].frame[to] =
                        is_uniform.then(difference).flatten().into();
                }
            }
            Request::Interpolate { to, address, offset } => {
                self.interpolate(number, to, address, offset);
            }
        }
        Ok(())
    }

    fn interpolate(&mut self, number: usize, to: LaneRange, address: Slot, offset: Slot) {
        let frame = &mut self.invocations[number].frame;
        let slot = frame[address as usize].bits().and_then(|slot| Slot::try_from(slot).ok());
        let first = slot.and_then(|slot| self.code.inputs.slots.binary_search(&slot).ok());
        let offset = float(frame, offset).zip(float(frame, offset + 1));
        for (component, lane) in frame[to.range()].iter_mut().enumerate() {
            let value = |(first, (x, y))| self.host.input(number, first + component, [x, y]);
            *lane = first.zip(offset).map(value).into();
        }
    }
}

fn float(frame: &[Lane], slot: Slot) -> Option<f32> {
    frame[slot as usize].word().map(f32::from_bits)
}
