//! The mock driver keeps to the specifications, and generated cases do not accuse it.

mod bounds;
mod generated;
mod sensitivity;
