// Transform feedback. Batches set their primitives aside in parallel, since none knows how many came before it; then
// each is given its room in order, and they are copied there in parallel.
#pragma once

#include "graphics/draw.h"
#include "graphics/front/primitives.h"
#include "stages/shader.h"
#include "stages/vertex_layout.h"

namespace weft::graphics {

/// Which words of a vertex's record go where.
struct FeedbackLayout {
  FeedbackLayout() = default;
  /// Adds the outputs that are captured to `layout`.
  FeedbackLayout(const stages::Shader& producer, stages::VertexLayout& layout);

  struct Field {
    u32 word = 0;
    u32 offset = 0;
    ir::Type type = ir::Type::I32;  ///< Of 32 bits or fewer.
  };
  struct Buffer {
    std::vector<Field> fields;  ///< In order of offset. None where the buffer is unused.
    u32 stream = 0;
    u32 stride = 0;
    bool is_dense = false;  ///< Whether the fields are words that fill the stride.
  };
  std::array<Buffer, kMaxFeedbackBuffers> buffers;
};

/// What one batch captured.
class Captures {
 public:
  bool empty() const { return captures_.empty(); }
  void clear();
  /// The draw and the layout must last until write().
  void add(const Draw& draw, const FeedbackLayout& layout, u32 stream, const VertexRecords& vertices,
           Primitives& primitives);
  /// Takes room in the buffers for the whole primitives that fit. For one batch after another.
  void place();
  void write() const;

 private:
  struct Part {
    const FeedbackLayout::Buffer* buffer = nullptr;  // null where it takes nothing
    size_t first_word = 0;
    std::byte* place = nullptr;
  };
  struct Capture {
    const Draw* draw;
    u32 stream, corners_each, count;
    std::array<Part, kMaxFeedbackBuffers> parts;
  };

  std::vector<Capture> captures_;
  std::vector<u32> words_;  // for each part, each vertex's fields in turn
};

}  // namespace weft::graphics
