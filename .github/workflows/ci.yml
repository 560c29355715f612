name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_INCREMENTAL: 0
  CARGO_TERM_COLOR: always

defaults:
  run:
    shell: bash

jobs:
  linux:
    name: Every check, on Debian 12
    runs-on: ubuntu-latest
    container: rust:bookworm
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  setup:
    name: With the toolchain from setup, on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    env:
      HIPSPV_TARGETS: spirv64 gfx1100 gfx942 amdgcnspirv
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      - run: cargo install --locked --debug --path cargo-hipspv
      - run: cargo hipspv setup --yes
      - name: Build the examples for both vendors
        run: cargo build --locked -p saxpy -p matmul -p rdc -p host-launch
      # PoCL for Windows takes no SPIR-V, so only the Mac has a device.
      - name: Run them, and the device suites, on PoCL
        if: runner.os == 'macOS'
        run: |
          cargo hipspv doctor
          for example in saxpy matmul rdc host-launch; do cargo run -p "$example"; done
          HIPSPV_TARGETS=spirv64 cargo test -p runtime-suite -p hipspv-suite-bindings

  homebrew:
    name: With Homebrew's LLVM
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      - run: brew install llvm lld
      - run: cargo build --locked -p saxpy -p rdc -p host-launch
        env:
          HIPSPV_TARGETS: spirv64 amdgcnspirv
