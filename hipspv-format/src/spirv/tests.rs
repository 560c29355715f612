use super::instruction::op::*;
use super::*;

/// Operands that end in a string.
fn named(before: &[u32], name: &str) -> Vec<u32> {
    let mut bytes = name.as_bytes().to_vec();
    bytes.resize(name.len() / 4 * 4 + 4, 0);
    let words = bytes.as_chunks().0.iter().map(|&w| u32::from_le_bytes(w));
    before.iter().copied().chain(words).collect()
}

/// A module with a kernel `k(int*, struct { char; float3; }, packed { char; int; }, spilled,
/// shared)` that calls a function which uses 48 bytes of shared memory, and a variable `v`.
fn sample() -> Vec<u8> {
    assemble(&[
        (CAPABILITY, &[10]),
        (ENTRY_POINT, &named(&[6, 50], "k")),
        (ENTRY_POINT, &named(&[6, 52], "__chip_var_info_v")),
        (EXECUTION_MODE, &[50, 35, 32]),
        (SOURCE_EXTENSION, &named(&[], NEEDS_CHIPSTAR)),
        (DECORATE, &[6, 10]),
        (DECORATE, &named(&[32, 41], "__chip_spilled_args_k")),
        (TYPE_INT, &[1, 32, 0]),
        (TYPE_INT, &[2, 8, 0]),
        (TYPE_FLOAT, &[3, 32]),
        (TYPE_VECTOR, &[4, 3, 3]),
        (TYPE_STRUCT, &[5, 2, 4]),
        (TYPE_STRUCT, &[6, 2, 1]),
        (CONSTANT, &[1, 20, 12]),
        (CONSTANT, &[1, 21, 2000 << 16 | 3]),
        (CONSTANT, &[1, 22, 4]),
        (TYPE_ARRAY, &[7, 1, 20]),
        (TYPE_POINTER, &[10, 5, 1]),
        (TYPE_POINTER, &[11, 7, 5]),
        (TYPE_POINTER, &[12, 4, 7]),
        (CONSTANT_COMPOSITE, &[7, 23, 21]),
        (VARIABLE, &[12, 30, 4]),
        (VARIABLE, &[12, 31, 4]),
        (VARIABLE, &[10, 32, 5, 23]),
        (FUNCTION, &[0, 50]),
        (FUNCTION_PARAMETER, &[10, 60]),
        (FUNCTION_PARAMETER, &[11, 61]),
        (FUNCTION_PARAMETER, &[6, 62]),
        (FUNCTION_PARAMETER, &[10, 63]),
        (FUNCTION_PARAMETER, &[12, 64]),
        (FUNCTION_CALL, &[0, 65, 51]),
        (FUNCTION_END, &[]),
        (FUNCTION, &[0, 51]),
        (BITCAST, &[10, 66, 30]),
        (FUNCTION_END, &[]),
        (FUNCTION, &[0, 52]),
        (STORE, &[67, 20]),
        (STORE, &[68, 22]),
        (FUNCTION_END, &[]),
    ])
}

fn assemble(instructions: &[(u16, &[u32])]) -> Vec<u8> {
    let mut words = vec![MAGIC, 0x0001_0300, 0, 100, 0];
    for &(opcode, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | u32::from(opcode));
        words.extend(operands);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn a_module_is_summarised() {
    let expected = Module {
        version: (1, 3),
        capabilities: vec![10],
        extensions: vec![],
        needs_chipstar: true,
        has_indirect_access: true,
        has_reset_kernel: false,
        has_global_variables: true,
        kernels: vec![Kernel {
            name: "k".into(),
            parameters: vec![
                Parameter::Pointer,
                Parameter::Value { size: 32 },
                Parameter::Value { size: 5 },
                Parameter::Spilled { size: 2000 },
                Parameter::DynamicShared,
            ],
            static_shared_memory: 48,
            subgroup_size: Some(32),
            uses_doubles: false,
            has_emulated_twin: false,
            frame_size: None,
        }],
        variables: vec![Variable {
            name: "v".into(),
            size: 12,
            alignment: 4,
            has_initializer: false,
        }],
    };
    assert_eq!(Module::read(&sample()), Ok(expected));
}

#[test]
fn a_device_gets_either_a_kernel_or_its_twin() {
    let twin = |name| [EMULATED_PREFIX, name].concat();
    let frame_size = [crate::frames::SIZE_PREFIX, "barriers"].concat();
    let image = assemble(&[
        (ENTRY_POINT, &named(&[6, 50], "barriers")),
        (ENTRY_POINT, &named(&[6, 51], &twin("barriers"))),
        (ENTRY_POINT, &named(&[6, 52], "plain")),
        (ENTRY_POINT, &named(&[6, 53], "warps")),
        (ENTRY_POINT, &named(&[6, 54], &twin("warps"))),
        (EXECUTION_MODE, &[53, 35, 32]),
        (DECORATE, &named(&[32, 41], &frame_size)),
        (TYPE_INT, &[1, 32, 0]),
        (CONSTANT, &[1, 20, 4096]),
        (TYPE_POINTER, &[10, 5, 1]),
        (VARIABLE, &[10, 32, 5, 20]),
        (FUNCTION, &[0, 50]),
        (FUNCTION_END, &[]),
        (FUNCTION, &[0, 52]),
        (FUNCTION_END, &[]),
        (FUNCTION, &[0, 53]),
        (FUNCTION_END, &[]),
    ]);
    let module = Module::read(&image).unwrap();
    for (threads, functions, frame_size) in [
        (Threads::InWarps, [50, 52, 53], None),
        (Threads::SideBySide, [50, 52, 54], None),
        (Threads::InTurn, [51, 52, 54], Some(4096)),
    ] {
        let chosen = module.for_device(&image, threads).unwrap();
        let index = Index::new(instruction::split(&chosen).unwrap().1).unwrap();
        let expected = ["barriers", "plain", "warps"].into_iter().zip(functions);
        assert!(index.entry_points().eq(expected), "{threads:?}");
        let barriers = module.kernel("barriers").unwrap();
        assert_eq!(barriers.frame_size_on(threads), frame_size);
    }
}

#[test]
fn a_module_that_is_cut_short_loses_its_kernels_or_is_refused() {
    let bytes = sample();
    for length in 0..bytes.len() {
        let read = Module::read(&bytes[..length]);
        assert!(
            read.map_or(true, |m| m.kernels.is_empty()),
            "{length} bytes"
        );
    }
}

#[test]
fn no_corrupt_word_causes_a_panic() {
    let bytes = sample();
    let mut refused = 0;
    for start in (0..bytes.len()).step_by(4) {
        for word in (0..70).chain([u32::MAX, 0xffff_0000, 0x0001_0000]) {
            let mut corrupt = bytes.clone();
            corrupt[start..][..4].copy_from_slice(&word.to_le_bytes());
            refused += usize::from(Module::read(&corrupt).is_err());
        }
    }
    assert!(refused > 0);
}

#[test]
fn a_pointer_to_shared_memory_is_lost_only_where_it_is_kept_or_chosen() {
    let needs_generic = |rest: &[(u16, &[u32])]| {
        let entry = named(&[6, 50], "k");
        let start: &[(u16, &[u32])] = &[
            (ENTRY_POINT, &entry),
            (TYPE_INT, &[1, 32, 0]),
            (TYPE_POINTER, &[10, 4, 1]),
            (TYPE_POINTER, &[11, 5, 1]),
            (TYPE_POINTER, &[12, 8, 1]),
            (TYPE_POINTER, &[13, 7, 12]),
            (VARIABLE, &[10, 30, 4]),
            (FUNCTION, &[0, 50]),
            (FUNCTION_PARAMETER, &[11, 60]),
            (VARIABLE, &[13, 61, 7]),
            (PTR_CAST_TO_GENERIC, &[12, 62, 60]),
            (PTR_CAST_TO_GENERIC, &[12, 63, 30]),
            (PTR_ACCESS_CHAIN, &[12, 64, 63, 20]),
        ];
        let image = assemble(&[start, rest, &[(FUNCTION_END, &[])]].concat());
        let module = Module::read(&image).unwrap();
        module.kernels_with_generic_pointers(&image, Threads::InWarps) == Ok(vec!["k"])
    };
    let (local, global, shared) = (61, 62, 64);
    let reload: (u16, &[u32]) = (LOAD, &[12, 70, local]);
    assert!(!needs_generic(&[(LOAD, &[1, 70, shared])]));
    assert!(!needs_generic(&[(STORE, &[local, shared])]));
    assert!(!needs_generic(&[(STORE, &[local, global]), reload]));
    assert!(needs_generic(&[(STORE, &[local, shared]), reload]));
    assert!(needs_generic(&[(SELECT, &[12, 70, 21, global, shared])]));
}
