//! The checks that need nothing but IR: of edits, passes, copies, the text form and the back end.

mod behaviour;
pub mod copies;
mod edits;
mod evidence;
mod observer;
mod outside;
mod passes;
mod running;
mod specialized;
mod spirv;
mod text_form;
mod validity;

pub use edits::check_edits;
pub use evidence::{diff, listing};
pub use observer::Observer;
pub use outside::{Graph, check_outside_graph, check_outside_pass};
pub use passes::{check_passes, run_pass};
pub use spirv::invalid_module;
pub use text_form::{check_text_form, read_back, same_text};
pub use validity::validate;
