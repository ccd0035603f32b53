pub fn unique(text: &str, most: u8) -> Result<Vec<usize>, String> {
    let mut found = Vec::new();
    let width;
    width = text.len();
    if most as usize >= width || most == 255 {
        return Err(text.to_owned());
    }
    if let Some(at) = text.find('x') {
        found.push(at * 2);
    }
    found.sort();
    Ok(found)
}
