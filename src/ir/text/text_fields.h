// The words of the text form. The printer and the parser both read these lists, so a field or an
// enumerator is added in one line.
#pragma once

#include "ir/module.h"

namespace weft::ir::text {

using Names = std::span<const std::string_view>;

// Names of enumerators, by value.
#define WEFT_NAMES(Enum, ...)                                   \
  inline Names names_of(Enum) {                                 \
    static constexpr std::string_view kNames[] = {__VA_ARGS__}; \
    return kNames;                                              \
  }
WEFT_NAMES(Stage, "compute", "vertex", "tess_control", "tess_evaluation", "geometry", "fragment")
WEFT_NAMES(Scope, "invocation", "subgroup", "workgroup", "queue_family", "device")
WEFT_NAMES(AtomicKind, "load", "store", "exchange", "compare_exchange", "add", "sub", "min", "max", "umin", "umax",
           "and", "or", "xor")
WEFT_NAMES(Space, "buffer", "constant", "shared", "private")
WEFT_NAMES(Dim, "d1", "d2", "d3", "cube", "buffer", "subpass")
WEFT_NAMES(Storage, "buffer", "uniform", "resource", "push", "shared", "private", "temporary", "input", "output")
WEFT_NAMES(DataType::Kind, "scalar", "vector", "matrix", "array", "runtime_array", "struct", "address", "image",
           "sampler", "sampled_image")
#undef WEFT_NAMES

// Names of bits, by position.
inline constexpr std::string_view kFlagNames[] = {
    "nnan",           "ninf",       "nsz",     "real",        "precise",        "invariant",
    "volatile",       "nonuniform", "unroll",  "dont_unroll", "rounds_to_half", "relaxed",
    "relaxed_signed", "acquires",   "releases"};
inline constexpr std::string_view kSemanticsNames[] = {
    "", "acquire", "release", "acquire_release", "sequential", "", "buffers", "", "shared", "", "", "images"};
inline constexpr std::string_view kImageOperandNames[] = {"compare", "bias",    "lod",    "grad",
                                                          "offset",  "offsets", "sample", "min_lod"};

/// Selects an overload of visit_fields(). A `value` is written "key=value", a `flag` as its key alone, and
/// `bits` as "key=a|b". A field that has its default is left out.
template <class T>
struct Of {};

void visit_fields(Of<Atomic>, auto& visitor) {
  visitor.value("kind", &Atomic::kind);
  visitor.value("scope", &Atomic::scope);
  visitor.bits("semantics", &Atomic::semantics, kSemanticsNames);
}

void visit_fields(Of<Fence>, auto& visitor) {
  visitor.value("execution", &Fence::execution);
  visitor.value("memory", &Fence::memory);
  visitor.bits("semantics", &Fence::semantics, kSemanticsNames);
}

void visit_fields(Of<Access>, auto& visitor) {
  visitor.value("space", &Access::space);
  visitor.value("bytes", &Access::bytes);
  visitor.value("kind", &Access::atomic);
  visitor.flag("coherent", &Access::is_coherent);
  visitor.value("object", &Access::object);
}

void visit_fields(Of<Reduction>, auto& visitor) {
  visitor.value("op", &Reduction::op);
  visitor.value("cluster", &Reduction::cluster);
}

void visit_fields(Of<RoutineCall>, auto& visitor) {
  visitor.value("uniform", &RoutineCall::uniform_args);
  visitor.flag("quads", &RoutineCall::uses_quads);
  visitor.flag("twin", &RoutineCall::has_batch_twin);
  visitor.flag("batch", &RoutineCall::serves_batch);
}

void visit_fields(Of<ImageOp>, auto& visitor) {
  visitor.value("dim", &ImageOp::dim);
  visitor.flag("arrayed", &ImageOp::is_arrayed);
  visitor.value("texel", &ImageOp::texel);
  visitor.flag("signed", &ImageOp::is_signed);
  visitor.value("format", &ImageOp::format);
  visitor.value("component", &ImageOp::component);
  visitor.bits("operands", &ImageOp::operands, kImageOperandNames);
}

void visit_fields(Of<SpecValue>, auto& visitor) {
  visitor.value("id", &SpecValue::constant_id);
  visitor.flag("signed", &SpecValue::is_signed);
}

void visit_fields(Of<Member>, auto& visitor) {
  visitor.value("offset", &Member::offset);
  visitor.value("decorations", &Member::decorations);
}

void visit_fields(Of<DataType>, auto& visitor) {
  visitor.value("length", &DataType::length);
  visitor.value("stride", &DataType::stride);
  visitor.flag("layout", &DataType::has_layout);
  visitor.flag("block", &DataType::is_block);
  visitor.flag("signed", &DataType::is_signed);
  visitor.flag("storage", &DataType::is_storage);
  visitor.flag("depth", &DataType::is_depth);
  visitor.flag("multisampled", &DataType::is_multisampled);
}

void visit_fields(Of<Variable>, auto& visitor) {
  visitor.value("set", &Variable::set);
  visitor.value("binding", &Variable::binding);
  visitor.flag("readonly", &Variable::is_readonly);
  visitor.flag("writeonly", &Variable::is_writeonly);
  visitor.flag("coherent", &Variable::is_coherent);
  visitor.flag("aliased", &Variable::is_aliased);
  visitor.flag("zeroed", &Variable::is_zeroed);
  visitor.flag("pinned", &Variable::is_pinned);
  visitor.value("table", &Variable::table);
  visitor.value("decorations", &Variable::decorations);
}

void visit_fields(Of<Preamble>, auto& visitor) {
  visitor.value("version", &Preamble::version);
  visitor.value("addressing_model", &Preamble::addressing_model);
  visitor.value("memory_model", &Preamble::memory_model);
  visitor.value("capabilities", &Preamble::capabilities);
  visitor.value("extensions", &Preamble::extensions);
  visitor.value("execution_modes", &Preamble::execution_modes);
}

void visit_fields(Of<Module>, auto& visitor) {
  visitor.value("stage", &Module::stage);
  visitor.value("workgroup", &Module::workgroup_size);
  visitor.value("subgroup_size", &Module::subgroup_size);
  visitor.value("scratch_bytes", &Module::scratch_bytes);
  visitor.value("data", &Module::constant_data);
}

/// Calls `action` with an Of<T> if `imm` is a structure T that is written as fields.
bool with_structure(Imm imm, auto action) {
  switch (imm) {
    case Imm::Access: action(Of<Access>()); break;
    case Imm::Atomic: action(Of<Atomic>()); break;
    case Imm::Fence: action(Of<Fence>()); break;
    case Imm::Reduction: action(Of<Reduction>()); break;
    case Imm::Image: action(Of<ImageOp>()); break;
    case Imm::Routine: action(Of<RoutineCall>()); break;
    default: return false;
  }
  return true;
}

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_word_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
}

}  // namespace weft::ir::text
