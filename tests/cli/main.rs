//! Black-box tests. Each drives the real binary in a scratch repository with a home of its own.
#![cfg(unix)]

mod allow;
mod audit;
mod check;
mod checks;
mod clients;
mod compile;
mod doctor;
mod doubt;
mod effects;
mod faults;
mod gate;
mod grammar;
mod guards;
mod install;
mod instructions;
mod language;
mod learn;
mod lock;
mod properties;
mod replay;
mod results;
mod scenarios;
mod small;
mod support;
