//! Live progress on standard error.

use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use crate::note;

/// How often progress is written when standard error is a log rather than a terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// One line that keeps changing, and is cleared when this is dropped.
pub(crate) struct StatusLine {
    bar: ProgressBar,
    last_logged: Instant,
}

impl StatusLine {
    pub(crate) fn new() -> Result<Self> {
        let style = ProgressStyle::with_template("{spinner} {wide_msg}")?;
        let bar = ProgressBar::new_spinner().with_style(style);
        bar.enable_steady_tick(Duration::from_millis(100));
        Ok(Self { bar, last_logged: Instant::now() })
    }

    pub(crate) fn show(&mut self, text: impl FnOnce() -> String) {
        if !self.bar.is_hidden() {
            self.bar.set_message(text());
        } else if self.last_logged.elapsed() >= LOG_INTERVAL {
            self.last_logged = Instant::now();
            note(&text());
        }
    }

    /// Writes a line that stays.
    pub(crate) fn note(&self, text: &str) {
        self.bar.suspend(|| note(text));
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
