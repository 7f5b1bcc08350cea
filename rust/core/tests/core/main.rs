//! The engine's tests, in one program so that it is linked once.

mod common;
mod damage;
mod index;
mod input;
mod lists;
mod resume;
mod search;
