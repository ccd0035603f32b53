#[cfg(test)]
mod money;

/// ```
/// shop::open();
/// ```
pub fn open() {}

pub mod till;
