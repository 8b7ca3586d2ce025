#!/usr/bin/env bash
# Installs what is missing, builds intervalbench and runs the benchmark. Arguments go to `intervalbench run`.
set -euo pipefail

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
enable_inari_if_possible
exec cargo run --release "${cargo_options[@]}" -- run "$@"
