//! Turns an interface into Rust source.
