//! Real algorithms, written once, that run on every backend and are checked against exact answers.

pub(crate) mod ccd;
pub(crate) mod octagon;
