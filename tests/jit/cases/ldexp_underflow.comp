// in: 0x3f000000 0xbf000000 0x71800000 0xffffff81 0xffffff82
// out@16: 0 0x80000000 0x32000000 0x00400000
// An exponent below -126 flushes only a result that underflows, and keeps its sign.
#version 450
layout(local_size_x = 1) in;
layout(std430, binding=0) buffer B { uint v[]; };
void main() {
    for (int i = 0; i < 3; ++i) v[16 + i] = floatBitsToUint(ldexp(uintBitsToFloat(v[i]), int(v[3])));
    v[19] = floatBitsToUint(ldexp(uintBitsToFloat(v[0]), int(v[4])));
}
