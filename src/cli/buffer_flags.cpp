#include "cli/buffer_flags.h"

#include "cli/files.h"

namespace weft::cli {

void BufferFlags::declare(Arguments& arguments) {
  arguments.list("-b,--buffer", "NAME=SOURCE", inputs_, "Set a storage buffer or a uniform, or a member of one");
  arguments.list("-c,--push", "[NAME=]SOURCE", pushes_, "Set a push constant, or all of them");
  arguments.list("-p,--print", "NAME", printed_, "Print a buffer or a member after the run");
  arguments.list("-o,--output", "NAME=FILE", saved_, "Write one to a .npy, text (.txt, .csv, .tsv) or raw file");
}

std::vector<std::string> BufferFlags::input_names() const {
  std::vector<std::string> names;
  names.reserve(inputs_.size());
  for (const std::string& text : inputs_) names.push_back(host::parse_assignment("--buffer", text).name);
  return names;
}

void BufferFlags::fill(const binding::DataTypes& types, host::Buffers& buffers) const {
  for (const std::string& text : inputs_) {
    const host::Assignment input = host::parse_assignment("--buffer", text);
    buffers.set_buffer(input.name, [&](const host::View& view) { fill_view(types, view, input.value); });
  }
  for (const std::string& text : pushes_) {
    const host::Assignment input =
        text.find('=') == std::string::npos ? host::Assignment{"", text} : host::parse_assignment("--push", text);
    fill_view(types, buffers.find_push(input.name), input.value);
  }
  for (const std::string& name : printed_) buffers.find_output(name);
  for (const std::string& text : saved_) buffers.find_output(host::parse_assignment("--output", text).name);
}

void BufferFlags::write_outputs(const binding::DataTypes& types, host::Buffers& buffers) const {
  for (const std::string& text : saved_) {
    const host::Assignment output = host::parse_assignment("--output", text);
    write_file(output.value, encode_view(types, buffers.find_output(output.name), output.value));
  }
  for (const std::string& name : printed_) write_file("-", format_view(types, buffers.find_output(name), ~u64{0}));
}

}  // namespace weft::cli
