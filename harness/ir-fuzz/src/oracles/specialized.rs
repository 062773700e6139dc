//! What a shader does once its specialisation constants are set. At their defaults alone, a pass
//! that folds them would go unseen.

use shakedown_ir::{Shader, parse};
use shakedown_verdict::Failure;

use super::behaviour::Behaviour;

/// A shader's behaviour at its defaults, and at other values if it has any.
pub(super) struct Behaviours {
    by_default: Behaviour,
    specialized: Option<Behaviour>,
}

impl Behaviours {
    pub(super) fn of(shader: &Shader) -> Self {
        let specialized = specialized(shader).as_ref().map(Behaviour::of);
        Self { by_default: Behaviour::of(shader), specialized }
    }

    pub(super) fn check_kept_by(&self, changed: &Shader) -> Result<(), Failure> {
        self.by_default.check_kept_by(changed)?;
        let Some(behaviour) = &self.specialized else { return Ok(()) };
        behaviour.check_kept_by(specialized(changed).as_ref().unwrap_or(changed)).map_err(
            |failure| Failure {
                detail: format!("with other defaults, {}", failure.detail),
                ..failure
            },
        )
    }
}

/// The shader with another default for each `bool`, `int` and `uint` that can be set.
fn specialized(shader: &Shader) -> Option<Shader> {
    if shader.spec_leaves().is_empty() {
        return None;
    }
    let changed = |line: &str| {
        let (head, default) = line.rsplit_once(' ')?;
        let other = match head.split(' ').collect::<Vec<_>>()[..] {
            ["spec", _, "bool", "=", "id", ..] => (default != "true").to_string(),
            ["spec", _, "int", "=", "id", ..] => {
                default.parse::<i32>().ok()?.wrapping_add(2).to_string()
            }
            ["spec", _, "uint", "=", "id", ..] => {
                format!("{}u", default.strip_suffix('u')?.parse::<u32>().ok()?.wrapping_add(2))
            }
            _ => return None,
        };
        Some(format!("{head} {other}"))
    };
    let text = shader.to_string();
    let lines: Vec<_> =
        text.lines().map(|line| changed(line).unwrap_or_else(|| line.into())).collect();
    parse(&lines.join("\n")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_that_is_folded_to_its_default_is_caught() {
        let storing = |value: &str| {
            parse(&format!(
                "shader compute 450 vulkan local_size 1 1 1
                 spec ^n: int = id 0 .n 4
                 struct #Io {{ .a: int }}
                 global buffer_block @io: #Io (binding 0) block .Io std430 {{ () }}
                 fn @main() entry {{
                   %n: int = specialized ^n
                   store @io[0], {value}
                 }}"
            ))
            .unwrap()
        };
        let behaviours = Behaviours::of(&storing("%n"));
        assert_eq!(behaviours.check_kept_by(&storing("%n")), Ok(()));
        let failure = behaviours.check_kept_by(&storing("4")).unwrap_err();
        assert!(failure.detail.starts_with("with other defaults"), "{}", failure.detail);
    }
}
