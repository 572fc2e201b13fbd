//! Bounds on a command line, set far above real use.

pub const COMMAND_BYTES: usize = 1 << 20;

pub const NESTING: usize = 64;
pub const INVOCATIONS: usize = 20_000;
/// Text that expansions and nested scripts may produce, in all.
pub const EXPANDED_BYTES: usize = 16 << 20;

/// A loop is followed for this many rounds.
pub const ITERATIONS: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Limit {
    Size,
    Nesting,
    Expansion,
}

impl Limit {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Size => "1 MB of command text",
            Self::Nesting => "64 levels of nesting, or 10 of substitutions, arithmetic or `case`",
            Self::Expansion => "20,000 commands or files, or 16 MB of text after expansion",
        }
    }
}
