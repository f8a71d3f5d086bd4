#!/usr/bin/env bash
# Assembles the example programs into FOLDER, or else in place. Needs acme and
# binutils-m68k-linux-gnu.
set -euo pipefail
sources=$(realpath "$(dirname "$0")")
output=$(realpath "${1:-$sources}")
mkdir -p "$output/a500" "$output/c64"

assemble() {
  local build=$1
  shift
  "$sources/../scripts/assemble_amiga.py" "$@" "$sources/a500/rocks.s" -o "$output/a500/$build.exe"
  acme "$@" --format cbm --vicelabels "$output/c64/$build.lbl" -o "$output/c64/$build.prg" \
    "$sources/c64/pearls.a"
}

assemble repaired
assemble faulty -DFAULTY=1
