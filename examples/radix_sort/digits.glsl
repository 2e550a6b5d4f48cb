// What the three passes share. Each workgroup has one block of keys, and each round sorts by one byte.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

const uint BLOCK = 256;
const uint DIGITS = 256;
layout(local_size_x = BLOCK) in;

uint digit_of(uint key, uint shift) { return (key >> shift) % DIGITS; }
