//! Reduces a hang with a short time limit, since every success costs the whole of it.

use std::time::Duration;

use anyhow::Result;

use crate::files::Files;
use crate::search::Search;

/// The first short limit is this part of the real one, and at most the maximum.
const PART: u32 = 10;
const MAX_FIRST_LIMIT: Duration = Duration::from_secs(1);
/// The limit shrinks with the case, as the time to compile that does, but not below this.
const MIN_LIMIT: Duration = Duration::from_millis(250);
/// A limit that has taken a slow case for a hang grows so many times.
const GROWTH: u32 = 4;

/// A run of steps whose results cannot be trusted yet.
pub(crate) struct Haste {
    /// That of a case as large as the original.
    limit: Duration,
    /// The cases that have outlasted their short limit, in order.
    pub(crate) trail: Vec<Files>,
}

impl Haste {
    /// The limit for a case with this part of the original's size.
    pub(crate) fn limit(&self, part: f64) -> Duration {
        self.limit.mul_f64(part.min(1.0)).max(MIN_LIMIT.min(self.limit))
    }
}

/// Takes `steps` with ever longer limits, and tells whether one has led to a result that outlasts
/// the real limit too.
pub(crate) fn reduce(
    search: &mut Search,
    steps: &mut dyn FnMut(&mut Search) -> Result<()>,
) -> Result<bool> {
    let mut limit = (search.trials.time_limit / PART).min(MAX_FIRST_LIMIT);
    while !limit.is_zero() && limit < search.trials.time_limit {
        search.haste = Some(Haste { limit, trail: Vec::new() });
        let start = search.current.clone();
        let outcome = steps(search);
        let trail = search.haste.take().expect("no step ends the haste").trail;
        search.current = start;
        // Being out of time must not lose all that was gained.
        let time = search.clock.time.take();
        let is_right = keep_last_hang(search, &trail);
        search.clock.time = time;
        if outcome.and(is_right)? {
            return Ok(true);
        }
        search.forget_trials()?;
        limit = limit.saturating_mul(GROWTH);
    }
    Ok(false)
}

/// Goes on from a late case of `trail` that does hang, and tells whether that is the last. It
/// searches from the end, since a case that is merely slow takes much less time to refute.
fn keep_last_hang(search: &mut Search, trail: &[Files]) -> Result<bool> {
    let distances = (0..usize::BITS).map(|power| 1 << power);
    for index in distances.map_while(|distance| trail.len().checked_sub(distance)) {
        let case = &trail[index];
        if search.test(case)?.0.symptom == search.wanted {
            search.accept(case.clone())?;
            return Ok(index + 1 == trail.len());
        }
    }
    Ok(false)
}
