// Counts the primes below a limit by trial division, one number to an invocation.
//
//   weft run examples/primes.comp --invocations 1000000 --push limit=1000000 --buffer found=zeros
#version 450
layout(local_size_x = 256) in;

layout(push_constant) uniform Parameters { uint limit; };
layout(binding = 0) buffer Found {
  uint count;
  uint largest;
} found;

bool is_prime(uint n) {
  if (n % 2 == 0) return n == 2;
  for (uint divisor = 3; divisor * divisor <= n; divisor += 2)
    if (n % divisor == 0) return false;
  return n > 1;
}

void main() {
  uint n = gl_GlobalInvocationID.x;
  if (n >= limit || !is_prime(n)) return;
  atomicAdd(found.count, 1);
  atomicMax(found.largest, n);
}
