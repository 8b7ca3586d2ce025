//! C and C++ libraries: which there are, where they are installed, and the code that is compiled with them.

pub mod codegen;
pub mod installed;
pub mod plugin;
pub mod table;
