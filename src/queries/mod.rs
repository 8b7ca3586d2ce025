//! Queries in the paper's format, `backend: lower <= formula <= upper`, with exact fractions for
//! all numbers.

mod parse;
mod verify;
mod write;

pub(crate) use self::{
    verify::{Judgement, Line, verify},
    write::Template,
};
