//! Checks with LLVM's tools where a linked program has its fat binaries.

use camino::Utf8Path;
use hipspv_format::bundle;
use hipspv_tests::binary::llvm;

/// The size of a wrapper: two numbers and two pointers.
const WRAPPER_SIZE: usize = 24;

/// What `llvm-readobj` must say of one object format's sections.
pub(crate) struct Format {
    /// The start of each section's name, and a part of its description.
    bundles: (&'static str, &'static str),
    wrappers: (&'static str, &'static str),
    /// What marks a section as writable, if it is sections that say so.
    writable: Option<&'static str>,
    /// The field with a section's address.
    address: &'static str,
}

pub(crate) const ELF: Format = Format {
    bundles: (".hip_fatbin", "AddressAlignment: 4096"),
    wrappers: (".hipFatBinSegment", "AddressAlignment: 8"),
    writable: Some("SHF_WRITE"),
    address: "Address",
};

/// An image has only eight characters of a section's name.
pub(crate) const COFF: Format = Format {
    bundles: (".hip_fat", "IMAGE_SCN_MEM_READ"),
    wrappers: (".hipFatB", "IMAGE_SCN_MEM_READ"),
    writable: Some("IMAGE_SCN_MEM_WRITE"),
    address: "VirtualAddress",
};

pub(crate) const MACH_O: Format = Format {
    bundles: ("__hip_fatbin", "Segment: __HIP"),
    wrappers: ("__fatbin", "Segment: __HIP"),
    writable: None,
    address: "Address",
};

impl Format {
    /// Checks that `program` has `modules` aligned bundles, each with a wrapper and with code for
    /// `spirv64` and `gfx1100`.
    pub(crate) fn check(&self, program: &Utf8Path, modules: usize) {
        let report = llvm("llvm-readobj", &["--sections"], program);
        let [bundles, wrappers] = [self.bundles, self.wrappers].map(|(name, detail)| {
            let mut sections = report.split("Section {");
            let section = sections.find(|section| field(section, "Name").starts_with(name));
            let section = section.unwrap_or_else(|| panic!("no {name} in {report}"));
            assert!(section.contains(detail), "{section}");
            section
        });
        if let Some(flag) = self.writable {
            assert!(
                !bundles.contains(flag) && wrappers.contains(flag),
                "{bundles}{wrappers}"
            );
        }
        assert!(field(bundles, self.address).ends_with("000"), "{bundles}");

        let header = [bundle::WRAPPER_MAGIC, bundle::WRAPPER_VERSION].map(u32::to_le_bytes);
        let wrappers = contents(program, wrappers);
        let wrappers = wrappers.chunks(WRAPPER_SIZE);
        let wrappers = wrappers.filter(|wrapper| wrapper.starts_with(header.as_flattened()));
        assert_eq!(wrappers.count(), modules);

        let bundles = contents(program, bundles);
        let starts = (0..bundles.len()).step_by(bundle::ALIGNMENT);
        let found = starts.filter_map(|start| bundle::images(&bundles[start..]).ok());
        let targets: Vec<_> = found
            .flatten()
            .map(|(target, _)| target.to_string())
            .collect();
        assert_eq!(targets, ["spirv64", "gfx1100"].repeat(modules));
    }
}

/// The first word of a field in the description of a section.
fn field<'a>(section: &'a str, name: &str) -> &'a str {
    let value = section
        .split_once(&format!(" {name}: "))
        .unwrap_or_default()
        .1;
    value.split_whitespace().next().unwrap_or_default()
}

fn contents(program: &Utf8Path, section: &str) -> Vec<u8> {
    let request = format!("--hex-dump={}", field(section, "Name"));
    let dump = llvm("llvm-readobj", &[&request], program);
    // Each row is an address, 35 columns of digits, and the same bytes as text.
    let rows = dump.lines().filter(|row| row.starts_with("0x"));
    let digits = rows.map(|row| row.split_once(' ').unwrap().1[..35].replace(' ', ""));
    let digits: String = digits.collect();
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    (0..digits.len()).step_by(2).map(byte).collect()
}
