//! Tests that drive the real program, and that hold it against published data and real libraries.

mod bad_input;
mod compare;
mod conform;
mod explain;
mod field_faults;
mod folders;
mod inputs;
mod isolation;
mod libraries;
mod ours;
mod paper;
mod plugins;
mod report;
mod run;
mod support;
