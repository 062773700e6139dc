//! Campaigns on a corpus, where Shakedown itself is broken.

use std::fs;

use shakedown_campaign::plain::Reading;
use shakedown_campaign::{Campaign, Corpus, Seeds, Shard, Start, Summary, Triage};
use shakedown_oracles::Implementation;
use shakedown_verdict::{Kind, Step};
use shakedown_workers::Pool;

use crate::pool;

/// Passes requests on to a worker, but dies on a shader with a certain word as the checker might.
const BROKEN_FRONT_END: &str = r#"exec 3>&1
while read -r request; do
    case $request in *poison*) echo '{"Step":"check"}' >&3; kill -ILL $$; exit ;; esac
    printf '%s\n' "$request"
done | "$@""#;

fn shader(body: &str) -> String {
    format!(
        "#version 450\nlayout(local_size_x = 4) in;\n\
         layout(std430, binding = 0) buffer Io {{ uint v[4]; }};\n\
         void main() {{ uint i = gl_LocalInvocationIndex; {body} }}\n"
    )
}

fn fuzz(pool: &Pool, target: Implementation, bodies: &[(&str, &str)]) -> Summary {
    let folder = tempfile::tempdir().unwrap();
    for (name, body) in bodies {
        fs::write(folder.path().join(name), shader(body)).unwrap();
    }
    let campaign = Campaign {
        corpus: Some(Corpus::list(&[folder.path().into()], Reading::default()).unwrap()),
        targets: vec![target.into()],
        profiles: Vec::new(),
        seeds: Seeds { first: 1, count: Some(bodies.len() as u64), shard: Shard::WHOLE },
        start: Start::Afresh,
        time: None,
        folder: folder.path().join("out"),
        triage: Triage::default(),
    };
    campaign.run(pool, |_, _| {}).unwrap()
}

pub(crate) fn a_plain_shader_shows_a_wrong_pass() {
    let bodies = [("xor.comp", "v[i] = (v[i] | 1u) ^ (i + 1u);")];
    let summary = fuzz(&pool("miscompile"), Implementation::Compiler, &bodies);
    let [bucket] = &summary.buckets[..] else { panic!("not one bucket: {summary:#?}") };
    assert_eq!(bucket.failure.signature(), "wrong-code in miscompile");
    assert!(bucket.origins[0].file.ends_with("xor.comp"));
}

pub(crate) fn a_crash_of_the_front_end_is_a_finding_only_on_self() {
    let mut pool = pool("none");
    pool.command.splice(..0, ["sh", "-c", BROKEN_FRONT_END, "sh"].map(Into::into));
    let bodies = [("good.comp", "v[i] += i;"), ("bad.comp", "uint poison = i; v[i] = poison;")];

    let summary = fuzz(&pool, Implementation::Reference, &bodies);
    assert!(summary.buckets.is_empty() && summary.undecided.is_empty(), "{summary:#?}");
    let unused = &summary.corpus.as_ref().unwrap().targets["reference"].unused[0];
    assert!(unused.cause == "crash" && unused.example.ends_with("bad.comp"), "{unused:?}");

    let summary = fuzz(&pool, Implementation::Compiler, &bodies);
    let [bucket] = &summary.buckets[..] else { panic!("not one bucket: {summary:#?}") };
    assert_eq!((bucket.failure.kind, &bucket.failure.step), (Kind::Crash, &Step::Check));
    assert!(bucket.origins[0].file.ends_with("bad.comp"));
}
