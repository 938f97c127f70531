//! The properties that the fuzz targets assert. Each `check` panics if one is broken, and otherwise
//! says how often the input was accepted, so that a test can tell that a seed still gets that far.

pub mod arguments;
pub mod cdp;
pub mod frames;
pub mod swap;
pub mod uris;
