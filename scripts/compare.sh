#!/usr/bin/env bash
# The last step of a CI matrix: scripts/compare.sh REPORT DIR DIR...
#
# Writes the HTML page REPORT and prints the comparison as Markdown. Other libraries may differ between platforms, but
# this fails unless our own backends have the same bits and no wrong result in every run.
set -euo pipefail

report=${1:?usage: scripts/compare.sh REPORT DIR DIR...}
shift
ours=rust-fast

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
enable_inari_if_possible
intervalbench() { cargo run --quiet --release "${cargo_options[@]}" -- "$@"; }

intervalbench report "$@" -o "$report" >&2
intervalbench compare "$@" --format markdown || [[ $? == 1 ]]

if ! intervalbench compare "$@" --backend "$ours" >/dev/null; then
  echo "$ours differs between the platforms" >&2
  exit 1
fi
for run in "$@"; do
  # The last seven columns are backend, samples and the five verdicts.
  if ! awk -F, -v ours="$ours" '$(NF-6) == ours { rows++; bad += $(NF-5) != $(NF-4) } END { exit bad || !rows }' "$run/correctness.csv"; then
    echo "$ours does not enclose every sample in $run" >&2
    exit 1
  fi
done
