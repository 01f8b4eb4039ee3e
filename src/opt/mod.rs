//! The optimiser.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Keeps every variable and statement where a debugger expects it.
    Debug,
    Speed,
    Size,
}
