//! The commands that run a pipeline, copy buffers and state what is expected.

use super::Reader;
use crate::amber::MARK;
use crate::amber::lexer::Parsed;
use crate::amber::names::{COMPARISONS, SCALAR_TYPES, TOPOLOGIES, meaning};
use crate::amber::number::Number;
use crate::{Command, Comparison, Directive, Draw, Rect, Scalar, Topology};

/// The most commands, with those of a `REPEAT` counted each time.
const MAX_ACTIONS: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(in crate::amber) struct Tolerance {
    pub(in crate::amber) amount: f64,
    pub(in crate::amber) is_percent: bool,
}

#[derive(Clone)]
pub(in crate::amber) enum Expectation {
    Values {
        offset: u32,
        comparison: Comparison,
        tolerance: Option<Tolerance>,
        values: std::rc::Rc<[Number]>,
    },
    Pixels {
        area: Rect,
        color: Vec<f32>,
        tolerances: Vec<Tolerance>,
    },
    /// `EQ_BUFFER`.
    Same(usize),
}

/// Pipelines and buffers are given by their indices in the script.
#[derive(Clone)]
pub(in crate::amber) enum Action {
    On(usize, Command),
    Expect(usize, Expectation),
    Copy {
        from: usize,
        to: usize,
    },
    /// Each is a buffer and an offset.
    Address {
        place: (usize, u32),
        target: (usize, u32),
    },
    Write {
        buffer: usize,
        offset: u32,
        value: Scalar,
    },
    Directive(Directive),
}

impl Reader<'_> {
    pub(super) fn repeat(&mut self) -> Parsed {
        let (start, first) = (self.lexer.line, self.script.actions.len());
        let count = self.lexer.positive("a number of times")? as usize;
        while let Some(word) = self.lexer.in_block(start)? {
            self.action(word)?;
            self.lexer.end()?;
        }
        let body = first..self.script.actions.len();
        if first + body.len().saturating_mul(count) > MAX_ACTIONS {
            return self.lack_command(&format!("REPEAT of over {MAX_ACTIONS} commands in all"));
        }
        for _ in (1..count).take_while(|_| !body.is_empty()) {
            self.script.actions.extend_from_within(body.clone());
        }
        Ok(())
    }

    pub(super) fn action(&mut self, word: &str) -> Parsed {
        let line = self.lexer.line;
        let action = match word {
            "RUN" => self.run()?,
            "EXPECT" => self.expect()?,
            "COPY" => {
                let from = self.script.buffers.find(&mut self.lexer)?;
                self.lexer.keyword("TO")?;
                match self.script.buffers.find(&mut self.lexer)? {
                    to if to == from => return Err(self.lexer.error("these are one buffer")),
                    to => Some(Action::Copy { from, to }),
                }
            }
            "CLEAR" | "CLEAR_COLOR" | "CLEAR_DEPTH" | "CLEAR_STENCIL" => self.clear(word)?,
            _ => return Err(self.lexer.unknown("command", word)),
        };
        self.script.actions.extend(action.map(|action| (line, action)));
        Ok(())
    }

    fn lacking<T>(&mut self, what: &str) -> Parsed<Option<T>> {
        self.lack_command(what).map(|()| None)
    }

    fn clear(&mut self, word: &str) -> Parsed<Option<Action>> {
        let lexer = &mut self.lexer;
        let pipeline = self.script.pipelines.find(lexer)?;
        if self.script.pipelines[pipeline].is_compute {
            return Err(lexer.error(format!("`{word}` needs a graphics pipeline")));
        }
        let command = match word {
            "CLEAR" => Command::Clear,
            "CLEAR_DEPTH" => Command::ClearDepth(lexer.float()?),
            // With no stencil test, nothing depends on it.
            "CLEAR_STENCIL" => return lexer.channel().map(|_| None),
            _ => {
                let mut channel = || lexer.channel();
                Command::ClearColor([channel()?, channel()?, channel()?, channel()?])
            }
        };
        Ok(Some(Action::On(pipeline, command)))
    }

    fn run(&mut self) -> Parsed<Option<Action>> {
        let lexer = &mut self.lexer;
        lexer.take("TIMED_EXECUTION");
        let pipeline = self.script.pipelines.find(lexer)?;
        if self.script.pipelines[pipeline].is_compute {
            let mut count = || lexer.count("a number of workgroups");
            return Ok(Some(Action::On(
                pipeline,
                Command::Compute([count()?, count()?, count()?]),
            )));
        }
        let draw = match lexer.name("`DRAW_RECT` or `DRAW_ARRAY`")? {
            "DRAW_RECT" if self.script.pipelines[pipeline].vertices.len() > 1 => {
                return Err(lexer.error("`DRAW_RECT` takes no pipeline with two `VERTEX_DATA`"));
            }
            "DRAW_RECT" => {
                let mut rect = [0.0; 4];
                for (keyword, pair) in ["POS", "SIZE"].into_iter().zip(rect.chunks_mut(2)) {
                    lexer.keyword(keyword)?;
                    for pixels in pair {
                        let read = |word: &str| word.parse::<i32>().ok();
                        *pixels = lexer.read("a whole number of pixels", read)? as f32;
                    }
                }
                Some(Draw::Rect { rect, is_in_pixels: true, instances: 1 })
            }
            "DRAW_ARRAY" => self.draw_array(pipeline)?,
            word @ "DRAW_GRID" => self.lacking(word)?,
            word => return Err(lexer.unknown("kind of draw", word)),
        };
        Ok(draw.map(|draw| Action::On(pipeline, Command::Draw(draw))))
    }

    fn draw_array(&mut self, pipeline: usize) -> Parsed<Option<Draw>> {
        let Some(input) = self.script.pipelines[pipeline].vertices.first() else {
            return Err(self.lexer.error("`DRAW_ARRAY` needs `VERTEX_DATA` in its pipeline"));
        };
        let buffer = &self.script.buffers[input.buffer];
        let (is_known, available) =
            (buffer.lack.is_none(), buffer.bytes.len() as u32 / buffer.ty.size());
        self.lexer.keyword("AS")?;
        if let Some(word @ ("PATCH_LIST" | "GL_PATCHES")) = self.lexer.peek() {
            return self.lacking(&format!("DRAW_ARRAY AS {word}"));
        }
        let in_vulkan = |it: &Topology| TOPOLOGIES.iter().any(|row| row.0 == *it);
        let topology = self.lexer.read("a topology such as TRIANGLE_LIST", |word| {
            meaning(TOPOLOGIES, word).or_else(|| Topology::from_word(word).filter(in_vulkan))
        })?;
        let (mut first, mut count, mut instances) = (0, None, 1);
        while let Some(word) = self.lexer.word() {
            match word {
                "START_IDX" => first = self.lexer.count("a first vertex")?,
                "COUNT" => count = Some(self.lexer.positive("a number of vertices")?),
                "INSTANCE_COUNT" => instances = self.lexer.positive("a number of instances")?,
                "START_INSTANCE" if self.lexer.take("0") => {}
                "START_INSTANCE" | "INDEXED" => return self.lacking(&format!("DRAW_ARRAY {word}")),
                _ => return Err(self.lexer.unknown("option of a draw", word)),
            }
        }
        let count = count.unwrap_or(available.saturating_sub(first));
        if is_known && first.saturating_add(count) > available {
            return Err(self.lexer.error(format!("the vertex data has {available} elements")));
        }
        Ok(Some(Draw::Arrays { topology, first, count, instances }))
    }

    fn expect(&mut self) -> Parsed<Option<Action>> {
        let buffer = self.script.buffers.find(&mut self.lexer)?;
        let expectation = match self.lexer.name("`IDX`")? {
            "IDX" => {
                let x = self.lexer.count("an offset")?;
                match self.lexer.peek().and_then(Number::parse) {
                    Some(_) => Some(self.expect_pixels(x)?),
                    None => self.expect_values(buffer, x)?,
                }
            }
            "EQ_BUFFER" => Some(Expectation::Same(self.script.buffers.find(&mut self.lexer)?)),
            word @ ("RMSE_BUFFER" | "EQ_HISTOGRAM_EMD_BUFFER") => self.lacking(word)?,
            word => return Err(self.lexer.unexpected("`IDX` or `EQ_BUFFER`", word)),
        };
        Ok(expectation.map(|it| Action::Expect(buffer, it)))
    }

    fn expect_pixels(&mut self, x: u32) -> Parsed<Expectation> {
        let lexer = &mut self.lexer;
        let y = lexer.count("a row")?;
        lexer.keyword("SIZE")?;
        let (width, height) = (lexer.positive("a width")?, lexer.positive("a height")?);
        let channels = lexer.choice(&[(3, "EQ_RGB"), (4, "EQ_RGBA")])?;
        let color = (0..channels).map(|_| lexer.channel()).collect::<Parsed<_>>()?;
        let tolerances = self.tolerances(channels)?;
        Ok(Expectation::Pixels { area: Rect { x, y, width, height }, color, tolerances })
    }

    fn expect_values(&mut self, buffer: usize, offset: u32) -> Parsed<Option<Expectation>> {
        if let Some(lack) = self.script.buffers[buffer].lack.clone() {
            self.script.lack.get_or_insert(lack);
            return self.lacking("EXPECT");
        }
        // Amber reads up to four, and uses the first.
        let tolerance = self.tolerances(4)?.first().copied();
        let allowed = if tolerance.is_some() { &COMPARISONS[..1] } else { COMPARISONS };
        let comparison = self.lexer.choice(allowed)?;
        let ty = &self.script.buffers[buffer].ty;
        if !offset.is_multiple_of(ty.size()) {
            let why = format!("`IDX` counts bytes, and an element has {}", ty.size());
            return Err(self.lexer.error(why));
        }
        let mut values = Vec::new();
        while values.is_empty() || self.lexer.peek().is_some() {
            let word = self.lexer.name("a value")?;
            let number = Number::parse(word).filter(|it| it.to_scalar(ty.kind).is_some());
            values.push(number.ok_or_else(|| self.not_of_type(ty.kind, word))?);
        }
        Ok(Some(Expectation::Values { offset, comparison, tolerance, values: values.into() }))
    }

    fn tolerances(&mut self, most: usize) -> Parsed<Vec<Tolerance>> {
        let mut all = Vec::new();
        if self.lexer.take("TOLERANCE") {
            let has_more = |word: Option<&str>| word.and_then(Number::parse).is_some();
            while all.is_empty() || (all.len() < most && has_more(self.lexer.peek())) {
                let read = |word| Some(Number::parse(word)?.to_f64()).filter(|&it| it >= 0.0);
                let amount = self.lexer.read("a tolerance", read)?;
                all.push(Tolerance { amount, is_percent: self.lexer.take("%") });
            }
        }
        Ok(all)
    }

    /// `# shakedown ADDRESS BUFFER IDX OFFSET OF BUFFER IDX OFFSET`.
    pub(super) fn address(&mut self) -> Parsed {
        let (lexer, buffers) = (&mut self.lexer, &self.script.buffers);
        let place = (buffers.find(lexer)?, lexer.labelled("IDX")?);
        lexer.keyword("OF")?;
        let target = (buffers.find(lexer)?, lexer.labelled("IDX")?);
        self.script.actions.push((lexer.line, Action::Address { place, target }));
        Ok(())
    }

    /// `# shakedown WRITE BUFFER IDX OFFSET AS TYPE VALUE`.
    pub(super) fn write(&mut self) -> Parsed {
        let lexer = &mut self.lexer;
        let (buffer, offset) = (self.script.buffers.find(lexer)?, lexer.labelled("IDX")?);
        lexer.keyword("AS")?;
        let kind = lexer.choice(SCALAR_TYPES)?;
        let value =
            lexer.read("a value of that type", |word| Number::parse(word)?.to_scalar(kind))?;
        self.script.actions.push((lexer.line, Action::Write { buffer, offset, value }));
        Ok(())
    }

    /// `# shakedown pass ...`.
    pub(super) fn directive(&mut self) -> Parsed {
        let (line, text) = (self.lexer.line, format!("{MARK}pass{}", self.lexer.rest_of_line()));
        let directive = Directive::parse(&text).map_err(|mistake| mistake.at(line))?;
        self.script.actions.extend(directive.map(|it| (line, Action::Directive(it))));
        Ok(())
    }
}
