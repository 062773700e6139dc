//! Moves writes and probes with the members of buffer blocks, and fits the sizes of buffers.

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_reference::{Binding, Member, Program};
use shakedown_test_files::{Command, Scalar};

use super::path::{self, PathChange};
use crate::numbers::{script_kind, script_number};

/// Drivers may round the least size of a block up to that of a `vec4`.
const GRANULE: u32 = 16;

/// A buffer block, or one element of an array of them.
#[derive(PartialEq)]
struct Buffer {
    name: String,
    element: u32,
    binding: u32,
    /// Its bytes before any run-time array, and those of that array.
    fixed: u32,
    tail: Option<u32>,
    /// Named without the block.
    members: Vec<Member>,
}

/// Where the members of all buffer blocks lie.
#[derive(PartialEq)]
pub struct BufferLayout {
    buffers: Vec<Buffer>,
    /// By binding and offset: the index of a buffer, of its member, and of the component.
    cells: FxHashMap<(u32, u32), (usize, usize, usize)>,
}

impl BufferLayout {
    /// The members of a larger buffer are not listed, so its commands stay as they are.
    pub const MAX_BYTES: u32 = 1 << 16;

    /// The layout that `script` assumes, unless a buffer is too large. A program for Vulkan must
    /// have been bound to its pipeline.
    pub fn of(program: &Program, script: &[Command]) -> Option<Self> {
        Self::new(program, |buffer| {
            let size = script.iter().find_map(|command| match *command {
                Command::CreateBuffer { binding, size } if binding == buffer.binding => Some(size),
                _ => None,
            });
            size.unwrap_or(0).saturating_sub(buffer.fixed)
        })
    }

    fn new(program: &Program, tail: impl Fn(&Buffer) -> u32) -> Option<Self> {
        let mut layout = Self { buffers: Vec::new(), cells: FxHashMap::default() };
        for block in program.blocks() {
            let Binding::Storage(binding) = block.binding else { continue };
            let (name, element, fixed) = (block.name.clone(), block.element, block.size);
            let mut buffer = Buffer { name, element, binding, fixed, tail: None, members: vec![] };
            let size =
                Some(fixed.saturating_add(tail(&buffer))).filter(|&it| it <= Self::MAX_BYTES)?;
            buffer.tail = block.has_runtime_array.then_some(size - fixed);
            buffer.members = program.members(block, size);
            let prefix = format!("{}.", block.name);
            for (index, member) in buffer.members.iter_mut().enumerate() {
                member.name = member.name.strip_prefix(&prefix).unwrap_or(&member.name).to_owned();
                for (component, offset) in member.offsets().enumerate() {
                    layout
                        .cells
                        .insert((binding, offset), (layout.buffers.len(), index, component));
                }
            }
            layout.buffers.push(buffer);
        }
        Some(layout)
    }

    /// The path of the member that holds a place, and which component of it that is.
    pub fn name(&self, binding: u32, offset: u32) -> Option<(&str, usize)> {
        let &(buffer, member, component) = self.cells.get(&(binding, offset))?;
        Some((&self.buffers[buffer].members[member].name, component))
    }

    /// `script` with the first contents of each block written component by component. AmberScript
    /// gives them as numbers of one type, which could not move with the members.
    pub fn retype(&self, script: &[Command]) -> Vec<Command> {
        let is_run = |it: &Command| matches!(it, Command::Compute(_) | Command::Draw(_));
        let (setup, rest) = script.split_at(script.iter().position(is_run).unwrap_or(script.len()));
        let mut typed = FxHashSet::from_iter(self.buffers.iter().map(|buffer| buffer.binding));
        typed.retain(|binding| !targets(script).contains(binding));
        let is_typed = |binding| typed.contains(&binding);
        let mut bytes = FxHashMap::default();
        for command in setup {
            if let Command::WriteBuffer { binding, offset, value } = *command {
                let own =
                    value.to_bits().to_le_bytes().into_iter().take(value.kind().size() as usize);
                bytes.extend((offset..).map(|at| (binding, at)).zip(own));
            }
        }
        let mut retyped = Vec::new();
        for command in setup {
            match *command {
                Command::WriteBuffer { binding, .. } if is_typed(binding) => {}
                Command::CreateBuffer { binding, size } if is_typed(binding) => {
                    retyped.push(command.clone());
                    let mut cells =
                        Vec::from_iter(self.cells.iter().filter(|it| it.0.0 == binding));
                    cells.sort();
                    for (&(_, offset), &(buffer, member, _)) in cells {
                        let kind = script_kind(self.buffers[buffer].members[member].ty.scalar);
                        let own =
                            (offset..offset + kind.size()).map(|at| bytes.get(&(binding, at)));
                        let bits =
                            own.rfold(0, |all, byte| all << 8 | u64::from(*byte.unwrap_or(&0)));
                        if bits != 0 && offset + kind.size() <= size {
                            let value = Scalar::from_bits(kind, bits);
                            retyped.push(Command::WriteBuffer { binding, offset, value });
                        }
                    }
                }
                _ => retyped.push(command.clone()),
            }
        }
        [&retyped, rest].concat()
    }

    fn has_aliases(&self) -> bool {
        let shared =
            |one: &Buffer| self.buffers.iter().filter(|it| it.binding == one.binding).count();
        self.buffers.iter().any(|buffer| shared(buffer) > 1)
    }

    /// Moves the writes and probes in `commands` to where the members lie in the edited `program`, and
    /// fits the buffers' sizes. `None` if two blocks have come to share a buffer.
    pub fn refit(
        &self,
        commands: Vec<Command>,
        program: &Program,
        paths: &[PathChange],
    ) -> Option<Vec<Command>> {
        let is_heir = |old: &Buffer, new: &Buffer| {
            // On Vulkan the number of a buffer is the script's, and no edit changes it.
            let place = |it: &Buffer| if program.is_vulkan() { it.binding } else { it.element };
            place(old) == place(new) && path::rewrite(&old.name, paths).as_ref() == Some(&new.name)
        };
        let after =
            Self::new(program, |new| match self.buffers.iter().find(|old| is_heir(old, new)) {
                Some(old) => old.tail.unwrap_or(old.fixed.saturating_sub(new.fixed)),
                None => 0,
            });
        let Some(after) = after.filter(|after| after != self) else { return Some(commands) };
        if after.has_aliases() && !self.has_aliases() {
            return None;
        }
        let heir = |old: &Buffer| after.buffers.iter().find(|new| is_heir(old, new));
        let mut members = FxHashMap::default();
        for buffer in &after.buffers {
            members
                .extend(buffer.members.iter().map(|it| ((buffer.binding, it.name.as_str()), it)));
        }
        // The members of a block that was merged into another are found by their names.
        let successor = |(buffer, member, _): (usize, usize, usize)| {
            let buffer = &self.buffers[buffer];
            let name = path::rewrite(&buffer.members[member].name, paths)?;
            let homes = heir(buffer).map_or(&after.buffers[..], std::slice::from_ref);
            homes
                .iter()
                .find_map(|it| Some((it.binding, *members.get(&(it.binding, name.as_str()))?)))
        };
        let mut moved = Vec::new();
        let targets = targets(&commands);
        let is_loose = |binding, offset| {
            targets.contains(&binding) && !self.cells.contains_key(&(binding, offset))
        };
        for command in commands {
            match command {
                Command::WriteBuffer { binding, offset, .. }
                | Command::WriteAddress { binding, offset, .. }
                | Command::ProbeBuffer { binding, offset, .. }
                    if is_loose(binding, offset) =>
                {
                    moved.push(command);
                }
                Command::WriteAddress { binding, offset, target, target_offset } => {
                    if let Some(&cell) = self.cells.get(&(binding, offset))
                        && let Some((binding, member)) = successor(cell)
                        && member.ty == self.buffers[cell.0].members[cell.1].ty
                        && let Some(offset) = member.offsets().nth(cell.2)
                    {
                        moved.push(Command::WriteAddress {
                            binding,
                            offset,
                            target,
                            target_offset,
                        });
                    }
                }
                Command::CreateBuffer { binding, size } => {
                    let old = self.buffers.iter().filter(|old| old.binding == binding);
                    let sizes = old.filter_map(heir).map(|new| match new.tail {
                        Some(tail) => (new.fixed + tail, new.binding),
                        None => (new.fixed.next_multiple_of(GRANULE), new.binding),
                    });
                    let sizes = sizes.chain(targets.contains(&binding).then_some((size, binding)));
                    moved.extend(
                        sizes.max().map(|(size, binding)| Command::CreateBuffer { binding, size }),
                    );
                }
                Command::WriteBuffer { binding, offset, .. }
                | Command::ProbeBuffer { binding, offset, .. } => {
                    if let Some(&cell) = self.cells.get(&(binding, offset))
                        && let Some((binding, member)) = successor(cell)
                    {
                        let old = &self.buffers[cell.0].members[cell.1];
                        moved.extend(relocate(&command, old, cell.2, binding, member));
                    }
                }
                other => moved.push(other),
            }
        }
        Some(moved)
    }
}

/// The buffers that are reached by address. What is read there lies where no block says.
fn targets(script: &[Command]) -> FxHashSet<u32> {
    let targets = script.iter().filter_map(|command| match *command {
        Command::WriteAddress { target, .. } => Some(target),
        _ => None,
    });
    targets.collect()
}

/// A write or probe of one component of `old`, for `new`. Further components go with the first.
fn relocate(
    command: &Command,
    old: &Member,
    component: usize,
    to: u32,
    new: &Member,
) -> Vec<Command> {
    let is_wanted = |index| index == component || (component == 0 && index >= old.ty.components());
    let offsets = new.offsets().enumerate().filter(|&(index, _)| is_wanted(index));
    let copies = offsets.map(|(_, at)| {
        let mut command = command.clone();
        if let Command::WriteBuffer { binding, offset, value }
        | Command::ProbeBuffer { binding, offset, value, .. } = &mut command
        {
            (*binding, *offset) = (to, at);
            if old.ty.scalar != new.ty.scalar {
                *value = script_number(value.to_f64(), new.ty.scalar);
            }
        }
        command
    });
    copies.collect()
}
