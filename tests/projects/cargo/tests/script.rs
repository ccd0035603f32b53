fn main() {
    assert!(!shop_util::scenario("script-fails"), "the script failed");
    assert!(!std::env::args().any(|word| word == "--list"));
}
