pub fn ships_free(total: u32, threshold: u32) -> bool {
    total >= threshold
}
