//! The signals that end a command in good order.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// A flag that each of them sets. One that is ignored, as under `nohup`, stays ignored.
pub(crate) fn stop_flag() -> Result<Arc<AtomicBool>> {
    let (stop, ignored) = (Arc::default(), ignored().unwrap_or(0));
    for signal in [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|it| ignored >> (it - 1) & 1 == 0) {
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    Ok(stop)
}

/// A bit for each signal, from 1 on. Asking `sigaction` would take `unsafe`.
fn ignored() -> Option<u128> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}
