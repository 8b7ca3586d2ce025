#!/usr/bin/env bash
# The last step of a CI matrix: scripts/compare.sh REPORT DIR DIR...
#
# Writes the HTML page REPORT and prints the comparison as Markdown. Other libraries may differ between platforms, but
# this fails unless our own backends have the same bits and no wrong result in every run.
set -euo pipefail

report=${1:?usage: scripts/compare.sh REPORT DIR DIR...}
shift
ours=(rust-fast rust-tight)

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
enable_inari_if_possible
intervalbench() { cargo run --quiet --release "${cargo_options[@]}" -- "$@"; }

status=0
fail() {
  echo "$*" >&2
  printf '\n**%s**\n\n' "$*"
  status=1
}

runs=()
for run in "$@"; do
  if grep -qs '"complete": true' "$run/manifest.json"; then runs+=("$run"); else fail "$run is not a complete run"; fi
done
intervalbench report "${runs[@]}" -o "$report" >&2
intervalbench compare "${runs[@]}" --format markdown || [[ $? == 1 ]]

for backend in "${ours[@]}"; do
  intervalbench compare "${runs[@]}" --backend "$backend" >/dev/null || fail "$backend differs between the platforms"
  for run in "${runs[@]}"; do
    # The last seven columns are backend, samples and the five verdicts.
    awk -F, -v ours="$backend" '$(NF-6) == ours { rows++; bad += $(NF-5) != $(NF-4) } END { exit bad || !rows }' \
      "$run/correctness.csv" || fail "$backend does not enclose every sample in $run"
  done
done
exit "$status"
