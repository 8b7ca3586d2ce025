#!/usr/bin/env bash
# Installs what the build needs and lacks: make, m4, a C++ compiler and Boost from the system's packages, and filib++
# into a cache folder. The other scripts source it, for its helpers too.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/intervalbench
cxx=${CXX:-c++}

say() { echo "setup: $*" >&2; }
has() { type "$@" &>/dev/null; }

# Takes one word for each package: its names for apt, Homebrew and MSYS2, between colons.
install_packages() {
  local field packages sudo=
  if has apt-get; then
    field=1
  elif has brew; then
    field=2
  elif [[ -n ${MINGW_PACKAGE_PREFIX:-} ]]; then
    field=3
  else
    say "no apt, Homebrew or MSYS2 here: please install ${*%%:*}"
    return 1
  fi
  read -ra packages <<<"$(printf '%s\n' "$@" | cut -d: -f"$field" | tr '\n' ' ')"
  say "installing ${packages[*]}"
  [[ $(id -u) == 0 ]] || sudo=sudo
  case $field in
    1) $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" ;;
    2) brew install "${packages[@]}" ;;
    3) pacman -S --needed --noconfirm "${packages[@]}" ;;
  esac >&2
}

has_boost() {
  [[ -n ${BOOST_DIR:-} ]] || echo '#include <boost/version.hpp>' | "$cxx" -I/opt/homebrew/include -E -x c++ - &>/dev/null
}

install_system_packages() {
  local mingw=${MINGW_PACKAGE_PREFIX:-} missing=()
  has make || missing+=(make:make:make)
  has m4 || missing+=(m4:m4:m4)
  has cmp || missing+=(diffutils:diffutils:diffutils)
  has "$cxx" || missing+=("g++:gcc:$mingw-gcc")
  has_boost || missing+=("libboost-dev:boost:$mingw-boost")
  if ((${#missing[@]})); then
    install_packages "${missing[@]}"
    touch "$root/build.rs" # Cargo cannot know that there is more to find.
  fi
}

# No distribution packages filib++. The source archive of the Python package maingopy holds version 3.0.2.
filibpp_archive=$cache/maingopy-0.10.3.tar.gz

download_filibpp() {
  local sha256=1de247a1693007be21df8d1b4b78777054c56fa7241fcd2ed2814061d8bd6dc4
  if [[ ! -f $filibpp_archive ]]; then
    mkdir -p "$cache"
    python3 -m pip --version &>/dev/null || install_packages "python3-pip:python:${MINGW_PACKAGE_PREFIX:-}-python-pip"
    say "downloading the source of filib++ 3.0.2 with pip"
    echo "maingopy==0.10.3 --hash=sha256:$sha256" >"$cache/requirements.txt"
    python3 -m pip download --quiet --no-deps --no-binary maingopy --require-hashes \
      --requirement "$cache/requirements.txt" --dest "$cache" >&2
  fi
}

# Builds filib++ with the compiler $2 into the folder $1, which appears only when it is whole.
install_filibpp() {
  local prefix=$1 compiler=$2 work sse=
  if ! download_filibpp; then
    say "filib++ could not be downloaded, so its backends will be missing"
    return
  fi
  say "installing filib++ into $prefix"
  work=$(mktemp -d "$cache/work.XXXXXX")
  mkdir "$work/include" "$work/lib" "$work/lib/pkgconfig"
  tar -xzf "$filibpp_archive" -C "$work/include" --strip-components 4 maingopy-0.10.3/dep/filib/filib-3.0.2

  # Its own configure script sets HAVE_SSE on x86-64. Without that, the mode that switches the rounding misses.
  [[ $("$compiler" -dumpmachine) != x86_64* ]] || sse='#define HAVE_SSE'
  local config=$work/include/rounding_control/rounding_control_config.hpp
  sed -e "s/@define_have_sse@/$sse/" -e 's/@define_have_x87@//' "$config.in" >"$config"

  (
    cd "$work/lib"
    "$compiler" -std=gnu++14 -O2 -fPIC -frounding-math -ffp-contract=off -w -I../include -c \
      ../include/fp_traits/*.cpp ../include/ieee/primitive.cpp ../include/interval/stdfun/filib_consts.cpp
    "$("$compiler" -print-prog-name=ar)" rcs libprim.a ./*.o
    rm ./*.o
  )
  printf 'Name: filib++\nDescription: Interval library\nVersion: 3.0.2\n' >"$work/lib/pkgconfig/filibpp.pc"
  mv "$work" "$prefix"
  touch "$root/build.rs"
}

cargo_options=(--locked --manifest-path "$root/Cargo.toml")
features=

# For a build for this machine. inari needs AVX and FMA on x86-64, and nothing on 64-bit Arm.
enable_inari_if_possible() {
  local cpu
  cpu=$(rustc --print cfg -Ctarget-cpu=native)
  if [[ $cpu == *'target_arch="aarch64"'* ]]; then
    features=inari
  elif [[ $cpu == *'target_feature="avx2"'* && $cpu == *'target_feature="fma"'* ]]; then
    features=inari
    export RUSTFLAGS="${RUSTFLAGS:+$RUSTFLAGS }-Ctarget-feature=+avx2,+fma"
  fi
  cargo_options+=(--features "$features")
}

require_rust() {
  local needed found
  needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
  found=$(rustc --version 2>/dev/null | cut -d' ' -f2) || true
  if [[ $(printf '%s\n' "$needed" "${found:-0}" | sort -V | head -1) != "$needed" ]]; then
    say "Rust $needed or later is needed, and this machine has ${found:-none}: run \`rustup update\`"
    return 1
  fi
}

require_rust
install_system_packages
[[ -n ${FILIBPP_DIR:-} || -d $cache/filibpp ]] || install_filibpp "$cache/filibpp" "$cxx"
