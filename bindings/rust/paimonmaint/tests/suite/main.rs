//! One program, so that the library is linked once. The tables are ones that Java wrote.

mod callbacks;
mod file_io;
mod fluss;
mod operations;
mod rows;
mod store;
mod support;
mod wrappers;
