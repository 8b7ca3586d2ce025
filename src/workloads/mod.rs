//! Real algorithms, written once, that run on every backend and are checked against exact answers.

pub mod ccd;
pub mod octagon;
