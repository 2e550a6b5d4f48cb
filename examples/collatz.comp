// Counts the steps from each number to 1, and prints them. From 0 it never gets there.
//
//   weft run examples/collatz.comp --buffer numbers=6,7,27 --print-only 0
#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 8) in;

layout(binding = 0) buffer Numbers { uint numbers[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= numbers.length()) return;
  uint steps = 0;
  for (uint n = numbers[i]; n != 1; ++steps)
    n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  debugPrintfEXT("%u takes %u steps", numbers[i], steps);
  numbers[i] = steps;
}
