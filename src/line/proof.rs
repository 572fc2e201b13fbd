//! Which invocations are sure to have passed at a point in a command line.

/// Only the newest are kept, so that a very long `&&` chain stays linear.
const KEPT: usize = 64;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Passed(Vec<usize>);

impl Passed {
    pub fn contains(&self, index: usize) -> bool {
        self.0.contains(&index)
    }

    pub(super) fn with(mut self, index: usize) -> Self {
        if !self.contains(index) {
            self.0.push(index);
        }
        self.0.drain(..self.0.len().saturating_sub(KEPT));
        self
    }

    pub(super) fn and(self, other: &Self) -> Self {
        other.0.iter().fold(self, |passed, &index| passed.with(index))
    }
}

/// What has passed when a point of the line is reached; `None` if it never is.
pub type Reached = Option<Passed>;

/// What is sure at a point that can be reached in two ways.
pub fn meet(one: Reached, other: Reached) -> Reached {
    match (one, other) {
        (Some(mut one), Some(other)) => {
            one.0.retain(|&index| other.contains(index));
            Some(one)
        }
        (one, other) => one.or(other),
    }
}

/// The ways out of a command, and what it printed if that is known.
#[derive(Debug, Clone, Default)]
pub struct Exit {
    pub success: Reached,
    pub failure: Reached,
    pub output: Option<String>,
}

impl Exit {
    pub fn passes(reached: Reached) -> Self {
        Self { success: reached, failure: None, output: Some(String::new()) }
    }

    pub fn either(passed: &Passed) -> Self {
        Self { success: Some(passed.clone()), failure: Some(passed.clone()), output: None }
    }

    /// The ways out of a test whose answer may be unknown.
    pub fn of_test(holds: Option<bool>, passed: &Passed) -> Self {
        let reached = |answer: bool| (holds != Some(!answer)).then(|| passed.clone());
        Self { success: reached(true), failure: reached(false), output: Some(String::new()) }
    }

    pub fn negated(self) -> Self {
        Self { success: self.failure, failure: self.success, ..self }
    }

    pub fn onward(&self) -> Reached {
        meet(self.success.clone(), self.failure.clone())
    }

    pub fn or(self, other: Self) -> Self {
        let output = self.output.filter(|output| Some(output) == other.output.as_ref());
        let (success, failure) =
            (meet(self.success, other.success), meet(self.failure, other.failure));
        Self { success, failure, output }
    }

    /// Puts earlier output in front of this command's.
    pub fn following(mut self, earlier: Option<String>) -> Self {
        self.output = earlier.zip(self.output).map(|(earlier, later)| earlier + &later);
        self
    }
}
