//! Turns shaders that draw into programs that show all their outputs.
//!
//! Each stage is shown alone, between supplied neighbours, and several stages also together.
//! `docs/internals/supplying-stages.md` has the method.

mod draft;
mod draw;
mod feeds;
mod fragment;
mod layout;
mod ports;
mod probe;
mod side;
mod slots;
mod spelling;
mod state;
mod vertices;
mod viewer;

use std::ops::Range;

use shakedown_test_files::{Section, Stage};
use shakedown_typed_tree::{BuiltinVariable, Primitive, Unit};

use crate::{Obstacle, Plain};
use draft::{Draft, Origin};
use draw::Target;
use feeds::{Feed, Front};
use fragment::View;
use layout::Layout;
use side::Side;
use state::State;

/// The names of what supplied code declares start so. No input is invented for them.
pub(crate) const OWN_PREFIX: &str = "shakedown_";

/// A whole program that shows some outputs of the given shaders.
pub(crate) struct Staging {
    pub(crate) shaders: Vec<Section>,
    /// For each shader, unless it is supplied.
    origins: Vec<Option<Origin>>,
    feeds: Vec<Feed>,
    layout: Layout,
    target: Target,
    state: State,
}

/// The first numbers that the invented resources leave free.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Free {
    pub(crate) unit: u32,
}

/// The programs that together show every output of `plain`, whose checked shaders are `units`.
pub(crate) fn stagings(plain: &Plain, units: &[Unit]) -> Result<Vec<Staging>, Obstacle> {
    const STAGES: [Stage; 3] = [Stage::Vertex, Stage::Geometry, Stage::Fragment];
    if let Some(Unit { stage, .. }) = units.iter().find(|it| !STAGES.contains(&it.stage)) {
        return Err(Obstacle::new(format!("the reference runs no {stage} shader")));
    }
    let [vertex, geometry, fragment] = STAGES.map(|stage| Side::of(stage, plain, units));
    let (vertex, geometry, fragment) = (vertex?, geometry?, fragment?);
    let (vertex, geometry) = (vertex.as_ref(), geometry.as_ref());
    let mut all = Vec::new();
    if let Some(fragment) = &fragment {
        let views = fragment::views(fragment);
        if let (Some(vertex), None) = (vertex, geometry) {
            all.extend(placed(vertex, fragment, &views[0]));
        }
        all.extend(as_given(vertex, geometry, fragment, &views[0]));
        let layout = Layout::for_fragments(fragment, false);
        for mut view in views {
            let front = Front::before_fragments(fragment, &mut view.drafts, layout);
            all.push(Staging::new(front, view, layout));
        }
    }
    if let Some(geometry) = geometry {
        all.extend(viewer::of_geometry(geometry, None)?);
        if vertex.is_some() {
            all.extend(viewer::of_geometry(geometry, vertex)?);
        }
    }
    if let Some(vertex) = vertex {
        all.extend(viewer::of_vertices(vertex)?);
    }
    Ok(all)
}

/// Both stages with their own varyings between them, and each primitive moved onto a pixel.
fn placed(vertex: &Side, fragment: &Side, view: &View) -> Option<Staging> {
    (!fragment.lacks_point_coordinates()).then_some(())?;
    let layout = Layout::for_fragments(fragment, vertex.counts_vertices());
    let mut front = Front::given(vertex);
    let place = front.add_place();
    let moves = viewer::moves(vertex, &mut front, &place, layout.point_size());
    front.wrap_main(&moves);
    Some(Staging::new(front, view.clone(), layout))
}

/// The program with its own positions, unless no pixel that it draws could be known.
fn as_given(
    vertex: Option<&Side>,
    geometry: Option<&Side>,
    fragment: &Side,
    view: &View,
) -> Option<Staging> {
    use BuiltinVariable::{Layer, PointCoord, PointSize, ViewportIndex};
    let last = geometry.or(vertex)?;
    let is_known = match last.layout().output_primitive {
        Some(Primitive::LineStrip) => false,
        Some(Primitive::Points) => {
            last.writes(PointSize) && !fragment.lacks_point_coordinates()
                || !last.dialect.is_vulkan && !fragment.reads(PointCoord)
        }
        _ => !fragment.reads(PointCoord),
    };
    (is_known && !last.writes(Layer) && !last.writes(ViewportIndex)).then_some(())?;
    let mut front = vertex.map_or_else(|| Front::before_geometry(last), Front::given);
    front.drafts.extend(geometry.into_iter().flat_map(Side::drafts));
    front.clip_planes = last.clip_planes();
    let layout = Layout::AsGiven {
        primitive: last.layout().input_primitive.unwrap_or(Primitive::Triangles),
        counts_vertices: vertex.is_some_and(Side::counts_vertices),
    };
    Some(Staging::new(front, view.clone(), layout))
}

impl Staging {
    fn new(front: Front, view: View, layout: Layout) -> Self {
        let drafts: Vec<_> = front.drafts.into_iter().chain(view.drafts).collect();
        let state = State::of(&drafts, front.clip_planes);
        let (shaders, origins) = drafts.into_iter().map(Draft::finish).unzip();
        Self { shaders, origins, feeds: front.feeds, layout, target: view.target, state }
    }

    /// The shader of the [`Plain`] and the bytes in it that `bytes` of the shader at `position`
    /// stand for. None for supplied code.
    pub(crate) fn origin(
        &self,
        position: usize,
        bytes: Range<usize>,
    ) -> Option<(usize, Range<usize>)> {
        self.origins.get(position)?.as_ref()?.of(bytes)
    }
}
