#!/usr/bin/env bash
# Builds for another platform on a Debian x86-64 machine, and runs the benchmark or the tests there under emulation.
#
#   scripts/cross.sh aarch64|windows run [OPTIONS]       intervalbench run; likewise its other commands
#   scripts/cross.sh aarch64|windows test [ARGUMENTS]    cargo test
#
# It provides Boost and filib++. CROSS_FILIB_DIR and CROSS_PROFIL_DIR name copies of the others for that platform.
set -euo pipefail

if (($# < 2)) || [[ $1 != aarch64 && $1 != windows ]]; then
  sed -n '4,5s/^# *//p' "$0" >&2
  exit 2
fi
platform=$1 action=$2
shift 2

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

prepare_aarch64() {
  target=aarch64-unknown-linux-gnu tools=aarch64-linux-gnu label=qemu
  has "$tools-g++" qemu-aarch64 || install_packages g++-aarch64-linux-gnu qemu-user
  # The build of GMP reads only the plain CC.
  export CC=$tools-gcc HOST_CC=gcc CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=$tools-gcc
  export INTERVALBENCH_RUNNER="qemu-aarch64 -L /usr/$tools"
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=$INTERVALBENCH_RUNNER
}

prepare_windows() {
  target=x86_64-pc-windows-gnu tools=x86_64-w64-mingw32 label=wine
  has "$tools-g++" wine || install_packages g++-mingw-w64-x86-64 wine wine64
  export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
  export WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
  if [[ ! -d $WINEPREFIX ]]; then
    say "making a Wine prefix in $WINEPREFIX"
    wineboot --init &>/dev/null
  fi
  # Rust's standard library imports a DLL that Wine 8 lacks.
  local dll=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  [[ -f $dll ]] || "$tools-gcc" -shared -O2 "$root/scripts/wine-prng.c" -o "$dll" -ladvapi32
}

# Rust's standard library for the target: prebuilt where rustup can get it, and else compiled from conda-forge's source.
prepare_rust() {
  local version prefix
  version=$(rustc --version | cut -d' ' -f2)
  prefix=$cache/rust-$version
  if [[ -d $(rustc --print target-libdir --target "$target") ]] || { [[ ! -d $prefix ]] && rustup target add "$target" >&2; }; then
    return
  fi
  if [[ ! -d $prefix ]]; then
    say "installing Rust $version and its source into $prefix with micromamba"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "rust=$version" "rust-src=$version" >&2
  fi
  export PATH=$prefix/bin:$PATH RUSTC_BOOTSTRAP=1
  cargo_options+=(-Zbuild-std)
}

prepare_libraries() {
  export CXX=$tools-g++ FILIB_DIR=${CROSS_FILIB_DIR:-} PROFIL_DIR=${CROSS_PROFIL_DIR:-}
  # A folder with Boost alone, since this machine's other headers do not fit the target.
  export BOOST_DIR=$cache/boost-headers FILIBPP_DIR=$cache/filibpp-$target
  mkdir -p "$BOOST_DIR/include"
  ln -sfn /usr/include/boost "$BOOST_DIR/include/boost"
  [[ -d $FILIBPP_DIR ]] || install_filibpp "$FILIBPP_DIR" "$CXX"
  [[ -d $FILIBPP_DIR ]] || unset FILIBPP_DIR
}

"prepare_$platform"
prepare_rust
prepare_libraries
cargo_options+=(--release --target "$target" --target-dir "$root/target/cross" --features cross)
case $action in
  test) exec cargo test "${cargo_options[@]}" "$@" ;;
  run) exec cargo run "${cargo_options[@]}" -- run --label "$label" "$@" ;;
  *) exec cargo run "${cargo_options[@]}" -- "$action" "$@" ;;
esac
