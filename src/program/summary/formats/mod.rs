//! How each runner closes its output. The programs' rows point here.

mod checkers;
mod launchers;
mod testers;

pub use checkers::*;
pub use launchers::*;
pub use testers::*;
