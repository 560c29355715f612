//! `cargo hipspv`.

fn main() -> std::process::ExitCode {
    cargo_hipspv::main()
}
