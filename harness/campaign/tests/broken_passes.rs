//! Campaigns on a compiler with a broken pass: each fault must be found, named and stored.

mod corpus;

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, fs, iter, thread};

use libtest_mimic::{Arguments, Trial};
use rustix::process::{Signal, getpid, kill_process};
use shakedown_campaign::{
    Campaign, Case, Job, Seeds, Shard, Start, Summary, Triage, run_jobs, serve,
};
use shakedown_cases::TestFile;
use shakedown_ir::{Cursor, Editor, Op, Opcode, Shader, Use, User, Value};
use shakedown_oracles::{Implementation, Oracle, PASSES, Pass, Profile};
use shakedown_verdict::{Kind, Verdict};
use shakedown_workers::Pool;

/// Each broken pass, with the kind of finding that it must give and a part of its detail.
const FAULTS: [(Pass, Kind, &str); 8] = [
    (Pass::new("miscompile", |shader, _| xor_to_or(shader)), Kind::WrongCode, "probe ssbo"),
    (Pass::new("silent", |shader, _| xor_to_or(shader) & false), Kind::WrongCode, "probe"),
    (
        Pass::new("self-use", |shader, _| use_own_result(shader)),
        Kind::InvalidIr,
        "before its definition",
    ),
    (Pass::new("restless", |_, _| true), Kind::NoFixedPoint, "never stop"),
    (Pass::new("panic", |_, _| panic!("on purpose")), Kind::Crash, "on purpose"),
    (Pass::new("recurse", |shader, _| recurse(shader)), Kind::Crash, "stack overflow"),
    (Pass::new("fault", |_, _| fault()), Kind::Crash, "SIGILL"),
    (Pass::new("hang", |shader, _| hang(shader)), Kind::Timeout, "still running"),
];

const CHATTER: Pass = Pass::new("chatter", |_, _| chatter());

fn each_xor(shader: &mut Shader, mut edit: impl FnMut(&mut Editor, Value)) -> bool {
    let mut changed = false;
    for id in shader.functions.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        let mut editor = Editor::new(shader, id);
        let function = editor.function();
        let is_xor = |&value: &Value| *function[value].opcode() == Opcode::Op(Op::BitXor);
        for value in function.values().filter(is_xor).collect::<Vec<_>>() {
            edit(&mut editor, value);
            changed = true;
        }
    }
    changed
}

fn xor_to_or(shader: &mut Shader) -> bool {
    each_xor(shader, |editor, xor| {
        let operands = editor.function()[xor].operands().to_vec();
        let or = editor.insert(Cursor::Before(xor), Opcode::Op(Op::BitOr), &operands).unwrap();
        editor.replace(xor, or.into()).unwrap();
    })
}

fn use_own_result(shader: &mut Shader) -> bool {
    each_xor(shader, |editor, xor| {
        editor.set_operand(Use { user: User::Instruction(xor), index: 0 }, xor.into()).unwrap();
    })
}

fn recurse(shader: &mut Shader) -> bool {
    let frame = black_box([true; 1024]);
    frame[0] && black_box(recurse(black_box(shader)))
}

/// Prints what a driver might: bytes that are no text, a message of the protocol, half a line.
fn chatter() -> bool {
    let mut stdout = io::stdout();
    stdout.write_all(b"\xff\0\n{\"Done\":{\"Skip\":\"\"}}\n").unwrap();
    let letters = RandomState::new().hash_one(()).to_ne_bytes().map(|byte| b'a' + byte % 26);
    stdout.write_all(&letters).and_then(|()| stdout.flush()).unwrap();
    false
}

/// Its last words differ each time, but its signature must not.
fn fault() -> bool {
    chatter();
    kill_process(getpid(), Signal::ILL).unwrap();
    loop {
        thread::park();
    }
}

fn hang(_: &mut Shader) -> bool {
    loop {
        thread::park();
    }
}

/// The real passes, with the broken one of this name, if there is one, among them.
fn passes_with(name: &str) -> &'static [Pass] {
    let mut extras = FAULTS.iter().map(|fault| fault.0).chain([CHATTER]);
    extras.find(|pass| pass.name == name).map_or(PASSES, with)
}

fn with(extra: Pass) -> &'static [Pass] {
    let mut passes = PASSES.to_vec();
    passes.insert(1, extra);
    passes.leak()
}

fn pool(fault: &str) -> Pool {
    Pool {
        command: vec![env::current_exe().unwrap().into(), "worker".into(), fault.into()],
        workers: NonZeroUsize::MIN.saturating_add(1),
        time_limit: Duration::from_secs(if fault == "hang" { 3 } else { 120 }),
        stop: Arc::default(),
    }
}

fn fuzz(fault: &str, count: u64, folder: &Path) -> anyhow::Result<Summary> {
    let campaign = Campaign {
        corpus: None,
        targets: vec![Implementation::Compiler.into()],
        profiles: vec![Profile::Compute],
        seeds: Seeds { first: 1, count: Some(count), shard: Shard::WHOLE },
        start: Start::Afresh,
        time: None,
        folder: folder.to_owned(),
        triage: Triage::default(),
    };
    campaign.run(&pool(fault), |_, _| {})
}

fn fault_is_found(name: &'static str, kind: Kind, detail: &str) {
    let folder = tempfile::tempdir().unwrap();
    // Three cases on two workers need a restart; the subtler faults need some luck.
    let count = match kind {
        Kind::WrongCode | Kind::InvalidIr => 16,
        Kind::NoFixedPoint => 1,
        _ => 3,
    };
    let summary = fuzz(name, count, folder.path()).unwrap();
    assert_eq!(summary.tally.programs, count, "the campaign goes on after a finding");
    let [bucket] = &summary.buckets[..] else { panic!("not one bucket: {summary:#?}") };
    assert_eq!((bucket.failure.kind, bucket.failure.step.name()), (kind, name));

    let report = fs::read_to_string(bucket.folder.join("failure.txt")).unwrap();
    assert!(report.contains(detail), "{report}");
    let case = TestFile::read(&bucket.folder.join("original.shader_test")).unwrap().unwrap();
    let harmless = Oracle { passes: with(Pass::new(name, |_, _| false)), ..Oracle::default() };
    assert_eq!(harmless.check_file(&case, &mut ()), Verdict::Pass);
    if matches!(kind, Kind::WrongCode | Kind::InvalidIr) {
        assert!(report.contains(&format!("--- before {name}\n+++ after {name}\n@@")), "{report}");
        let broken = Oracle { passes: passes_with(name), ..Oracle::default() };
        assert_eq!(broken.check_file(&case, &mut ()), Verdict::Fail(bucket.failure.clone()));
    }
}

fn the_real_passes_give_no_finding() {
    let folder = tempfile::tempdir().unwrap();
    let summary = fuzz("none", 16, folder.path()).unwrap();
    assert!(summary.buckets.is_empty() && summary.tally.conclusive >= 15, "{summary:#?}");
}

fn a_worker_may_print_garbage() {
    let summary = fuzz("chatter", 4, tempfile::tempdir().unwrap().path()).unwrap();
    assert!(summary.buckets.is_empty() && summary.tally.conclusive == 4, "{summary:#?}");
}

fn a_folder_keeps_its_findings_and_refuses_a_newer_format() {
    let folder = tempfile::tempdir().unwrap();
    fuzz("panic", 1, folder.path()).unwrap();
    let bucket = fuzz("panic", 2, folder.path()).unwrap().buckets.remove(0).folder;
    let text = fs::read_to_string(bucket.join("finding.json")).unwrap();
    let finding: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!((&finding["count"], &finding["seeds"]), (&3.into(), &vec![1, 2].into()));

    let newer = text.replace("\"format_version\": 1", "\"format_version\": 2");
    fs::write(bucket.join("finding.json"), &newer).unwrap();
    let error = fuzz("panic", 1, folder.path()).unwrap_err();
    assert!(error.to_string().contains("from a newer Shakedown"), "{error}");
    assert_eq!(fs::read_to_string(bucket.join("finding.json")).unwrap(), newer);
}

fn workers_wait_for_a_slow_consumer() {
    let started = AtomicUsize::new(0);
    let job = Job { case: Case::File("no-test".into()), target: Implementation::Compiler.into() };
    let jobs = iter::repeat_n(job, 1000).inspect(|_| _ = started.fetch_add(1, Ordering::Relaxed));
    let outcome = run_jobs(&pool("none"), jobs, |_, _| {
        thread::sleep(Duration::from_millis(300));
        anyhow::bail!("disk full")
    });
    assert_eq!(outcome.unwrap_err().to_string(), "disk full");
    assert!(started.into_inner() <= 8);
}

fn trial(name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn main() -> anyhow::Result<()> {
    if let [_, worker, fault] = &env::args().collect::<Vec<_>>()[..]
        && worker == "worker"
    {
        return serve(passes_with(fault));
    }
    let mut trials = Vec::from(FAULTS.map(|(Pass { name, .. }, kind, detail)| {
        trial(format!("fault_is_found::{name}"), move || fault_is_found(name, kind, detail))
    }));
    trials.extend([
        trial("the_real_passes_give_no_finding", the_real_passes_give_no_finding),
        trial(
            "a_folder_keeps_its_findings",
            a_folder_keeps_its_findings_and_refuses_a_newer_format,
        ),
        trial("workers_wait_for_a_slow_consumer", workers_wait_for_a_slow_consumer),
        trial("a_worker_may_print_garbage", a_worker_may_print_garbage),
        trial("corpus::a_wrong_pass", corpus::a_plain_shader_shows_a_wrong_pass),
        trial("corpus::a_front_end", corpus::a_crash_of_the_front_end_is_a_finding_only_on_self),
    ]);
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}
