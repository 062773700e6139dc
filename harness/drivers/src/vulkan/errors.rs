//! Hears the errors that a driver's compiler reports while it makes a pipeline.
//!
//! A release build of Mesa goes on after its IR has failed validation, and makes the pipeline. If it
//! aborts instead, it first buries the reason under a listing of the program. So the first error ends
//! the process, as an assertion would, and one bug has the same last words in every build.

use std::ffi::{CStr, c_char, c_void};
use std::io::{self, Write};
use std::process;

use ash::ext::debug_report;
use ash::prelude::VkResult;
use ash::vk;

use super::instance::Instance;

/// Only the end of a dead process's output is kept.
const MAX_CHARACTERS: usize = 800;

/// While it lives, an error that the driver reports aborts the process.
pub(super) struct AbortOnError<'a> {
    calls: &'a debug_report::Instance,
    callback: vk::DebugReportCallbackEXT,
}

impl<'a> AbortOnError<'a> {
    /// `None` if the instance has no way to report errors.
    pub(super) fn new(instance: &'a Instance) -> VkResult<Option<Self>> {
        let Some(calls) = &instance.reports else { return Ok(None) };
        let info = vk::DebugReportCallbackCreateInfoEXT::default()
            .flags(vk::DebugReportFlagsEXT::ERROR)
            .pfn_callback(Some(hear));
        #[expect(deprecated, reason = "RADV's compiler reports nothing to VK_EXT_debug_utils")]
        // SAFETY: the instance has the extension, and the callback needs no data.
        let callback = unsafe { calls.create_debug_report_callback(&info, None) }?;
        Ok(Some(Self { calls, callback }))
    }
}

impl Drop for AbortOnError<'_> {
    fn drop(&mut self) {
        #[expect(deprecated, reason = "it belongs to the call that made the callback")]
        // SAFETY: the callback is this instance's, and no call of the driver is under way.
        unsafe {
            self.calls.destroy_debug_report_callback(self.callback, None)
        }
    }
}

unsafe extern "system" fn hear(
    _: vk::DebugReportFlagsEXT,
    _: vk::DebugReportObjectTypeEXT,
    _object: u64,
    _location: usize,
    _code: i32,
    source: *const c_char,
    message: *const c_char,
    _: *mut c_void,
) -> vk::Bool32 {
    let [source, message] = [source, message].map(|text| match text.is_null() {
        true => String::new(),
        // SAFETY: Vulkan passes strings that end with a zero, and last for the call.
        false => unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned(),
    });
    if is_of_compiler(&source, &message) {
        let _ = writeln!(io::stderr(), "\nthe driver reports an error: {}", one_line(&message));
        process::abort();
    }
    vk::FALSE
}

/// The validation layer speaks of the caller. An error code, such as that for a lack of memory, is
/// judged when the call returns it.
fn is_of_compiler(source: &str, message: &str) -> bool {
    source != "Validation" && !message.contains("VK_ERROR_")
}

/// The broken rule, and then all of `message` in quotes, which a signature leaves out.
fn one_line(message: &str) -> String {
    let shorten = |text: &str| -> String {
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        words.replace(['`', '"'], "'").chars().take(MAX_CHARACTERS).collect()
    };
    let (rule, whole) = (shorten(rule(message)), shorten(message));
    if rule == whole { rule } else { format!("{rule}: `{whole}`") }
}

/// The part of `message` that names no instruction of the shader.
fn rule(message: &str) -> &str {
    let mut lines = message.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    if first != "ACO ERROR:" {
        return first;
    }
    let mut lines = lines.skip_while(|line| line.starts_with("In file "));
    let line = match lines.next().unwrap_or(first) {
        // The instruction comes first, unless the error is at the start of a block.
        place if place.starts_with("RA error found") => {
            lines.find(|line| line.starts_with(char::is_uppercase)).unwrap_or(place)
        }
        line => line,
    };
    line.split(": ").next().unwrap_or(line).trim_end_matches(':')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rule_is_told_from_the_instruction() {
        let aco = |text| format!("ACO ERROR:\n    In file aco_validate.cpp:99\n    {text}\n");
        for (message, expected) in [
            (aco("Too many SGPRs: v1: %7 = v_add_f32 %1, %2"), "Too many SGPRs"),
            (
                aco("RA error found at instruction in BB3:\ns1: %7:s[0] = s_mov_b32 0\n\
                    Operand 0 is taken in BB2:\nv1: %1 = p_phi"),
                "Operand 0 is taken in BB2",
            ),
            (aco("RA error found at instruction in BB3:\nNo register"), "No register"),
            ("\nerror: bad IR\n%1 = add".into(), "error: bad IR"),
        ] {
            assert_eq!(rule(&message), expected);
        }
        assert_eq!(one_line("bad `x`\n  at \"y\""), "bad 'x': `bad 'x' at 'y'`");
        assert!(one_line(&"long\n".repeat(9999)).len() < 2 * MAX_CHARACTERS);
    }
}
