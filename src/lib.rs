//! A benchmark that tells which interval arithmetic library to trust on a platform.
//!
//! Data flows one way: [`expression`] → [`inputs`] → [`backends`] → [`judge`], with the [`oracle`] → [`results`] →
//! [`compare`] and [`report`]. [`run`] and the [`workloads`] drive that flow, [`commands`] is the command line, and
//! [`numeric`] is the arithmetic beneath.
//!
//! To compute with intervals yourself, see [`interval`]: our own backends as an ordinary number type.

pub mod backends;
pub mod commands;
pub mod compare;
pub mod conform;
pub mod explain;
pub mod expression;
pub mod generate;
pub mod inputs;
pub mod interval;
pub mod judge;
pub mod numeric;
pub mod oracle;
mod parallel;
pub mod queries;
pub mod report;
pub mod results;
pub mod run;
pub mod search;
pub mod stopwatch;
pub mod suite;
#[cfg(test)]
mod testing;
mod text;
pub mod workloads;
