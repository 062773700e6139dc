//! Draws a function's control-flow graph in Graphviz's language.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::Printer;
use super::body::Body;
use crate::{BlockId, Function, ValidationError};

/// How often one edge is called for, and how often each of its ends records it.
#[derive(Clone, Copy, Default)]
struct Counts {
    dictated: usize,
    successor: usize,
    predecessor: usize,
}

impl Counts {
    /// What is wrong with the edge, if anything.
    fn faults(self) -> Vec<String> {
        let ends = [(self.successor, "successor"), (self.predecessor, "predecessor")];
        let wrong = ends.into_iter().filter(|end| end.0 != self.dictated);
        let word = |count| if count < self.dictated { "missing" } else { "surplus" };
        wrong.map(|(count, end)| format!("{} {end}", word(count))).collect()
    }
}

impl<'a> Printer<'a> {
    /// `dictated` are the edges that the structure calls for.
    pub(super) fn graph(
        &mut self,
        function: &'a Function,
        dictated: &[(BlockId, BlockId)],
        error: &ValidationError,
    ) -> Result<String, fmt::Error> {
        let body = &Body::new(function);
        let mut dot = format!("digraph \"{}\" {{\n", quoted(&function.name));
        writeln!(dot, "  label=\"{}\"; labelloc=t", quoted(&error.to_string()))?;
        dot.push_str("  node [shape=box, fontname=monospace]\n");
        let blocks: Vec<BlockId> = function.blocks().chain([function.exit]).collect();
        for &block in &blocks {
            self.out.clear();
            let error_was_pending = self.error.is_some();
            self.block(body, block, 1)?;
            let colour = if error_was_pending && self.error.is_none() { ", color=red" } else { "" };
            writeln!(dot, "  \"{}\" [label=\"{}\"{colour}]", body.label(block), quoted(&self.out))?;
        }

        for ((source, target), counts) in edges(function, &blocks, dictated) {
            write!(dot, "  \"{}\" -> \"{}\"", body.label(source), body.label(target))?;
            let faults = counts.faults().join(", ");
            if !faults.is_empty() {
                let style = if faults.contains("missing") { "dashed" } else { "bold" };
                write!(dot, " [color=red, fontcolor=red, style={style}, label=\"{faults}\"]")?;
            }
            dot.push('\n');
        }
        Ok(dot + "}\n")
    }
}

/// Every edge that is called for or recorded, in the order in which they are met.
fn edges(
    function: &Function,
    blocks: &[BlockId],
    dictated: &[(BlockId, BlockId)],
) -> Vec<((BlockId, BlockId), Counts)> {
    let (mut order, mut counts) = (Vec::new(), FxHashMap::<_, Counts>::default());
    let mut count = |edge, field: fn(&mut Counts) -> &mut usize| {
        *field(counts.entry(edge).or_insert_with(|| {
            order.push(edge);
            Counts::default()
        })) += 1;
    };
    for &edge in dictated {
        count(edge, |it| &mut it.dictated);
    }
    for &block in blocks {
        for target in function[block].successors() {
            count((block, target), |it| &mut it.successor);
        }
        for &source in function[block].predecessors() {
            count((source, block), |it| &mut it.predecessor);
        }
    }
    order.into_iter().map(|edge| (edge, counts[&edge])).collect()
}

/// Text for the inside of a quoted string, with its lines set flush left.
fn quoted(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '"' | '\\' => escaped.extend(['\\', character]),
            '&' => escaped.push_str("&amp;"),
            '\n' => escaped.push_str("\\l"),
            _ if character.is_control() => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}
