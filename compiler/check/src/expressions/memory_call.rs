//! What atomics, image functions and barriers demand of their memory, scopes and semantics.

use bitflags::bitflags;
use shakedown_typed_tree::{
    Argument, Builtin, Callee, DeviceFunction, ExprId, ImageFormat, Memory, Passing, Storage,
};

use crate::checker::{Checked, Checker};
use crate::types::opaque::SINGLE_WORD_FORMATS;

bitflags! {
    /// The constants `gl_Semantics*`.
    #[derive(Clone, Copy, PartialEq)]
    struct Semantics: u32 {
        const ACQUIRE = 0x2;
        const RELEASE = 0x4;
        const ACQUIRE_RELEASE = 0x8;
        const MAKE_AVAILABLE = 0x2000;
        const MAKE_VISIBLE = 0x4000;
        const VOLATILE = 0x8000;
    }

    /// The constants `gl_StorageSemantics*`.
    #[derive(Clone, Copy, PartialEq)]
    struct Storages: u32 {
        const BUFFER = 0x40;
        const SHARED = 0x100;
        const IMAGE = 0x800;
        const OUTPUT = 0x1000;
    }
}

const ACQUIRES: Semantics = Semantics::ACQUIRE.union(Semantics::ACQUIRE_RELEASE);
const RELEASES: Semantics = Semantics::RELEASE.union(Semantics::ACQUIRE_RELEASE);
const ORDERS: Semantics = ACQUIRES.union(RELEASES);

/// `gl_ScopeDevice` to `gl_ScopeShaderCallEXT`.
const SCOPES: std::ops::RangeInclusive<i128> = 1..=6;
const QUEUE_FAMILY: i128 = 5;

/// What is wrong with one pair of arguments, whatever they are passed to.
fn fault_of_pair(storages: Storages, semantics: Semantics) -> Option<&'static str> {
    let orders = (semantics & ORDERS).bits().count_ones();
    Some(if orders > 1 {
        "semantics can have only one of acquire, release and acquire-release"
    } else if (orders == 0) != storages.is_empty() {
        "semantics must acquire or release exactly when the storage semantics are not 0"
    } else if semantics.contains(Semantics::MAKE_AVAILABLE) && !semantics.intersects(RELEASES) {
        "`gl_SemanticsMakeAvailable` needs semantics that release"
    } else if semantics.contains(Semantics::MAKE_VISIBLE) && !semantics.intersects(ACQUIRES) {
        "`gl_SemanticsMakeVisible` needs semantics that acquire"
    } else {
        return None;
    })
}

/// What is wrong with the first semantics of a call of `callee`.
fn fault_of_call(callee: Callee, semantics: Semantics) -> Option<&'static str> {
    use Builtin::{AtomicLoad, AtomicStore, ImageAtomicLoad, ImageAtomicStore};
    use DeviceFunction::ScopedMemoryBarrier;
    Some(match callee {
        Callee::Builtin(AtomicLoad | ImageAtomicLoad) if semantics.intersects(RELEASES) => {
            "an atomic load cannot release"
        }
        Callee::Builtin(AtomicStore | ImageAtomicStore) if semantics.intersects(ACQUIRES) => {
            "an atomic store cannot acquire"
        }
        Callee::Device(ScopedMemoryBarrier) if !semantics.intersects(ORDERS) => {
            "a memory barrier must acquire or release"
        }
        Callee::Device(_) if semantics.contains(Semantics::VOLATILE) => {
            "a barrier cannot be volatile"
        }
        _ => return None,
    })
}

/// What is wrong with the semantics of a compare-and-swap that does not swap.
fn fault_of_unequal(equal: Semantics, unequal: Semantics) -> Option<&'static str> {
    let exceeds = |bits| unequal.intersects(bits) && !equal.intersects(bits);
    Some(if unequal.intersects(RELEASES) {
        "the semantics for unequal values cannot release"
    } else if exceeds(ACQUIRES) || exceeds(Semantics::MAKE_VISIBLE) {
        "the semantics for unequal values cannot be stronger than those for equal ones"
    } else if (equal ^ unequal).contains(Semantics::VOLATILE) {
        "both semantics must be volatile, or neither"
    } else {
        return None;
    })
}

impl Checker<'_> {
    /// Checks the image or variable that an image or atomic function works on.
    pub(super) fn check_memory_argument(
        &mut self,
        builtin: Builtin,
        argument: Argument,
        forbidden: Memory,
    ) -> Checked<()> {
        let name = builtin.name();
        if argument.mode == Passing::InOut {
            let storages = [Storage::Buffer, Storage::Shared, Storage::TaskPayload];
            return self.check_memory_place(name, argument.expr, &storages, forbidden);
        }
        let Some(place) = self.place(argument.expr) else { return Ok(()) };
        let format = place.root.and_then(|root| self.unit[root].qualifiers.layout.format);
        let has_atomics = format.is_some_and(|format| {
            SINGLE_WORD_FORMATS.contains(&format)
                || matches!(format, ImageFormat::R64i | ImageFormat::R64ui)
        });
        let problem = if place.memory.intersects(forbidden & Memory::READONLY) {
            "cannot write a `readonly` image"
        } else if place.memory.intersects(forbidden) {
            "cannot read a `writeonly` image"
        } else if !has_atomics && name.starts_with("imageAtomic") {
            "needs an image with the format `r32i`, `r32ui` or `r32f`, or one of 64-bit integers"
        } else {
            return Ok(());
        };
        self.fail(self.unit[argument.expr].span, format!("`{name}` {problem}"))
    }

    /// Checks a place that the function `name` works on where it is. The function reads it if
    /// `writeonly` is `forbidden`, and writes it if `readonly` is.
    pub(super) fn check_memory_place(
        &mut self,
        name: &str,
        expr: ExprId,
        storages: &[Storage],
        forbidden: Memory,
    ) -> Checked<()> {
        let span = self.unit[expr].span;
        if forbidden.contains(Memory::READONLY) {
            self.check_written_place(expr)?;
        }
        if !self.place(expr).is_some_and(|place| storages.contains(&place.storage)) {
            return self.fail(span, format!("`{name}` needs a buffer or shared variable"));
        }
        if forbidden.contains(Memory::WRITEONLY) {
            self.expect_readable_memory(expr)?;
        }
        Ok(())
    }

    pub(super) fn check_scope(&mut self, scope: ExprId) -> Checked<()> {
        let value = self.constant_value(scope, "a scope")?;
        if value == QUEUE_FAMILY {
            self.use_vulkan_memory_model();
        }
        self.ensure(
            SCOPES.contains(&value),
            self.unit[scope].span,
            "a scope must be one of `gl_Scope*`",
        )
    }

    /// Checks the last `arguments` of a call: a scope, then pairs of storage semantics and semantics.
    pub(super) fn check_scope_and_semantics(
        &mut self,
        callee: Callee,
        arguments: &[Argument],
    ) -> Checked<()> {
        self.check_scope(arguments[0].expr)?;
        let mut earlier = None;
        for pair in arguments[1..].chunks_exact(2) {
            let storages = self.flags(pair[0].expr, "storage semantics", Storages::from_bits)?;
            let semantics = self.flags(pair[1].expr, "semantics", Semantics::from_bits)?;
            let fault = fault_of_pair(storages, semantics).or_else(|| match earlier {
                None => fault_of_call(callee, semantics),
                Some(equal) => fault_of_unequal(equal, semantics),
            });
            if let Some(fault) = fault {
                return self.fail(self.unit[pair[1].expr].span, fault);
            }
            if !ORDERS.contains(semantics) || storages.contains(Storages::OUTPUT) {
                self.use_vulkan_memory_model();
            }
            earlier = Some(semantics);
        }
        Ok(())
    }

    fn flags<T>(
        &mut self,
        expr: ExprId,
        what: &str,
        from_bits: fn(u32) -> Option<T>,
    ) -> Checked<T> {
        let value = self.constant_value(expr, what)?;
        match u32::try_from(value).ok().and_then(from_bits) {
            Some(flags) => Ok(flags),
            None => {
                self.fail(self.unit[expr].span, format!("{value:#x} has bits that are no {what}"))
            }
        }
    }
}
