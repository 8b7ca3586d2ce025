//! From a verdict to its cause: one sample step by step, and the profile of an expression over many.

mod answer;
mod circumstances;
mod identities;
mod profile;
mod reproducer;
mod steps;
mod trace;

pub use self::{
    answer::Answer,
    circumstances::{Dependence, Place, Question, Surroundings},
    profile::{Bits, Profile, StepProfile},
    reproducer::Reproducer,
    steps::{Operation, Steps, error_in_bits, error_in_ulps},
    trace::{Cause, Reference, StepResult, Trace},
};
