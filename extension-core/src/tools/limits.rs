//! The limits that several arguments share. Lengths are in characters.

pub const MAX_ID: usize = 128;
pub const MAX_TOKEN: usize = 256;
pub const MAX_LINE: usize = 256;
pub const MAX_URL: usize = 16_384;
pub const MAX_TASK: usize = 1000;
/// This is under the minute after which MCP clients give up on a call.
pub const MAX_WAIT_SECONDS: u64 = 45;
