//! The host side of a library: its target, objects and archive.
