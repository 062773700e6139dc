//! Reduces the cases of a campaign.

use std::ffi::OsString;
use std::path::Path;
use std::slice;
use std::time::Duration;

use anyhow::{Context, Result};
use shakedown_campaign::{Pool, REDUCED, Reducer, Target, best_case};

use crate::{Input, Output, Reduction, Test};

/// The reducer of a campaign.
pub struct BucketReducer {
    /// A program that calls [`serve`](crate::serve), and its arguments.
    pub helper: Vec<OsString>,
}

impl Reducer for BucketReducer {
    fn reduce(
        &self,
        folder: &Path,
        target: &Target,
        pool: &Pool,
        time: Duration,
        watch: &mut dyn FnMut(usize),
    ) -> Result<bool> {
        let best = best_case(folder)?.context("the bucket has no case")?;
        let reduced = folder.join(REDUCED).with_extension(best.extension().unwrap_or_default());
        let input = Input::read(slice::from_ref(&best), None)?;
        let output = Output::in_bucket(reduced);
        let reduction = Reduction {
            test: Test::Target(target.clone()),
            pool: pool.clone(),
            helper: self.helper.clone(),
            defines: Vec::new(),
            time_limit: None,
            time: Some(time),
        };
        Ok(reduction.run(&input, &output, &mut |progress| watch(progress.best.bytes))?.finished)
    }
}
