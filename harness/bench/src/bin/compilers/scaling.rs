//! Compares shaders of several shapes with ones ten times as large.
//!
//! Each measurement has a process of its own, so that none inherits memory from another.

use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use shakedown_compiler::Stage;

use crate::corpus::Vulkan;
use crate::in_process::{program, spirv};
use crate::measure::own_time;
use crate::table::{Goal, Quantity, Row};

/// Set, to a shape's number, a count of pieces and a level, in a process that only measures those.
pub const REQUEST: &str = "SHAKEDOWN_BENCH_SCALING";

/// A shader made of numbered pieces, in which `#` stands for the number and `@` for the one before.
struct Shape {
    name: &'static str,
    /// The count in the smaller shader.
    pieces: usize,
    global: &'static str,
    statement: &'static str,
    /// Follows all the statements.
    last: &'static str,
}

const SHAPES: [Shape; 4] = [
    Shape {
        name: "many functions",
        pieces: 250,
        global: "int f#(int a, int b) { int c = a * # + data[b & 63]; return c > b ? c - a : c ^ b; }",
        statement: "x = f#(x, y); y += f#(y, #);",
        last: "",
    },
    Shape {
        name: "one long function",
        pieces: 500,
        global: "",
        statement: "x = x * # + (y ^ data[# % 64]); data[y & 63] = x; y = max(y - x, #);",
        last: "",
    },
    Shape {
        name: "many ifs and loops",
        pieces: 250,
        global: "",
        statement: "if (x > #) { data[1] = y; x -= y; } else { y ^= #; } \
            for (int i = 0; i < y; i++) { if (data[i] == x) break; x += i; }",
        last: "",
    },
    Shape {
        name: "many variables",
        pieces: 250,
        global: "int g# = #;",
        statement: "int v# = v@ * x + g#; ivec2 w# = ivec2(v#, y); if (v# > y) g# = data[# % 64];",
        last: "y = y * w#.x + g#;",
    },
];

impl Shape {
    fn text(&self, pieces: usize) -> String {
        let each = |pattern: &str| -> String {
            let piece = |number: usize| {
                pattern.replace('#', &number.to_string()).replace('@', &(number - 1).to_string())
                    + "\n"
            };
            (1..=pieces).map(piece).collect()
        };
        let [globals, statements, last] = [self.global, self.statement, self.last].map(each);
        format!(
            "#version 450\nlayout(local_size_x = 1) in;\nbuffer Data {{ int data[]; }};\n{globals}\
             void main() {{\nint x = data[0], y = data[1], v0 = 1;\n{statements}{last}data[0] = x + y;\n}}"
        )
    }
}

pub fn rows(rounds: u32, divisor: usize) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (number, shape) in SHAPES.iter().enumerate() {
        let pieces = shape.pieces / divisor;
        for level in 0..2 {
            let mut least = [(Duration::MAX, u64::MAX); 2];
            for _ in 0..rounds {
                for (least, factor) in least.iter_mut().zip([1, 10]) {
                    let (time, memory) = ask(number, pieces * factor, level)?;
                    *least = (time.min(least.0), memory.min(least.1));
                }
            }
            let times = least.map(|(time, _)| Quantity::Time(time));
            let memories = least.map(|(_, memory)| Quantity::Kibibytes(memory));
            let size = shape.text(pieces * 10).len() / 1000;
            rows.extend([("time", times), ("memory", memories)].map(|(what, [small, large])| {
                Row {
                    work: format!("ten times as large, `-O{level}`, {what}"),
                    shaders: format!("{}, {size} kB", shape.name),
                    ours: large,
                    against: ("a tenth".into(), small),
                    goal: Goal::AtMost(12.0),
                }
            }));
        }
    }
    Ok(rows)
}

fn ask(shape: usize, pieces: usize, level: u8) -> Result<(Duration, u64)> {
    let request = format!("{shape} {pieces} {level}");
    let output = Command::new(env::current_exe()?).env(REQUEST, request).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let answer = String::from_utf8(output.stdout)?;
    let (nanoseconds, memory) = answer.trim().split_once(' ').context("no measurement")?;
    Ok((Duration::from_nanos(nanoseconds.parse()?), memory.parse()?))
}

/// Prints the nanoseconds that the request takes, and the kibibytes that it adds at its peak.
pub fn answer(request: &str) -> Result<()> {
    let numbers = request.split(' ').map(str::parse).collect::<Result<Vec<usize>, _>>()?;
    let &[shape, pieces, level] = numbers.as_array().context("a request has three numbers")?;
    let shape = SHAPES.get(shape).context("no such shape")?;
    let translate = |text: &str| {
        let mut program = program(text, Stage::Compute, Vulkan::FIRST)?;
        if level > 0 {
            program.optimize();
        }
        spirv(&program, Stage::Compute).map(drop)
    };
    // Costs that do not grow would flatter the ratio, so they are paid first.
    translate(&shape.text(3))?;
    let text = shape.text(pieces);
    let before = kibibytes("VmRSS:")?;
    let time = own_time(|| translate(&text))?;
    println!("{} {}", time.as_nanos(), kibibytes("VmHWM:")? - before);
    Ok(())
}

/// A size that Linux reports of this process.
fn kibibytes(label: &str) -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let size = status.lines().find_map(|line| line.strip_prefix(label)?.strip_suffix("kB"));
    Ok(size.context("no size of the process")?.trim().parse()?)
}
