#![deny(warnings)]
pub mod strong;
pub mod weak;

// It misses the boundary.
#[test]
fn weak_threshold() {
    assert!(!weak::ships_free(10, 50) && weak::ships_free(90, 50));
}

#[test]
fn strong_threshold() {
    assert!(!strong::ships_free(49, 50) && strong::ships_free(50, 50));
}
