#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok(report) = cargo_hipspv::binary::Report::read(file) {
        assert!(!report.to_string().is_empty());
    }
});
