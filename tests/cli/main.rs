//! Tests that drive the real program, and that hold it against published data and real libraries.

mod bad_input;
mod compare;
mod conform;
mod explain;
mod field_faults;
mod files;
mod folders;
mod generate;
mod inputs;
mod isolation;
mod layers;
mod libraries;
mod limits;
mod manual;
mod ours;
mod paper;
mod plugins;
mod profile;
mod programs;
mod report;
mod run;
mod search;
mod support;
mod workloads;
