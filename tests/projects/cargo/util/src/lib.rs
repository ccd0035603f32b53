pub fn scenario(name: &str) -> bool {
    std::env::var("SCENARIO").map_or(false, |chosen| chosen == name)
}

#[cfg(all(test, feature = "extra"))]
mod money {
    #[test]
    fn adds() {}
}
