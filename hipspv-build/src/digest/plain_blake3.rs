//! BLAKE3 as its specification defines it, for builds without the engine.
//!
//! Such a build hashes only a crate's sources and stored code, to see that they still match. The
//! `blake3` crate is far faster, but it and the `cc` crate that it needs would take a fifth of that
//! build's time to compile.

const BLOCK_LEN: usize = 64;
const CHUNK_LEN: usize = 1024;

const CHUNK_START: u32 = 1;
const CHUNK_END: u32 = 2;
const PARENT: u32 = 4;
const ROOT: u32 = 8;

const IV: [u32; 8] = [
    0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19,
];

/// For each of the seven rounds, the order in which it takes the words of a block.
const SCHEDULE: [[usize; 16]; 7] = [
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8],
    [3, 4, 10, 12, 13, 2, 7, 14, 6, 5, 9, 0, 11, 15, 8, 1],
    [10, 7, 12, 9, 14, 3, 13, 15, 4, 0, 11, 2, 5, 8, 1, 6],
    [12, 13, 9, 11, 15, 10, 14, 8, 7, 2, 5, 3, 0, 1, 6, 4],
    [9, 14, 11, 5, 8, 12, 15, 1, 13, 3, 0, 10, 2, 6, 4, 7],
    [11, 15, 5, 0, 1, 9, 8, 6, 14, 10, 2, 12, 3, 4, 7, 13],
];

/// The hash of `input`.
pub(super) fn hash(input: &[u8]) -> [u8; 32] {
    let mut hash = [0; 32];
    hash.copy_from_slice(tree(input, 0, ROOT).map(u32::to_le_bytes).as_flattened());
    hash
}

/// The chaining value of the part of the tree whose first chunk has the number `first`.
/// `root` is [`ROOT`] for the whole tree, and otherwise zero.
fn tree(input: &[u8], first: u64, root: u32) -> [u32; 8] {
    if input.len() <= CHUNK_LEN {
        return chunk(input, first, root);
    }
    let (left, right) = input.split_at(input.len().next_power_of_two() / 2);
    let middle = first + (left.len() / CHUNK_LEN) as u64;
    let children = [tree(left, first, 0), tree(right, middle, 0)];
    compress(IV, children.as_flattened(), 0, BLOCK_LEN, PARENT | root)
}

/// The chaining value of a leaf of the tree.
fn chunk(mut input: &[u8], number: u64, root: u32) -> [u32; 8] {
    let (mut value, mut flags) = (IV, CHUNK_START);
    while input.len() > BLOCK_LEN {
        let (block, rest) = input.split_at(BLOCK_LEN);
        value = compress(value, &words(block), number, BLOCK_LEN, flags);
        (input, flags) = (rest, 0);
    }
    flags |= CHUNK_END | root;
    compress(value, &words(input), number, input.len(), flags)
}

/// The little-endian words of a block, which is padded with zeros if it is short.
fn words(block: &[u8]) -> [u32; 16] {
    let mut bytes = [[0; 4]; 16];
    bytes.as_flattened_mut()[..block.len()].copy_from_slice(block);
    bytes.map(u32::from_le_bytes)
}

fn compress(value: [u32; 8], block: &[u32], counter: u64, len: usize, flags: u32) -> [u32; 8] {
    let mut state = [0; 16];
    state[..8].copy_from_slice(&value);
    state[8..12].copy_from_slice(&IV[..4]);
    state[12..].copy_from_slice(&[counter as u32, (counter >> 32) as u32, len as u32, flags]);
    for order in &SCHEDULE {
        // The state is a square of four by four. First mix its columns, and then its diagonals.
        mix(&mut state, [0, 4, 8, 12], block[order[0]], block[order[1]]);
        mix(&mut state, [1, 5, 9, 13], block[order[2]], block[order[3]]);
        mix(&mut state, [2, 6, 10, 14], block[order[4]], block[order[5]]);
        mix(&mut state, [3, 7, 11, 15], block[order[6]], block[order[7]]);
        mix(&mut state, [0, 5, 10, 15], block[order[8]], block[order[9]]);
        mix(
            &mut state,
            [1, 6, 11, 12],
            block[order[10]],
            block[order[11]],
        );
        mix(
            &mut state,
            [2, 7, 8, 13],
            block[order[12]],
            block[order[13]],
        );
        mix(
            &mut state,
            [3, 4, 9, 14],
            block[order[14]],
            block[order[15]],
        );
    }
    std::array::from_fn(|index| state[index] ^ state[index + 8])
}

fn mix(state: &mut [u32; 16], [a, b, c, d]: [usize; 4], first: u32, second: u32) {
    state[a] = state[a].wrapping_add(state[b]).wrapping_add(first);
    state[d] = (state[d] ^ state[a]).rotate_right(16);
    state[c] = state[c].wrapping_add(state[d]);
    state[b] = (state[b] ^ state[c]).rotate_right(12);
    state[a] = state[a].wrapping_add(state[b]).wrapping_add(second);
    state[d] = (state[d] ^ state[a]).rotate_right(8);
    state[c] = state[c].wrapping_add(state[d]);
    state[b] = (state[b] ^ state[c]).rotate_right(7);
}

#[cfg(all(test, feature = "engine"))]
mod tests {
    use super::*;
    use crate::digest::Digest;

    #[test]
    fn it_agrees_with_the_blake3_crate_around_every_boundary() {
        let input: Vec<u8> = (0..=250).cycle().take(34 * CHUNK_LEN).collect();
        let around_chunks = (1..34).flat_map(|n| n * CHUNK_LEN - 1..=n * CHUNK_LEN + 1);
        for len in (0..=3 * BLOCK_LEN).chain(around_chunks) {
            let ours = Digest(hash(&input[..len]));
            let theirs = blake3::hash(&input[..len]);
            assert_eq!(ours.to_string(), theirs.to_string(), "{len} bytes");
        }
    }
}
