//! Runs each target on its seeds, and on the inputs with which it once found a fault.

use std::fs;
use std::path::Path;

fn replay(target: &str, check: fn(&[u8]) -> usize) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("seeds")
        .join(target);
    for entry in fs::read_dir(folder).expect("a folder of seeds") {
        let path = entry.expect("a seed").path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        println!("{name}");
        let accepted = check(&fs::read(&path).expect("a readable seed"));
        // A seed that is turned away at the endpoint leaves every property unchecked.
        assert_eq!(accepted == 0, name.starts_with("refused-"), "{name}");
    }
}

#[test]
fn arguments() {
    replay("arguments", blindfill_fuzz::arguments::check);
}

#[test]
fn cdp() {
    replay("cdp", blindfill_fuzz::cdp::check);
}

#[test]
fn frames() {
    replay("frames", blindfill_fuzz::frames::check);
}

#[test]
fn swap() {
    replay("swap", blindfill_fuzz::swap::check);
}

#[test]
fn uris() {
    replay("uris", blindfill_fuzz::uris::check);
}
