//! Tests that drive the real program, and that hold it against published data and real libraries.

mod bad_input;
mod compare;
mod explain;
mod folders;
mod isolation;
mod libraries;
mod paper;
mod report;
mod run;
mod support;
