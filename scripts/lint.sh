#!/usr/bin/env bash
# Checks the format of all code and runs the linters, with warnings as errors.
set -euo pipefail

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
enable_inari_if_possible
has shellcheck || install_packages "shellcheck:shellcheck:${MINGW_PACKAGE_PREFIX:-}-shellcheck"
has cppcheck || install_packages "cppcheck:cppcheck:${MINGW_PACKAGE_PREFIX:-}-cppcheck"
cd "$root"

cargo fmt --check
cargo clippy "${cargo_options[@]}" --features rival --all-targets -- -D warnings
RUSTDOCFLAGS=-Dwarnings cargo doc "${cargo_options[@]}" --no-deps --document-private-items --lib
shellcheck --external-sources scripts/*.sh .ci/run
cc -fsyntax-only -Wall -Wextra -Werror native/guard.c
# One at a time, since each adapter is a program of its own with its own `Adapter`.
for file in native/*.hpp tests/adapters/*; do
  cppcheck --quiet --error-exitcode=1 --enable=warning,portability,performance --language=c++ -Inative "$file"
done
