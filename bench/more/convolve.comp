#version 450
// A 3 x 3 convolution layer whose coordinates all come from one index, by division.
//! groups 512 1 1
//! push u32:64 u32:64 u32:16
//! buffer f32 65536 uniform -1 1
//! buffer f32 4608 uniform -1 1
//! buffer f32 131072 zero
//! check 2 1e-3
layout(local_size_x = 256) in;
layout(push_constant) uniform P { int width; int height; int channels; };
layout(binding = 0) readonly buffer I { float image[]; };
layout(binding = 1) readonly buffer W { float weights[]; };
layout(binding = 2) writeonly buffer O { float features[]; };
void main() {
  int id = int(gl_GlobalInvocationID.x), x = id % width, y = id / width % height, feature = id / (width * height);
  float sum = 0;
  for (int c = 0; c < channels; ++c)
    for (int j = -1; j <= 1; ++j)
      for (int i = -1; i <= 1; ++i)
        if (x + i >= 0 && x + i < width && y + j >= 0 && y + j < height)
          sum += image[(c * height + y + j) * width + x + i] * weights[(feature * channels + c) * 9 + (j + 1) * 3 + i + 1];
  features[id] = max(sum, 0.0);
}
