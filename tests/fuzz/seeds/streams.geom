#version 460
layout(lines_adjacency, invocations = 3) in;
layout(points, max_vertices = 8) out;
layout(location = 0) in ivec2 tags[];
layout(location = 0, stream = 0) flat out int first;
layout(location = 1, stream = 2, xfb_buffer = 2, xfb_offset = 0) out float second;
void main() {
  for (int i = 0; i < 4; ++i) {
    gl_Position = gl_in[i].gl_Position;
    gl_Layer = gl_ViewportIndex = gl_InvocationID;
    gl_PrimitiveID = first = tags[i].x + gl_PrimitiveIDIn;
    EmitStreamVertex(0);
    second = tags[i].y;
    EmitStreamVertex(2);
  }
  EndStreamPrimitive(0);
}
