#!/bin/bash
# Prints how the compiler's time and memory grow from 100 kB of SPIR-V to 1 MB, for shaders of several shapes.
# Usage: bench/growth.sh [WEFT]. It needs glslangValidator and GNU time.
set -euo pipefail
weft=${1:-build/weft}
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# shader SHAPE COUNT. In a repeated line, & is its number.
shader() {
  local count=$2
  repeat() { seq "$count" | sed "s/.*/$1/"; }
  echo '#version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Data { uint data[]; };
    shared uint tile[64];'
  [[ $1 != calls ]] || repeat 'uint f&(uint x, uint y) { if (x < &u) return y; return x * y + data[y ^ &u]; }'
  echo 'void main() { uint i = gl_LocalInvocationIndex, x = data[i], y = data[i + 64u];'
  case $1 in
    straight) repeat 'x = x * y + &u; y ^= x >> 3;' ;;
    branches) repeat 'if (x < y + &u) data[x] = y; else x = x * y + data[y];' ;;
    loops) repeat 'for (uint k = x; k < y; k += &u) x ^= data[k];' ;;
    barriers) repeat 'tile[i] = x; barrier(); x += tile[(i + &u) % 64u]; barrier();' ;;
    variables) repeat 'uint v& = y; if (x < &u) v& = data[x]; x += v&;' ;;
    calls) repeat 'x = f&(x, y);' ;;
    pressure) repeat 'uint v& = data[i + &u * 64u] * x;' && repeat 'if (x < v&) data[x++] = v&;' ;;
  esac
  echo 'data[i] = x + y; }'
}

make_module() {
  shader "$@" >"$folder/a.comp"
  glslangValidator -V "$folder/a.comp" -o "$folder/a.spv" >/dev/null
}

# Prints the least CPU time of three runs, and the peak memory.
measure() {
  local TIMEFORMAT='%3U %3S'
  for _ in 1 2 3; do { time env time -f %M -o "$folder/peak" "$weft" "$@"; } 2>&1; done |
    awk '{ print ($1 + $2) * 1000 }' | sort -n | awk 'NR == 1 { printf "%6d ms", $1 }'
  printf '%5d MiB' $(($(<"$folder/peak") / 1024))
}

printf '%-10s%9s%18s%18s\n' shape bytes compile opt
for shape in straight branches loops barriers variables calls pressure; do
  make_module $shape 200
  count=$((200 * 100000 / $(stat -c %s "$folder/a.spv")))
  for scale in 1 10; do
    make_module $shape $((count * scale))
    # From IR text, so that the validator, which only small modules go through, is not counted.
    "$weft" compile "$folder/a.spv" --after read --emit none -o "$folder/a.ir"
    printf '%-10s%9d' $shape "$(stat -c %s "$folder/a.spv")"
    measure compile "$folder/a.ir" --emit none
    measure opt "$folder/a.spv" -o "$folder/b.spv"
    echo
  done
done
