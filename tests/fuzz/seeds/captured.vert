#version 460
layout(location = 0) in mat2x3 frame;
layout(location = 2, component = 1) in uvec2 bones;
layout(location = 0, xfb_buffer = 1, xfb_offset = 8, xfb_stride = 48) out Captured { dvec2 wide; vec3 normal; } to_next;
layout(binding = 0) uniform samplerBuffer joints;
invariant gl_Position;
void main() {
  gl_Position = texelFetch(joints, int(bones.x) + gl_BaseVertex) + vec4(frame[0], gl_DrawID);
  gl_ClipDistance[1] = gl_CullDistance[0] = gl_PointSize = frame[1].z;
  to_next.wide = dvec2(gl_VertexIndex, gl_InstanceIndex);
  to_next.normal = frame[bones.y];
}
