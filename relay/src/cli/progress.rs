//! A sign of life during long work. It is drawn on standard error, and only if that is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const SWEEP: &[&str] = &[
    "===         ",
    "   ===      ",
    "      ===   ",
    "         ===",
    "      ===   ",
    "   ===      ",
    "",
];
const TICK: Duration = Duration::from_millis(100);

/// For one step that cannot say how far it has got.
pub fn working<T>(what: &'static str, work: impl FnOnce() -> T) -> T {
    let _shown = show(
        ProgressBar::new_spinner(),
        "[{spinner}] {msg} ({elapsed})",
        what,
    );
    work()
}

/// For work that can be counted. The bar goes when it is dropped.
pub fn bar(what: &'static str, length: u64) -> ProgressBar {
    show(
        ProgressBar::new(length),
        "[{bar:12}] {msg} ({elapsed})",
        what,
    )
}

fn show(bar: ProgressBar, template: &str, what: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = bar
        .with_style(style.progress_chars("=> ").tick_strings(SWEEP))
        .with_message(what);
    bar.enable_steady_tick(TICK);
    bar.with_finish(ProgressFinish::AndClear)
}
