// Makes a fragment shader, which has no vertex shader of its own, cover a picture.
#pragma once

#include "graphics/debug/inspector.h"

namespace weft::host {

/// Gives each float input the pixel's place from 0 to 1, and each other input that is not built in zero. Refuses a
/// shader that has no colour to give, or that writes anything else.
void feed_inputs(ir::Module& fragment, const opt::Options& options, const image::Extent& size);

/// Shaders written for WebGL count on variables that start as zero.
void zero_variables(ir::Module& module);

class WholeScreenPipeline {
 public:
  WholeScreenPipeline(graphics::Shader fragment, runtime::Engine engine, const graphics::Inspection& inspection,
                      runtime::Pool& pool);

  const ir::Module& interface() const { return *pipeline_.interface(ir::Stage::Fragment); }

  /// Draws one triangle over all of the target, whose first row is at gl_FragCoord.y = 0.5.
  void draw(graphics::Inspector& renderer, const graphics::Attachment& target, bool writes_alpha,
            const abi::Binding* bindings, const graphics::PushConstants& push) const;

 private:
  graphics::Pipeline pipeline_;
};

}  // namespace weft::host
