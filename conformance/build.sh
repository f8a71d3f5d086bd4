#!/usr/bin/env bash
# Assembles the test programs into FOLDER, or else in place. Needs acme and binutils-m68k-linux-gnu.
set -euo pipefail
sources=$(realpath "$(dirname "$0")")
output=$(realpath "${1:-$sources}")
mkdir -p "$output/a500" "$output/c64"

for source in "$sources"/c64/*.a; do
  acme -I "$sources/c64" --format cbm -o "$output/c64/$(basename "$source" .a).prg" "$source"
done
for source in "$sources"/a500/*.s; do
  "$sources/../scripts/assemble_amiga.py" --strip "$source" \
    -o "$output/a500/$(basename "$source" .s).exe"
done
