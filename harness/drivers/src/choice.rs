//! Picks the device that a user has asked for.

use anyhow::{Result, anyhow};

/// More digits are a part of a name, such as `4090`.
const MAX_INDEX_DIGITS: usize = 2;

/// A device's name, or why it cannot be used.
pub(crate) type Name = Result<String>;

/// One line for each device, with the number that chooses it.
pub(crate) fn list(names: impl Iterator<Item = Name>) -> Vec<String> {
    let line = |(index, name): (usize, Name)| {
        format!("{index}: {}", name.unwrap_or_else(|why| format!("unusable, since {why}")))
    };
    names.enumerate().map(line).collect()
}

/// The device whose number is `choice`, or else the first with it in its name, in any case. Learning
/// a name may load a driver, so no more are asked for than needed.
pub(crate) fn choose<'a, T>(
    devices: &'a [T],
    choice: &str,
    name: impl Fn(&T) -> Name,
) -> Result<&'a T> {
    let part = choice.to_lowercase();
    let chosen = match choice.parse::<usize>() {
        Ok(index) if choice.len() <= MAX_INDEX_DIGITS => devices.get(index),
        _ => devices.iter().find(|it| name(it).is_ok_and(|it| it.to_lowercase().contains(&part))),
    };
    chosen.ok_or_else(|| match &list(devices.iter().map(name))[..] {
        [] => anyhow!("no device matches `{choice}`, since the driver lists none"),
        lines => {
            anyhow!("no device matches `{choice}`; the devices are:\n  {}", lines.join("\n  "))
        }
    })
}
