//! Makes SPIR-V from the built-in headers fit to run.
