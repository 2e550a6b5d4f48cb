// A tiled rasteriser. Draws are cut into batches, by count alone. Each wave of batches goes through the front end in
// parallel, and leaves bins; once those fill their budget, or at a flush, the tiles are drawn in parallel. Nothing
// depends on which thread does what, so a picture has the same bytes at any number of threads.
#include "graphics/renderer.h"

#include <algorithm>
#include <deque>

#include "base/fail.h"
#include "graphics/front/waves.h"
#include "graphics/tiles/tiler.h"
#include "runtime/threads/pool.h"

namespace weft::graphics {
namespace {

/// The pass, cut down to what all of its surfaces have.
Pass within_surfaces(const Pass& given) {
  Pass pass = given;
  Box area = Box::of(pass.area);
  u32 layers = pass.view_mask != 0 ? std::bit_width(pass.view_mask) : pass.layers;
  for_each_attachment(given, [&](const Attachment& attachment) {
    for (const image::Surface& surface : {attachment.surface, attachment.resolved}) {
      if (!surface) continue;
      if (surface.format->bytes != attachment.surface.format->bytes)
        fail_invalid("{} cannot be resolved to {}", attachment.surface.format->name, surface.format->name);
      area = area & Box::of({0, 0, surface.width, surface.height});
      layers = std::min(layers, surface.layers);
    }
  });
  if (area.is_empty() || layers == 0) area = {}, layers = 1;
  pass.area = {area.left, area.top, static_cast<u32>(area.right - area.left), static_cast<u32>(area.bottom - area.top)};
  pass.layers = layers;
  if (static_cast<u32>(std::bit_width(pass.view_mask)) > layers && !area.is_empty())
    fail_invalid("a pass draws view {}, but an attachment has only {} layers", std::bit_width(pass.view_mask) - 1,
                 layers);
  return pass;
}

}  // namespace

class Renderer::Open {
 public:
  Open(runtime::Pool& pool, const Budget& budget)
      : pool_(pool),
        most_commands_(budget.commands),
        tiler_(pool, pass_, watches_),
        waves_(pool, budget, pass_, watches_, [this] {
          compile_new_routines();
          tiler_.draw(waves_.bins(), Reach::Drawn, engine_);
        }) {
    commands_.reserve(most_commands_);
  }

  void begin(const Pass& pass) {
    drop_commands();
    pass_ = within_surfaces(pass);
    tiler_.begin();
  }

  void draw(const Draw& draw) {
    // With no barrier, an input attachment may still be read for the colour that its pass cleared it to.
    if (tiler_.owes_clears() && draw.pipeline->linked().traits.reads_attachments) flush(Reach::All);
    add({&plan_for(draw), draw});
  }

  void clear(const Clear& clear) {
    if (clear.color >= kMaxColorTargets) fail_invalid("there is no colour attachment {} to clear", clear.color);
    add({.clear = clear});
  }

  void finish_geometry() { waves_.finish(); }

  void flush(Reach reach) {
    compile_new_routines();
    waves_.finish();
    tiler_.draw(waves_.bins(), reach, engine_);
    drop_commands();
  }

 private:
  const Plan& plan_for(const Draw& draw) {
    constexpr ptrdiff_t kRecent = 16;
    const auto oldest = plans_.rbegin() + std::min(std::ssize(plans_), kRecent);
    const auto found = std::find_if(plans_.rbegin(), oldest, [&](const Plan& plan) { return plan.serves(draw); });
    if (found != oldest) return *found;
    const Plan& plan = plans_.emplace_back(pass_, draw);
    watch(plan);
    for (const SharedRoutine* routine : {plan.set_up, plan.cover, plan.early_test, plan.late_test}) note(routine);
    for (const SharedRoutine* routine : plan.blends) note(routine);
    engine_ = plan.linked.engine;
    return plan;
  }

  void note(const SharedRoutine* routine) {
    if (routine != nullptr && !routine->is_compiled() && std::ranges::count(new_routines_, routine) == 0)
      new_routines_.push_back(routine);
  }

  // Left to their first calls, they would be compiled one after another while every thread waited.
  void compile_new_routines() {
    runtime::Cost unknown;
    pool_.for_each(new_routines_.size(), unknown, [&](u64 first, u64 end) {
      for (u64 i = first; i < end; ++i) new_routines_[i]->compile();
    });
    new_routines_.clear();
  }

  void add(const Command& given) {
    const Command& command = commands_.emplace_back(given);
    for (u32 views = std::max(pass_.view_mask, 1U); views != 0; views &= views - 1)
      waves_.add(command, std::countr_zero(views));
    if (commands_.size() >= most_commands_) flush(Reach::Drawn);
  }

  void watch(const Plan& plan) {
    watches_.add(*plan.vertex);
    if (const auto& tessellation = plan.linked.tessellation) {
      watches_.add(tessellation->control);
      watches_.add(tessellation->evaluation);
    }
    if (plan.linked.geometry) watches_.add(plan.linked.geometry->kernel);
    if (plan.fragment != nullptr) watches_.add(*plan.fragment);
  }

  void drop_commands() {
    waves_.drop_all();
    commands_.clear();
    plans_.clear();
    watches_.clear();
  }

  runtime::Pool& pool_;
  const u32 most_commands_;
  runtime::Engine engine_ = runtime::default_engine();
  Pass pass_;
  std::deque<Plan> plans_;
  std::vector<Command> commands_;  // which never move
  std::vector<const SharedRoutine*> new_routines_;
  Watches watches_;
  Tiler tiler_;
  Waves waves_;
};

Renderer::Renderer(runtime::Pool& pool, const Budget& budget) : open_(std::make_unique<Open>(pool, budget)) {}
Renderer::~Renderer() = default;

void Renderer::begin(const Pass& pass) { open_->begin(pass); }
void Renderer::draw(const Draw& draw) { open_->draw(draw); }
void Renderer::clear(const Clear& clear) { open_->clear(clear); }
void Renderer::finish_geometry() { open_->finish_geometry(); }
void Renderer::flush() { open_->flush(Reach::All); }
void Renderer::end() { open_->flush(Reach::End); }

}  // namespace weft::graphics
