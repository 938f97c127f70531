//! Keeps committed files in step with the Rust that they are made from.

/// Panics unless the file holds this text. With `UPDATE_TYPES` set, rewrites it first.
pub fn assert_current(path: &str, text: &str) {
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(path, text).expect("the file can be written");
    }
    let is_current = std::fs::read_to_string(path).is_ok_and(|found| found == text);
    assert!(
        is_current,
        "{path} is out of date; run this test with UPDATE_TYPES=1"
    );
}
