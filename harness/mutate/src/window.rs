//! Makes a test that draws cheaper to run, and has it probe pixels that a mutant may tell apart.

use shakedown_test_files::{
    Area, Command, Draw, Rect, Requirement, ScriptLine, Setting, Setup, ShaderTest,
};

/// Halves and quarters stay whole in some of these, and fifths in the others.
const SIDES: [u32; 4] = [8, 10, 32, 50];
/// A test that draws no more pixels than this can afford a run for each.
const FEW_FRAGMENTS: f32 = 1100.0;
/// A test with more probes of colours than this gets no others.
const MANY_PROBES: usize = 24;

fn commands(test: &ShaderTest) -> impl Iterator<Item = &Command> {
    test.script.iter().map(|step| &step.command)
}

fn keeps_to_window(test: &ShaderTest) -> bool {
    !commands(test).any(|it| matches!(it, Command::BindFramebuffer { .. }))
}

/// `test` on smaller windows, the smallest first. Its probes need not hold there.
pub(crate) fn smaller(test: &ShaderTest) -> impl Iterator<Item = ShaderTest> {
    let is_in_pixels = |command: &Command| {
        matches!(
            command,
            Command::Draw(Draw::Rect { is_in_pixels: true, .. })
                | Command::Set(Setting::PixelProjection)
        )
    };
    let scales = test.pipeline.is_none()
        && keeps_to_window(test)
        && commands(test).any(|it| matches!(it, Command::Draw(_)))
        && !commands(test).any(is_in_pixels);
    let size = test.scene().size;
    let sides =
        SIDES.into_iter().filter(move |&side| scales && size.iter().all(|&it| 2 * side < it));
    sides.map(move |side| {
        let scale = |at: [u32; 2]| [0, 1].map(|axis| at[axis].saturating_mul(side) / size[axis]);
        let mut small = test.clone();
        small.requirements.retain(|it| !matches!(it, Requirement::Setup(Setup::Size(_))));
        small.requirements.push(Requirement::Setup(Setup::Size([side; 2])));
        for step in &mut small.script {
            match &mut step.command {
                Command::ProbePixels { area: Area::Pixel(position), .. }
                | Command::ProbeDepth { position, .. } => *position = scale(*position),
                Command::ProbePixels { area: Area::Rect(rect), .. } => {
                    let ([x, y], [width, height]) =
                        (scale([rect.x, rect.y]), scale([rect.width, rect.height]));
                    *rect = Rect { x, y, width, height };
                }
                _ => {}
            }
        }
        small
    })
}

pub(crate) fn has_few_fragments(test: &ShaderTest) -> bool {
    let [width, height] = test.scene().size.map(|it| it as f32);
    let largest = |command: &Command| match command {
        Command::CreateTexture { texture, .. } => texture.width as f32 * texture.height as f32,
        _ => 0.0,
    };
    let whole = match keeps_to_window(test) {
        true => width * height,
        false => commands(test).map(largest).fold(0.0, f32::max),
    };
    let fragments = commands(test).map(|command| match command {
        Command::Draw(Draw::Rect { rect, is_in_pixels: true, .. }) => rect[2] * rect[3],
        Command::Draw(Draw::Rect { rect, .. }) => rect[2] * rect[3] / 4.0 * whole,
        Command::Draw(_) => whole,
        _ => 0.0,
    });
    fragments.map(f32::abs).sum::<f32>() <= FEW_FRAGMENTS
}

/// Follows each probe of an area with probes of four of its pixels. If its pixels come to differ,
/// such a probe keeps only the first.
pub(crate) fn probe_quads(test: &mut ShaderTest) {
    let probes = commands(test).filter(|it| matches!(it, Command::ProbePixels { .. }));
    if probes.count() > MANY_PROBES || !keeps_to_window(test) {
        return;
    }
    let size = test.scene().size;
    for step in std::mem::take(&mut test.script) {
        let mut more = Vec::new();
        if let Command::ProbePixels { area, color } = &step.command
            && let Rect { x, y, width: width @ 2.., height: height @ 2.. } = area.on(size)
        {
            let quad =
                Rect { x: x + (width - 2) / 2, y: y + (height - 2) / 3, width: 2, height: 2 };
            let probe = |at| Command::ProbePixels { area: Area::Pixel(at), color: color.clone() };
            more.extend(quad.positions().map(probe).map(ScriptLine::from));
        }
        test.script.push(step);
        test.script.extend(more);
    }
}

/// Takes out the probes of pixels that the probe of an area before them implies.
pub(crate) fn drop_implied(script: &mut Vec<Command>, size: [u32; 2]) {
    let mut last: Option<(Rect, Vec<f32>)> = None;
    script.retain(|command| match command {
        Command::ProbePixels { area: Area::Pixel(at), color } => {
            let holds = |it: &Rect| {
                (it.x..it.x + it.width).contains(&at[0])
                    && (it.y..it.y + it.height).contains(&at[1])
            };
            !last.as_ref().is_some_and(|(rect, expected)| holds(rect) && expected == color)
        }
        Command::ProbePixels { area, color } if *area != Area::AllAsWarning => {
            last = Some((area.on(size), color.clone()));
            true
        }
        _ => {
            last = None;
            true
        }
    });
}
