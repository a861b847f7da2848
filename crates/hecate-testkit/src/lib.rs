//! Helpers shared by the workspace's tests.

use std::io::Write;
use std::path::{Path, PathBuf};

/// The path of a file in the outside data, the folder `shared` beside the checkout.
///
/// Without that folder this says that the calling test skipped and returns `None`.
///
/// # Panics
///
/// If the folder is there and the file is not.
pub fn shared(relative: &str) -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    if !folder.is_dir() {
        skipped(&format!("needs ../shared/{relative}"));
        return None;
    }
    let path = folder.join(relative);
    assert!(path.exists(), "../shared has no {relative}");
    Some(path)
}

/// Says that the calling test skipped, in whole or in part, and why.
pub fn skipped(reason: &str) {
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    // Written to the stream itself, since the harness hides `eprintln!` in passing tests.
    let _ = writeln!(std::io::stderr(), "SKIPPED {test}: {reason}");
}
