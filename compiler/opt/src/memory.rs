//! The accesses of a function to writable memory, in text order, for the passes that remove them.
//!
//! Control flow is structured, so all that can run between a point and one that it dominates lies
//! between them in the text, or later in a loop that holds only the second.

mod place;

use std::ops::Range;

use shakedown_ir::{Construct, Function, Jump, Memory, Opcode, Root, Shader, Value, WalkStep};

pub(crate) use place::{Index, Place, Space};

/// How many accesses are compared with each, which keeps the passes linear.
pub(crate) const WINDOW: usize = 64;

/// The two groups of variables that may overlap each other. Any other variable is a group by itself.
const BUFFERS: usize = 0;
const SHARED_BLOCKS: usize = 1;

/// A place in the text.
pub(crate) type TextPosition = u32;

/// A load, a store or an atomic operation.
pub(crate) struct Access {
    pub(crate) instruction: Value,
    pub(crate) place: Place,
    pub(crate) time: TextPosition,
    pub(crate) space: Space,
    /// Accesses can overlap only if they are in one group.
    pub(crate) group: usize,
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    /// The index of the innermost loop around it.
    pub(crate) in_loop: Option<usize>,
    /// Control that is in the same loop from this time on is sure to get here.
    pub(crate) inevitable_since: TextPosition,
}

impl Access {
    /// Whether its bytes can also be read as another type: in a buffer or a shared block.
    pub(crate) fn has_layout(&self) -> bool {
        matches!(self.group, BUFFERS | SHARED_BLOCKS)
    }
}

struct Loop {
    times: Range<TextPosition>,
    parent: Option<usize>,
    outermost: usize,
}

#[derive(Default)]
pub(crate) struct Timeline {
    pub(crate) accesses: Vec<Access>,
    /// The indices of the accesses, sorted by group and then by time.
    by_group: Vec<usize>,
    loops: Vec<Loop>,
    /// By space: when something may read or write all of it.
    fences: [Vec<TextPosition>; Space::COUNT],
}

impl Timeline {
    pub(crate) fn of(shader: &Shader, function: &Function) -> Self {
        let mut timeline = Self::default();
        // The start of each open list or of its last break or continue, and the last return.
        let (mut lists, mut left_at, mut returned_at) = (vec![0], vec![0], 0);
        let (mut time, mut in_loop) = (0, None);
        for step in function.walk(function.body()) {
            time += 1;
            match step {
                WalkStep::If(_) => lists.push(time),
                WalkStep::Else(_) => *lists.last_mut().expect("an if is open") = time,
                WalkStep::Loop(_) => {
                    lists.push(time);
                    left_at.push(0);
                    in_loop = Some(timeline.open_loop(time, in_loop));
                }
                WalkStep::End(construct) => {
                    lists.pop();
                    if let (Construct::Loop(_), Some(index)) = (construct, in_loop) {
                        left_at.pop();
                        timeline.loops[index].times.end = time;
                        in_loop = timeline.loops[index].parent;
                    }
                }
                WalkStep::Block(block) => {
                    let since = lists[lists.len() - 1].max(left_at[left_at.len() - 1]);
                    for value in function.instructions(block) {
                        time += 1;
                        timeline.note(
                            shader,
                            function,
                            value,
                            time,
                            in_loop,
                            since.max(returned_at),
                        );
                    }
                    match function.jump(block) {
                        Some(Jump::Return | Jump::Discard) => returned_at = time,
                        Some(_) => *left_at.last_mut().expect("a loop is open") = time,
                        None => {}
                    }
                }
            }
        }
        timeline.by_group = (0..timeline.accesses.len()).collect();
        timeline.by_group.sort_by_key(|&index| timeline.accesses[index].group);
        timeline
    }

    fn open_loop(&mut self, time: TextPosition, parent: Option<usize>) -> usize {
        let index = self.loops.len();
        let outermost = parent.map_or(index, |parent| self.loops[parent].outermost);
        self.loops.push(Loop { times: time..time, parent, outermost });
        index
    }

    fn note(
        &mut self,
        shader: &Shader,
        function: &Function,
        instruction: Value,
        time: TextPosition,
        in_loop: Option<usize>,
        inevitable_since: TextPosition,
    ) {
        let opcode = function[instruction].opcode();
        let fenced = fenced_by(shader, opcode);
        if !fenced.is_empty() {
            for (space, _) in Space::GLOBAL.into_iter().filter(|it| fenced.contains(it.1)) {
                self.fences[space as usize].push(time);
            }
        }
        let (root, reads, writes) = match *opcode {
            Opcode::Load(root) => (root, true, false),
            Opcode::Store(root) => (root, false, true),
            Opcode::Atomic(_, root) => (root, true, true),
            _ => return,
        };
        let Some(space) = Space::of(shader, root) else { return };
        let group = match root {
            _ if space == Space::Buffer => BUFFERS,
            Root::Global(id) if shader.globals[id].may_alias() => SHARED_BLOCKS,
            Root::Global(id) => 2 * id.index() + 2,
            Root::Local(id) => 2 * id.index() + 3,
        };
        let place = Place::new(shader, root, &function[instruction]);
        let access = Access {
            instruction,
            place,
            time,
            space,
            group,
            reads,
            writes,
            in_loop,
            inevitable_since,
        };
        self.accesses.push(access);
    }

    /// The accesses of `group` within `times`, in order.
    pub(crate) fn during(
        &self,
        group: usize,
        times: Range<TextPosition>,
    ) -> impl ExactSizeIterator<Item = &Access> {
        let [start, end] = [times.start, times.end].map(|time| {
            self.by_group.partition_point(|&index| {
                (self.accesses[index].group, self.accesses[index].time) < (group, time)
            })
        });
        self.by_group[start..end.max(start)].iter().map(|&index| &self.accesses[index])
    }

    pub(crate) fn has_fence(&self, space: Space, times: Range<TextPosition>) -> bool {
        let fences = &self.fences[space as usize];
        let first = fences.partition_point(|&time| time < times.start);
        fences.get(first).is_some_and(|&time| time < times.end)
    }

    /// The end of the outermost loop that holds `access` and starts after `since`. That of a loop
    /// further out serves too, and bounds the search in a deep nest.
    pub(crate) fn horizon(&self, access: &Access, since: TextPosition) -> TextPosition {
        let around = std::iter::successors(access.in_loop, |&index| self.loops[index].parent);
        let later = around.take_while(|&index| self.loops[index].times.start > since);
        match later.take(WINDOW).enumerate().last() {
            None => access.time,
            Some((depth, index)) if depth + 1 < WINDOW => self.loops[index].times.end,
            Some((_, index)) => self.loops[self.loops[index].outermost].times.end,
        }
    }

    /// The earliest point in the text that can run after `access`.
    pub(crate) fn earliest_after(&self, access: &Access) -> TextPosition {
        let outermost = access.in_loop.map(|index| &self.loops[self.loops[index].outermost]);
        outermost.map_or(access.time, |it| it.times.start)
    }
}

/// What an instruction may read or write as a whole, or other invocations may while it runs.
fn fenced_by(shader: &Shader, opcode: &Opcode) -> Memory {
    if let Opcode::Load(_) | Opcode::Store(_) = opcode {
        return Memory::empty();
    }
    let behavior = shader.behavior(opcode);
    behavior.reads | behavior.writes
}
