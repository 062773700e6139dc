//! Subgroup operations: their values, their hazards, and what is left open.

use shakedown_reference::{
    Buffer, Ending, HazardCause, Mode, Options, Reason, Resources, Run, ScalarType, Subgroups,
    Value,
};
use shakedown_syntax::{Environment, Stage};

use crate::{Fixture, OUTPUT, int, vulkan};

const MAXIMAL: &str = "[[maximally_reconverges]]";
const IN_SUBGROUPS: &str = "[[subgroup_uniform_control_flow]]";

/// A workgroup that runs `body`, in which `id` is its identity and `r[id]` is its result.
#[derive(Clone, Copy)]
pub(crate) struct Wave<'a> {
    pub(crate) invocations: u32,
    pub(crate) groups: u32,
    pub(crate) subgroups: Option<Subgroups>,
    pub(crate) attribute: &'a str,
    pub(crate) globals: &'a str,
    pub(crate) mode: Mode,
}

/// Two subgroups of four.
pub(crate) const WAVE: Wave = Wave {
    invocations: 8,
    groups: 1,
    subgroups: Some(Subgroups { size: 4, are_full: true }),
    attribute: "",
    globals: "shared int s[8];",
    mode: Mode::Judge,
};

impl Wave<'_> {
    pub(crate) fn run(self, body: &str) -> (Fixture, Run) {
        let Self { invocations, attribute, globals, mode, .. } = self;
        let source = format!(
            "layout(local_size_x = {invocations}) in;
             layout(binding = 0) buffer Output {{ int r[]; }}; {globals}
             void main() {attribute} {{
                 int lane = int(gl_SubgroupInvocationID);
                 int id = int(gl_SubgroupID * gl_SubgroupSize) + lane; {body}
             }}"
        );
        let (text, program) = vulkan::prepare(Stage::Compute, &source);
        let (mut program, mut resources) = (program.unwrap(), Resources::default());
        self.subgroups.into_iter().for_each(|subgroups| program.set_subgroups(subgroups));
        resources.buffers.insert(OUTPUT, Buffer::new(8 * invocations));
        let options = Options { mode, api: Environment::Vulkan, ..Options::default() };
        let run = program.dispatch(&mut resources, [self.groups, 1, 1], options);
        (Fixture { text, program, resources }, run)
    }

    pub(crate) fn results(self, body: &str) -> Vec<Value> {
        let (fixture, run) = self.run(body);
        assert_eq!(run.ending, Ending::Finished, "{body}");
        let buffer = &fixture.resources.buffers[&OUTPUT];
        (0..self.invocations).map(|id| buffer.value_at(4 * id, ScalarType::INT)).collect()
    }

    /// The first hazard of a survey, with its text.
    pub(crate) fn hazard(self, body: &str) -> Option<(HazardCause, String)> {
        let (fixture, run) = Self { mode: Mode::Survey, ..self }.run(body);
        assert_eq!(run.hazards.is_empty(), run.ending == Ending::Finished, "{body}");
        run.hazards.first().map(|it| (it.cause, fixture.source(it.span).to_owned()))
    }
}

#[test]
fn each_operation_has_its_values() {
    for (expression, expected) in [
        ("subgroupElect()", [1, 0, 0, 0, 1, 0, 0, 0]),
        ("subgroupAll(id < 6)", [1, 1, 1, 1, 0, 0, 0, 0]),
        ("subgroupAny(id == 6)", [0, 0, 0, 0, 1, 1, 1, 1]),
        ("subgroupAllEqual(vec2(1, id / 5))", [1, 1, 1, 1, 0, 0, 0, 0]),
        ("subgroupBallot(id % 3 == 0).x", [9, 9, 9, 9, 4, 4, 4, 4]),
        ("subgroupInverseBallot(uvec4(0x15))", [1, 0, 1, 0, 1, 0, 1, 0]),
        ("subgroupBallotBitExtract(uvec4(3), 3 - lane)", [0, 0, 1, 1, 0, 0, 1, 1]),
        ("subgroupBallotBitCount(uvec4(id * 3))", [0, 2, 2, 2, 2, 4, 1, 2]),
        ("subgroupBallotInclusiveBitCount(uvec4(13))", [1, 1, 2, 3, 1, 1, 2, 3]),
        ("subgroupBallotExclusiveBitCount(uvec4(13))", [0, 1, 1, 2, 0, 1, 1, 2]),
        ("subgroupBallotFindLSB(uvec4(id + 1))", [0, 1, 0, 2, 0, 1, 0, 3]),
        ("subgroupBallotFindMSB(uvec4(id + 0x31))", [0, 1, 1, 2, 2, 2, 2, 3]),
        ("subgroupBroadcast(id, gl_SubgroupID + 1)", [1, 1, 1, 1, 6, 6, 6, 6]),
        ("subgroupBroadcastFirst(ivec2(0, id)).y", [0, 0, 0, 0, 4, 4, 4, 4]),
        ("subgroupShuffle(id, lane / 2)", [0, 0, 1, 1, 4, 4, 5, 5]),
        ("subgroupShuffleXor(id, 3)", [3, 2, 1, 0, 7, 6, 5, 4]),
        ("mix(-1, subgroupShuffleUp(id, 1), lane > 0)", [-1, 0, 1, 2, -1, 4, 5, 6]),
        ("mix(-1, subgroupShuffleDown(id, 2), lane < 2)", [2, 3, -1, -1, 6, 7, -1, -1]),
        ("subgroupRotate(id, 7)", [3, 0, 1, 2, 7, 4, 5, 6]),
        ("subgroupClusteredRotate(id, 1, 2)", [1, 0, 3, 2, 5, 4, 7, 6]),
        ("subgroupAdd(int8_t(id * 8))", [48, 48, 48, 48, -80, -80, -80, -80]),
        ("subgroupAdd(id * 0.5)", [3, 3, 3, 3, 11, 11, 11, 11]),
        ("subgroupInclusiveMul(id + 1)", [1, 2, 6, 24, 5, 30, 210, 1680]),
        ("subgroupExclusiveMin(int8_t(-id))", [127, 0, -1, -2, 127, -4, -5, -6]),
        ("subgroupExclusiveMax(uint(id))", [0, 0, 1, 2, 0, 4, 5, 6]),
        ("subgroupExclusiveAnd(id)", [-1, 0, 0, 0, -1, 4, 4, 4]),
        ("subgroupExclusiveAnd(id != 1)", [1, 1, 0, 0, 1, 1, 1, 1]),
        ("subgroupInclusiveXor(id)", [0, 1, 3, 0, 4, 1, 7, 0]),
        ("subgroupClusteredOr(id, 2)", [1, 1, 3, 3, 5, 5, 7, 7]),
        ("subgroupQuadBroadcast(id, 2)", [2, 2, 2, 2, 6, 6, 6, 6]),
        ("subgroupQuadSwapVertical(id)", [2, 3, 0, 1, 6, 7, 4, 5]),
        ("gl_SubgroupGtMask.x + 16 * gl_NumSubgroups", [46, 44, 40, 32, 46, 44, 40, 32]),
    ] {
        let body = format!("r[id] = int({expression});");
        assert_eq!(WAVE.results(&body), expected.map(int), "{expression}");
    }
}

#[test]
fn a_ballot_of_the_largest_subgroup_fills_four_words() {
    let subgroups = Some(Subgroups { size: 128, are_full: true });
    let body =
        "r[id] = int(subgroupBallotBitCount(subgroupBallot(id % 2 == 1) & gl_SubgroupLeMask));";
    let expected: Vec<_> = (1..=128).map(|count| int(count / 2)).collect();
    assert_eq!(Wave { invocations: 128, subgroups, ..WAVE }.results(body), expected);
}

#[test]
fn tangles_follow_the_source_under_maximal_reconvergence() {
    let globals = "int all() { return int(subgroupBallot(true).x); }
        int early(int n) { if (n == 1) return all(); return -all(); }";
    for (body, expected) in [
        ("if (lane < 1) r[id] = all(); else r[id] = all();", [1, 14, 14, 14]),
        ("for (int n = 0;; n++) if (n == lane / 2) { r[id] = all(); break; }", [3, 3, 12, 12]),
        ("for (int n = 0; n < lane; n++) all(); r[id] = all();", [15; 4]),
        (
            "for (int n = 0; n < 2; n++, r[id] += all()) { if (n == lane) continue; all(); }",
            [30; 4],
        ),
        ("r[id] = early(lane); r[id] *= all();", [-195, 30, -195, -195]),
        ("if (lane == 2) return; r[id] = all();", [11, 11, 0, 11]),
        ("r[id] = int(lane > 1 && all() == 12);", [0, 0, 1, 1]),
        (
            "switch (lane / 2) { case 0: r[id] = all(); break; case 1: r[id] = all(); }",
            [3, 3, 12, 12],
        ),
        (
            "for (int n = 0; n < 2; n++) { r[id] = all(); switch (lane) { case 1: continue; } }",
            [15; 4],
        ),
    ] {
        let wave = Wave { invocations: 4, attribute: MAXIMAL, globals, ..WAVE };
        assert_eq!(wave.results(body), expected.map(int), "{body}");
    }
}

#[test]
fn different_selectors_need_not_share_a_case() {
    for cases in ["case 0: case 1:", "case 0: r[id] = 1; case 1:", "default:"] {
        let body = format!("switch (lane / 2) {{ {cases} r[id] = subgroupAdd(1); }}");
        let results = Wave { attribute: MAXIMAL, ..WAVE }.results(&body);
        assert!(matches!(results[0], Value::Unknown(it) if it.reason == Reason::SwitchTangle));
    }
}

#[test]
fn control_flow_has_to_be_as_uniform_as_the_attribute_says() {
    for (body, least) in [
        ("if (lane == 0) s[id] = 1; X", 0),
        ("for (int n = 0; n < 2; n++) { if (n == 0) continue; X }", 0),
        ("for (int n = 0; n < 2; n++) { if (n == lane) continue; s[id] = 1; } X", 0),
        ("if (id < 4) X", 1),
        ("if (lane < 2) X", 2),
        ("for (int n = 0; n < 2; n++) { X if (n == lane) continue; }", 2),
    ] {
        for call in ["subgroupAdd(1)", "subgroupBarrier()"] {
            for (level, attribute) in ["", IN_SUBGROUPS, MAXIMAL].into_iter().enumerate() {
                let found =
                    Wave { attribute, ..WAVE }.hazard(&body.replace('X', &format!("{call};")));
                let expected =
                    (level < least).then(|| (HazardCause::DivergentSubgroup, call.into()));
                assert_eq!(found, expected, "{body} {attribute}");
            }
        }
    }
}

#[test]
fn each_hazard_has_its_cause_and_its_place() {
    use HazardCause::*;
    for (expression, cause) in [
        ("subgroupShuffle(id, 4)", InactiveLane),
        ("subgroupShuffleUp(id, 1)", InactiveLane),
        ("subgroupShuffleDown(id, 0xffffffffu)", InactiveLane),
        ("subgroupBroadcast(id, lane)", NonUniformOperand),
        ("subgroupRotate(id, lane)", NonUniformOperand),
        ("subgroupInverseBallot(uvec4(0, 0, 0, lane))", NonUniformOperand),
        ("subgroupClusteredAdd(id, 8)", ClusterSize),
        ("subgroupBallotBitExtract(uvec4(-1), 4)", BallotRange),
        ("subgroupBallotFindLSB(uvec4(16))", BallotRange),
        ("subgroupExclusiveMin(1.0)", Infinity),
    ] {
        let found = WAVE.hazard(&format!("r[id] = int({expression}) + 1;"));
        assert_eq!(found, Some((cause, expression.into())));
    }
    let found =
        Wave { attribute: MAXIMAL, ..WAVE }.hazard("if (lane > 0) r[id] = subgroupShuffle(1, 0);");
    assert_eq!(found.unwrap().0, InactiveLane);
    assert_eq!(WAVE.hazard("int t = subgroupShuffleUp(id, 1); if (lane > 0) r[id] = t;"), None);
}

#[test]
fn a_sum_of_floats_may_be_in_any_order() {
    let globals = "const float terms[4] = {1e8, -1e8, 1.0, 0.0};";
    let results = Wave { globals, ..WAVE }.results("r[id] = int(subgroupAdd(terms[lane]) > 0.5);");
    assert!(matches!(results[0], Value::Unknown(it) if it.reason == Reason::Comparison));
}

#[test]
fn only_what_no_arrangement_changes_is_known() {
    let is_open =
        |it: &Value| matches!(it, Value::Unknown(it) if it.reason == Reason::SubgroupOrder);
    assert!(WAVE.results("r[gl_LocalInvocationIndex] = id;").iter().all(is_open));
    let sum = "int sum = subgroupAdd(int(gl_LocalInvocationID.x)); if (subgroupElect()) atomicAdd(r[0], sum);";
    assert_eq!(WAVE.results(sum)[0], int(28));
    let sparse = Wave { subgroups: Some(Subgroups { size: 4, are_full: false }), ..WAVE };
    assert_eq!(sparse.results(sum)[0], int(28));
    assert!(is_open(&sparse.results("atomicMax(r[0], subgroupAdd(1));")[0]));
    let ending = Wave { subgroups: None, ..WAVE }.run("").1.ending;
    assert!(matches!(ending, Ending::Inconclusive(it) if it.reason == Reason::SubgroupSize));
}
