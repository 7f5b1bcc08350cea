//! What to look for, how to rule bytes out quickly, and what to hide in the answer.

pub mod index;
pub mod mask;
pub mod query;
pub mod sieve;
