name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  # Clippy's warnings are errors, so a new Rust must not arrive unasked.
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  # The Python suite builds its fixtures with Unix sockets, pipes, owners and /proc.
  suite:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: ./dev lint
      - run: ./dev test

  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, options: --zig --compatibility manylinux2014 }
          - { os: ubuntu-24.04-arm, options: --zig --compatibility manylinux2014 }
          - { os: macos-15 }
          - { os: macos-15-intel }
          - { os: windows-2025 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: python -m pip install "maturin>=1.9,<2" ziglang==0.15.2 pytest
      - run: maturin build --release --locked --out dist ${{ matrix.options }}
      - run: python -m pip install --only-binary ":all:" dist/*.whl
      - run: python -m pytest tests/test_installed.py
      - run: cargo test --workspace --exclude agentspoor-py --locked
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*.whl
          if-no-files-found: error
