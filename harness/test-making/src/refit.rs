//! Fits a script's inputs and the places of its probes to shaders that have been edited.
//!
//! [`Refit`] deals with uniforms, directives, vertex data and pipelines, and [`BufferLayout`] with
//! buffers.
//! What the probes expect is left to [`refresh`](crate::probes::refresh).

mod buffers;
mod needs;
mod path;
mod pipeline;
mod uniforms;
mod vertices;

use shakedown_test_files::{Command, Directive};
use shakedown_typed_tree::{Storage, Unit};

pub use buffers::BufferLayout;
pub use path::PathChange;
pub use pipeline::drop_unbound;
pub use uniforms::sets_idle_uniform;
pub use vertices::drop_vertices;

/// An edit of a program, as its script sees it.
#[derive(Clone, Copy)]
pub struct Refit<'a> {
    /// The checked objects that the script was written for.
    pub old: &'a [&'a Unit],
    /// Those that it must fit.
    pub new: &'a [&'a Unit],
    /// What became of the names.
    pub paths: &'a [PathChange],
}

impl Refit<'_> {
    /// `script` with the new names and types, and without commands for what is gone.
    ///
    /// A command of `old_script` that named no known uniform even then stays as it is.
    pub fn commands(self, old_script: &[Command], script: &[Command]) -> Vec<Command> {
        let commands = script.iter().filter_map(|command| match command {
            Command::Uniform { name, .. } => {
                if uniforms::find(self.old.iter().copied(), Storage::Uniform, name).is_none()
                    && old_script.contains(command)
                {
                    return Some(command.clone());
                }
                uniforms::follow(self.new, &path::rewrite(name, self.paths)?, command)
            }
            Command::Directive(directive) => {
                let mut renamed = directive.clone();
                if let Directive::Bind { name, .. }
                | Directive::Expect { name, .. }
                | Directive::Absent { name, .. } = &mut renamed
                {
                    *name = path::rewrite(name, self.paths)?;
                }
                Some(Command::Directive(renamed))
            }
            _ => Some(command.clone()),
        });
        commands.collect()
    }
}
