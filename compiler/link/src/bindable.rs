//! Gives locations to vertex inputs and fragment outputs, which the application sees and can bind.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use shakedown_ir::limits::{
    MAX_DRAW_BUFFERS, MAX_DUAL_SOURCE_DRAW_BUFFERS, MAX_VERTEX_ATTRIBS, MAX_VULKAN_VERTEX_ATTRIBS,
};
use shakedown_ir::{Environment, Version};

use crate::locations::{Locations, available, check_aliasing};
use crate::ports::Port;
use crate::{LinkError, Options};

pub(crate) fn place_vertex_inputs(
    ports: &mut [Port],
    version: Version,
    environment: Environment,
    options: &Options,
) -> Result<(), LinkError> {
    for port in ports.iter_mut() {
        if let Some(location) = binding(&options.input_locations, port) {
            port.place(location);
        }
    }
    let is_vulkan = environment == Environment::Vulkan;
    place_the_rest(ports, if is_vulkan { MAX_VULKAN_VERTEX_ATTRIBS } else { MAX_VERTEX_ATTRIBS })?;
    // Elsewhere they may alias, as long as no run of the shader reads both.
    let is_strict = is_vulkan || (version.es && version.number >= 300);
    if is_strict { check_aliasing(ports) } else { Ok(()) }
}

pub(crate) fn place_fragment_outputs(
    ports: &mut [Port],
    version: Version,
    environment: Environment,
    options: &Options,
) -> Result<(), LinkError> {
    let needs_locations = version.es && ports.len() > 1;
    for port in ports.iter_mut() {
        if let Some(bound) = binding(&options.output_locations, port) {
            port.place(bound.location);
            port.leaves.iter_mut().for_each(|leaf| leaf.index = bound.index);
        }
        if needs_locations && !port.is_placed {
            return Err(LinkError::OutputWithoutLocation(port.name.clone()));
        }
        let index = port.leaves[0].index;
        let is_past =
            environment == Environment::OpenGl && port.end() > MAX_DUAL_SOURCE_DRAW_BUFFERS;
        if index > 1 || (index == 1 && is_past) {
            return Err(LinkError::BlendIndex(port.name.clone()));
        }
    }
    place_the_rest(ports, available(MAX_DRAW_BUFFERS, environment, &[ports]))?;
    check_aliasing(ports)
}

/// What the application has bound a port to, unless the text places it. An array also goes by the
/// name of its first element.
fn binding<T: Copy>(bindings: &BTreeMap<String, T>, port: &Port) -> Option<T> {
    let bound = bindings.get(&port.name).or_else(|| bindings.get(&port.leaves[0].name));
    bound.copied().filter(|_| !port.is_placed)
}

/// Applications rely on declaration order, so it is given up only if it does not fit. The last
/// resort is to leave what the shader never uses without a location.
fn place_the_rest(ports: &mut [Port], limit: u32) -> Result<(), LinkError> {
    let mut free = Locations::new(limit);
    free.reserve(ports)?;
    if ports.iter().all(|port| port.is_placed) {
        return Ok(());
    }
    let fit = |order: &[usize]| -> Result<Vec<(usize, u32)>, usize> {
        let mut free = free.clone();
        order.iter().map(|&at| Ok((at, free.take(ports[at].end()).ok_or(at)?))).collect()
    };
    let fit_either_way = |mut order: Vec<usize>| {
        fit(&order).or_else(|_| {
            order.sort_by_key(|&at| Reverse(ports[at].end()));
            fit(&order)
        })
    };
    let waiting = || (0..ports.len()).filter(|&at| !ports[at].is_placed);
    let places = fit_either_way(waiting().collect())
        .or_else(|_| fit_either_way(waiting().filter(|&at| ports[at].is_active).collect()))
        .map_err(|at| LinkError::NoRoom { name: ports[at].name.clone(), limit })?;
    for (at, location) in places {
        ports[at].place(location);
    }
    Ok(())
}
