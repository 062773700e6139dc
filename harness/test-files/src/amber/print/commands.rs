//! Goes through a test's commands: some become commands, and others part of a declaration.

use super::{PIPELINE, Printer};
use crate::amber::names::{BUFFER, TOPOLOGIES, word};
use crate::amber::number::{spell, step};
use crate::words::Spaced;
use crate::{Capability, Command, Directive, Draw, FramebufferRole, Scalar, Setting};

impl<'a> Printer<'a> {
    pub(super) fn commands(&mut self) {
        self.note_probed_types();
        let is_probe = |command: &Command| matches!(command, Command::ProbeBuffer { .. });
        let test = self.test;
        for row in test.script.chunk_by(|a, b| is_probe(&a.command) && is_probe(&b.command)) {
            match &row[0].command {
                command if is_probe(command) => self.expect_values(row),
                command if self.command(command).is_none() => self.commands.unsupported(command),
                _ => {}
            }
        }
    }

    /// None if a script cannot say it.
    fn command(&mut self, command: &'a Command) -> Option<()> {
        match *command {
            Command::Link { succeeds: true }
            | Command::NoEffect(_)
            | Command::BindImage { .. }
            | Command::Set(Setting::Enable(Capability::ProgramPointSize, true)) => {}
            Command::Directive(Directive::Pass(_)) => self.commands.line(command),
            Command::CreateBuffer { binding, size } => self.create_buffer(binding, size)?,
            Command::WriteBuffer { binding, offset, value } => {
                self.write(binding, offset, value)?
            }
            Command::WriteAddress { binding, offset, target, target_offset } => {
                self.buffers.get_mut(&target)?.is_used = true;
                self.buffers.get_mut(&binding)?.note_address(offset);
                let target = format!("{BUFFER}{target} IDX {target_offset}");
                self.commands
                    .own_line(format_args!("ADDRESS {BUFFER}{binding} IDX {offset} OF {target}"));
            }
            Command::CreateTexture { unit, ref texture } => self.create_image(unit, texture)?,
            Command::BindFramebuffer { role, ref units } => {
                units.iter().all(|unit| self.images.contains_key(unit)).then_some(())?;
                if role != FramebufferRole::Read {
                    self.draw_units = units;
                }
                if role != FramebufferRole::Draw {
                    self.read_unit = units.first().copied();
                }
            }
            Command::Set(Setting::Enable(Capability::DepthTest, is_on)) => self.tests_depth = is_on,
            Command::Tolerance(tolerance) => self.tolerance = tolerance,
            Command::ClearColor(color) => {
                let steps = color.into_iter().map(step).collect::<Option<Vec<_>>>()?;
                self.has_clear_values[0] = true;
                self.commands.line(format_args!("CLEAR_COLOR {PIPELINE}{}", Spaced(&steps)));
            }
            Command::ClearDepth(depth) => {
                self.has_clear_values[1] = true;
                let depth = spell(Scalar::Float(depth));
                self.commands.line(format_args!("CLEAR_DEPTH {PIPELINE} {depth}"));
            }
            Command::Clear => {
                let [has_color, has_depth] = self.has_clear_values;
                (has_color && (has_depth || !self.test.scene().has_depth)).then_some(())?;
                self.attach(true)?;
                self.commands.line(format_args!("CLEAR {PIPELINE}"));
            }
            Command::Compute(groups) => self.run(&Spaced(&groups).to_string()),
            Command::Draw(draw) => self.draw(draw)?,
            Command::ProbePixels { area, ref color } => self.expect_pixels(area, color)?,
            Command::ProbeDepth { position, depth } => self.expect_depth(position, depth)?,
            Command::ProbeTexel { unit, position, ref bounds } => {
                self.expect_texel(unit, position, bounds)?
            }
            _ => return None,
        }
        Some(())
    }

    fn run(&mut self, arguments: &str) {
        self.has_started = true;
        self.buffers.values_mut().for_each(|buffer| buffer.fresh_views.clear());
        self.commands.line(format_args!("RUN {PIPELINE}{arguments}"));
    }

    fn draw(&mut self, draw: Draw) -> Option<()> {
        self.attach(false)?;
        (*self.drawn_with_depth.get_or_insert(self.tests_depth) == self.tests_depth)
            .then_some(())?;
        let arguments = match draw {
            Draw::Rect { rect, is_in_pixels, instances: 1 } => {
                // Amber draws no rectangle with a pipeline that has two vertex buffers.
                let mut all = self.test.script.iter().map(|step| &step.command);
                let has_data = all.any(|it| matches!(it, Command::Draw(Draw::Arrays { .. })));
                (!has_data || self.test.vertex_data.columns.len() < 2).then_some(())?;
                let size = self.framebuffer_size();
                let pixels = [0, 1, 2, 3].map(|at| match is_in_pixels {
                    true => rect[at],
                    false => (rect[at] + f32::from(at < 2)) / 2.0 * size[at % 2] as f32,
                });
                let whole @ [x, y, width, height] = pixels.map(|it| it as i32);
                (whole.map(|it| it as f32) == pixels).then_some(())?;
                format!(" DRAW_RECT POS {x} {y} SIZE {width} {height}")
            }
            Draw::Arrays { topology, first, count: count @ 1.., instances: instances @ 1.. } => {
                let (topology, end) = (word(TOPOLOGIES, topology)?, first.checked_add(count)?);
                let data = &self.test.vertex_data;
                (data.columns.is_empty() || end as usize <= data.rows.len()).then_some(())?;
                self.vertex_count = self.vertex_count.max(Some(end));
                let instances = Some(instances).filter(|&it| it > 1);
                let instances = instances.map(|it| format!(" INSTANCE_COUNT {it}"));
                let instances = instances.unwrap_or_default();
                format!(" DRAW_ARRAY AS {topology} START_IDX {first} COUNT {count}{instances}")
            }
            _ => return None,
        };
        self.run(&arguments);
        Some(())
    }
}
