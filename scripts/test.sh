#!/usr/bin/env bash
# Installs what is missing and runs the tests. Arguments go to `cargo test`.
# With CI=true, a test fails for lack of anything that this installs: see `Installable` in
# tests/cli/support.rs.
set -euo pipefail

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
enable_inari_if_possible
# The report is tested in a browser. Only Debian has a plain package of it; elsewhere that test is skipped without one.
if ! has chromium && ! has google-chrome && grep -qs '^ID=debian' /etc/os-release; then
  install_packages chromium
fi
# The manual's example of a plugin is CGAL. Where apt cannot install that, its test is skipped without it.
if [[ ! -d /usr/include/CGAL ]] && has apt-get; then
  install_packages libcgal-dev
fi
# The manual builds a plugin with a second compiler.
if ! has clang++ && has apt-get; then
  install_packages clang
fi
exec cargo test "${cargo_options[@]}" "$@"
