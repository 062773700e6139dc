//! Chooses few inputs that together show the most.

use std::rc::Rc;

use crate::Obstacle;
use crate::subject::Subject;
use crate::trial::Trial;

/// The chance that the best input shows a fault in a feature that it reaches. It is below 1, so
/// that a second input for the same code still counts for something.
const CHANCE: f64 = 0.75;

/// Up to `count` of `pool`, the most telling first, and then those that run more statements.
/// It fails if there were some and none could be [confirmed](Subject::confirm).
pub(super) fn choose(
    subject: &Subject,
    mut pool: Vec<Rc<Trial>>,
    count: usize,
    wants_all_code: bool,
    fuel: u64,
) -> Result<Vec<Rc<Trial>>, Obstacle> {
    let top_grade = pool.iter().map(|it| it.grade).fold(f64::MIN_POSITIVE, f64::max);
    let statements = subject.statements.len();
    // By feature: the chance that a fault there is still missed.
    let mut missed = vec![1.0; statements + subject.goals.len()];
    let (mut chosen, mut refusals) = (Vec::<Rc<Trial>>::new(), Vec::new());
    while refusals.len() <= count {
        if chosen.len() >= count {
            pool.retain(|it| {
                wants_all_code && (0..statements).any(|at| missed[at] == 1.0 && it.reaches(at))
            });
        }
        let gain = |trial: &Trial| {
            let reached = (0..missed.len()).filter(|&at| trial.reaches(at));
            let novelty = trial.inputs.novelty(chosen.iter().map(|it| &it.inputs));
            // The square root keeps a poor input that alone reaches something from being passed over.
            trial.grade.sqrt()
                * (1.0 + novelty)
                * (0.01 + reached.map(|at| missed[at]).sum::<f64>())
        };
        let gains = pool.iter().map(|it| gain(it)).enumerate();
        let Some((best, _)) = gains.rev().max_by(|one, other| one.1.total_cmp(&other.1)) else {
            break;
        };
        let trial = pool.remove(best);
        if let Some(Err(obstacle)) = trial.test.as_ref().map(|it| subject.confirm(it, fuel)) {
            refusals.push(obstacle);
            continue;
        }
        for (_, chance) in missed.iter_mut().enumerate().filter(|it| trial.reaches(it.0)) {
            *chance *= 1.0 - CHANCE * trial.grade / top_grade;
        }
        chosen.push(trial);
    }
    match refusals.into_iter().next() {
        Some(obstacle) if chosen.is_empty() => Err(obstacle),
        _ => Ok(chosen),
    }
}
