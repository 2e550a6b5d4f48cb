#version 460
layout(vertices = 4) out;
layout(location = 0) in Corner { vec2 uv; float weights[2]; } corners[];
layout(location = 0) out vec2 uv[];
layout(location = 1) patch out vec2 middle;
void main() {
  gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID % gl_PatchVerticesIn].gl_Position;
  uv[gl_InvocationID] = corners[gl_InvocationID].uv;
  barrier();
  middle = (uv[0] + uv[2]) / 2;
  gl_TessLevelOuter[gl_InvocationID] = gl_TessLevelInner[gl_InvocationID & 1] = corners[0].weights[gl_PrimitiveID & 1];
}
