//! What a source offers to Rust, as the compiler sees it.
