//! Indices, barriers, warps and cooperative groups.

use super::super::case::{Case, Thread};

fn word(code: &str, host: fn(Thread) -> u32) -> Case {
    Case::by_thread(code, host)
}

fn mask(code: &str, host: fn(Thread) -> u64) -> Case {
    Case::by_thread(code, host)
}

/// `rank`, if it is in the thread's group of `width`, and otherwise the thread's own.
fn or_own(t: Thread, width: u32, rank: u32) -> u32 {
    if t.group(width).contains(&rank) {
        rank
    } else {
        t.rank()
    }
}

/// For blocks of any size.
pub(super) fn blocks() -> Vec<Case> {
    vec![
        word("dim3(threadIdx).y", |t| t.rank() / t.block[0] % t.block[1]),
        word("uint3(blockDim).z", |t| t.block[2]),
        word("hipBlockIdx_x + hipGridDim_y", |t| t.index / t.count() + 1),
        word("warpSize", |t| t.warp),
        word("__lane_id()", |t| t.rank() % t.warp),
        word("__syncthreads_count(t % 3)", |t| {
            t.count() - t.count().div_ceil(3)
        }),
        word(
            "__syncthreads_and(t != 7) + 2 * __syncthreads_and(t + 1)",
            |_| 2,
        ),
        word("__syncthreads_or(t == 7) + 2 * __syncthreads_or(0)", |_| 1),
        word(
            "cg::this_thread_block().size() - cg::this_thread_block().thread_rank()",
            |t| t.count() - t.rank(),
        ),
        word("cg::this_thread_block().group_index().x", |t| {
            t.index / t.count()
        }),
        word("mirror(cg::this_thread_block(), t, t)", |t| {
            t.count() - 1 - t.rank()
        }),
    ]
}

/// For blocks of whole warps, in which every thread takes part.
pub(super) fn whole_warps() -> Vec<Case> {
    vec![
        word("__shfl(t, 5)", |t| t.group(t.warp).start + 5),
        word("__shfl_sync(everyone, t, t + 3, 8)", |t| {
            t.group(8).start + (t.rank() + 3) % 8
        }),
        word("__shfl_up(t, 3)", |t| {
            or_own(t, t.warp, t.rank().wrapping_sub(3))
        }),
        word("__shfl_up_sync(everyone, t, 1, 4)", |t| {
            or_own(t, 4, t.rank().wrapping_sub(1))
        }),
        word("__shfl_down(t, 7)", |t| or_own(t, t.warp, t.rank() + 7)),
        word("__shfl_down_sync(everyone, float(t), 2, 16)", |t| {
            or_own(t, 16, t.rank() + 2)
        }),
        word("__shfl_xor_sync(0xffffffff, t, 9)", |t| t.rank() ^ 9),
        // A lane may read from an earlier segment, but not from a later one.
        word("__shfl_xor(t, 8, 8)", |t| t.rank() & !8),
        mask("__shfl_xor(t * 0x100000003ull, 1)", |t| {
            u64::from(t.rank() ^ 1) * 0x1_0000_0003
        }),
        Case::by_thread("__shfl_xor(t / 3.0, 2)", |t| f64::from(t.rank() ^ 2) / 3.0),
        word("float(__shfl_xor(__half(t), 4))", |t| t.rank() ^ 4),
        mask("__ballot_sync(0xf0ull, t % 3)", |t| {
            t.votes(t.warp, |rank| rank % 3 != 0) & 0xf0
        }),
        word("__any(t == 70)", |t| t.group(t.warp).contains(&70).into()),
        word("__all(t != 70)", |t| {
            (!t.group(t.warp).contains(&70)).into()
        }),
        word(
            "__any_sync(everyone, 0) + 2 * __all_sync(everyone, 1)",
            |_| 2,
        ),
        mask("__lanemask_lt() ^ __lanemask_gt()", |t| {
            t.votes(t.warp, |rank| rank != t.rank())
        }),
        mask("__match_any_sync(everyone, t % 5)", |t| {
            t.votes(t.warp, |rank| rank % 5 == t.rank() % 5)
        }),
        word(
            "DO(int same; __match_all_sync(everyone, t > 70, &same); return same)",
            |t| (!t.group(t.warp).contains(&70)).into(),
        ),
        word("__reduce_add_sync(everyone, t)", |t| t.group(t.warp).sum()),
        word("__reduce_max_sync(everyone, t)", |t| {
            t.group(t.warp).end - 1
        }),
        word(
            "tile<8>().meta_group_rank() * 100 + tile<8>().meta_group_size()",
            |t| t.rank() / 8 * 100 + t.count() / 8,
        ),
        word(
            "cg::tiled_partition<4>(tile<16>()).meta_group_rank()",
            |t| t.rank() % 16 / 4,
        ),
        word("tile<16>().shfl_down(t, 5)", |t| {
            or_own(t, 16, t.rank() + 5)
        }),
        mask("tile<8>().ballot(t % 3)", |t| {
            t.votes(8, |rank| rank % 3 != 0)
        }),
        word("tile<4>().any(t == 9) + 2 * tile<4>().all(t != 9)", |t| {
            if t.rank() / 4 == 2 { 1 } else { 2 }
        }),
        word(
            "mirror(cg::tiled_partition(cg::this_thread_block(), 16), t, t)",
            |t| t.rank() ^ 15,
        ),
        word("block_sum(t, t, threads)", |t| (0..t.count()).sum()),
    ]
}

/// For blocks of any multiple of eight threads, in which warps and lanes go their own ways.
pub(super) fn divergent_warps() -> Vec<Case> {
    vec![
        mask("__activemask()", |t| t.votes(t.warp, |_| true)),
        word("t >= 32 ? lane_sum(t, 8) : 0", |t| {
            if t.rank() >= 32 { t.group(8).sum() } else { 0 }
        }),
        mask("t % 2 ? __ballot(t % 3) : 0", |t| {
            t.votes(t.warp, |rank| {
                t.rank() % 2 == 1 && rank % 2 == 1 && rank % 3 != 0
            })
        }),
        // The lanes come together again after a branch.
        word(
            "DO(unsigned v = t; if (t & 2) v = __shfl_xor(v, 1); return __shfl_xor(v, 2))",
            |t| t.rank() ^ if t.rank() & 2 == 0 { 3 } else { 2 },
        ),
        // And in each turn of a loop, which they leave at different times.
        word(
            "DO(unsigned n = 0; for (unsigned i = 0; i < t % 5; ++i) { n += __popcll(__ballot(1)); \
             if ((t + i) % 2) n += 100 * __popcll(__ballot(1)); } return n)",
            |t| {
                let turn = |i| {
                    let inside = t.votes(t.warp, |rank| i < rank % 5).count_ones();
                    let branching = t
                        .votes(t.warp, |rank| i < rank % 5 && (rank + i) % 2 == 1)
                        .count_ones();
                    inside + (t.rank() + i) % 2 * 100 * branching
                };
                (0..t.rank() % 5).map(turn).sum()
            },
        ),
        word("t & 8 ? mirror(tile<8>(), t, t) : 0", |t| {
            if t.rank() & 8 == 0 { 0 } else { t.rank() ^ 7 }
        }),
        word("__syncthreads_count(t < 8 && tile<8>().any(t == 3))", |_| 8),
    ]
}
