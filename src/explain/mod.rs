//! From a verdict to its cause: one sample step by step, and the profile of an expression over many.

mod answer;
mod identities;
mod profile;
mod steps;
mod trace;

pub use self::{
    answer::Answer,
    profile::{Bits, Profile, StepProfile},
    steps::{Operation, Steps, error_in_bits, error_in_ulps},
    trace::{Fault, Reference, Reproducer, StepResult, Trace},
};
