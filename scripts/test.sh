#!/usr/bin/env bash
# Installs what is missing and runs the tests. Arguments go to `cargo test`.
set -euo pipefail

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
enable_inari_if_possible
exec cargo test "${cargo_options[@]}" "$@"
