pub struct Till<A, B>(A, B);
impl<A, B> Till<A, B> {
    /// On the same line as the example in lib.rs.
    /// ```no_run
    /// shop::open();
    /// ```
    pub fn count() {}
}
