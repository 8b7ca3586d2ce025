//! From a verdict to its cause: one sample step by step, and the profile of an expression over
//! many.

mod answer;
mod circumstances;
mod dependence;
mod identities;
mod profile;
mod reproducer;
mod steps;
mod trace;

pub(crate) use self::{
    answer::Answer,
    circumstances::{Question, Surroundings},
    dependence::{Dependence, Place},
    profile::{Bits, Profile, StepProfile},
    reproducer::Reproducer,
    steps::{Operation, Steps, error_in_bits, error_in_ulps},
    trace::{Cause, Reference, StepResult, Trace},
};
