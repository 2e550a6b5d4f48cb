// weft._native: the library and the host layer, as plainly as Python can take them. weft/*.py makes them pleasant.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstring>
#include <map>
#include <variant>

#include "api/access.h"
#include "base/fail.h"
#include "host/dialects/opengl.h"
#include "host/images/image_files.h"
#include "host/render/animation.h"
#include "run.h"
#include "runtime/debugger.h"

namespace weft::python {
namespace {

namespace py = pybind11;
using Unlocked = py::call_guard<py::gil_scoped_release>;

/// A shader's source may be in any encoding.
py::str lenient_text(std::string_view text) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

py::list lenient_lines(const std::vector<std::string>& lines) {
  py::list list;
  for (const std::string& line : lines) list.append(lenient_text(line));
  return list;
}

void translate_error(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param): pybind11's signature
  constexpr const char* kClasses[] = {"InvalidError", "UnsupportedError", "LimitError", "InternalError"};
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    const bool is_timeout =
        error.kind() == Error::Kind::Limit && std::string_view(error.what()).starts_with("timeout:");
    const char* name = is_timeout ? "Timeout" : kClasses[static_cast<int>(error.kind())];
    PyErr_SetObject(py::module_::import("weft._errors").attr(name).ptr(), lenient_text(error.what()).ptr());
  }
}

Shader load_shader(const std::string& path, const SourceOptions& options) {
  const glsl::Options chosen{
      .defines = options.defines, .include_folders = options.include_folders, .debug_info = true};
  return Shader::from_spirv(host::load_any_dialect(path, chosen, {}), options);
}

Shader shader_from_spirv(const std::string& bytes, const SourceOptions& options) {
  if (bytes.size() % sizeof(u32) != 0) fail_invalid("SPIR-V is whole words, but there are {} bytes", bytes.size());
  std::vector<u32> words(bytes.size() / sizeof(u32));
  bytes.copy(reinterpret_cast<char*>(words.data()), bytes.size());
  return Shader::from_spirv(words, options);
}

runtime::Coverage* given_or_default(runtime::Coverage* given) {
  return given != nullptr ? given : runtime::default_coverage();
}

void define_coverage(py::module_& module) {
  py::class_<runtime::Coverage>(module, "Coverage")
      .def(py::init<>())
      .def("write", &runtime::Coverage::write, Unlocked())
      .def("totals", [](const runtime::Coverage& coverage) {
        py::dict files;
        for (const auto& [name, lines] : coverage.totals()) files[lenient_text(name)] = lines;
        return files;
      });
}

using Constants = std::map<std::string, std::variant<i64, u64, double>>;

Kernel compile_kernel(const Shader& shader, const Constants& constants, u32 subgroup_size, bool checks, bool interprets,
                      double timeout_seconds, const std::string& suppressions, runtime::Coverage* coverage) {
  CompileOptions options{.subgroup_size = subgroup_size,
                         .check = checks,
                         .engine = interprets ? Engine::Interpreter : Engine::Default,
                         .timeout_seconds = timeout_seconds,
                         .suppressions = suppressions};
  for (const auto& [name, value] : constants)
    options.constants.push_back({name, std::visit([](auto number) { return Number(number); }, value)});
  return api::Access::compile(shader, options, given_or_default(coverage));
}

void define_shaders(py::module_& module) {
  py::class_<SourceOptions>(module, "SourceOptions")
      .def(py::init<std::vector<std::string>, std::vector<std::string>, std::string, bool, bool>());
  py::class_<Shader>(module, "Shader")
      .def_static("load", load_shader, Unlocked())
      .def_static("from_glsl", Shader::from_glsl, Unlocked())
      .def_static("from_spirv", shader_from_spirv, Unlocked())
      .def("compile", compile_kernel, Unlocked(), py::keep_alive<0, 8>())
      .def("spirv",
           [](const Shader& shader) {
             return py::bytes(reinterpret_cast<const char*>(shader.spirv().data()), shader.spirv().size_bytes());
           })
      .def("inputs", [](const Shader& shader) {
        py::dict types;
        for (const Binding& binding : shader.bindings()) types[lenient_text(binding.name)] = lenient_text(binding.type);
        for (const PushConstant& push : shader.push_constants())
          types[lenient_text(push.name)] = lenient_text(push.type);
        return types;
      });
  py::class_<Kernel>(module, "Kernel").def("workgroup_size", [](const Kernel& kernel) {
    const Extent size = kernel.workgroup_size();
    return std::tuple(size.x, size.y, size.z);
  });
}

void define_runs(py::module_& module) {
  using Count = std::optional<std::array<u32, 3>>;
  const auto set_array = [](Run& run, const std::string& name, const std::string& header, const py::buffer& bytes) {
    const py::buffer_info info = bytes.request();
    const Array array{header, {static_cast<std::byte*>(info.ptr), static_cast<size_t>(info.size)}, !info.readonly};
    const py::gil_scoped_release unlocked;
    run.set_array(name, array);
  };
  const auto dispatch = [](Run& run, const Count& groups, const Count& invocations) {
    std::string text, json;
    {
      const py::gil_scoped_release unlocked;
      const runtime::Reports reports = run.dispatch(groups, invocations);
      for (const check::Report& report : reports) text += check::to_text(report);
      if (!reports.empty()) json = check::to_json(reports);
    }
    return py::make_tuple(lenient_text(text), lenient_text(json));
  };
  py::class_<Run>(module, "Run")
      .def(py::init<Shader, Kernel>())
      .def("takes_texture", &Run::takes_texture)
      .def("set_array", set_array, py::keep_alive<1, 4>())
      .def("set_source", &Run::set_source, Unlocked())
      .def("set_texture", &Run::set_texture, Unlocked())
      .def("dispatch", dispatch)
      .def("texture_file", [](const Run& run, size_t number) { return py::bytes(run.texture_file(number)); })
      .def("prints", [](const Run& run) { return lenient_lines(run.prints); })
      .def_readonly("copied", &Run::copied);
}

/// An animation, with what it has printed.
struct Film {
  Film(const host::Toy& toy, host::RenderSettings settings, const SourceOptions& source, bool interprets,
       double timeout_seconds, runtime::Coverage* coverage) {
    settings.print_filter = runtime::default_print_filter();
    settings.coverage = given_or_default(coverage);
    opt::Options options{.subgroup_size = runtime::default_subgroup_size(), .debug = runtime::default_debug_options()};
    if (timeout_seconds != 0) options.debug.timeout_seconds = timeout_seconds;
    host::LoadedToy loaded(toy, settings,
                           {.defines = source.defines, .include_folders = source.include_folders, .debug_info = true},
                           {.entry_point = source.entry_point, .fast_math = source.fast_math});
    is_opaque = loaded.image.style == host::FragmentStyle::Shadertoy;
    animation.emplace(std::move(loaded), settings, options,
                      interprets ? runtime::Engine::Interpreter : runtime::default_engine(), shared_pool());
  }

  void draw(u32 skipped, const py::buffer& pixels) {
    const py::buffer_info info = pixels.request(true);
    const py::gil_scoped_release unlocked;
    const runtime::PrintCapture::Sink sink = [&](std::string_view line) { prints.emplace_back(line); };
    const runtime::PrintCapture capture(sink);
    animation->skip(skipped);
    const std::span<std::byte> picture = animation->next_frame().contents();
    std::memcpy(info.ptr, picture.data(), std::min<size_t>(picture.size(), info.size * info.itemsize));
  }

  std::optional<host::Animation> animation;
  bool is_opaque = false;
  std::vector<std::string> prints;
};

void define_rendering(py::module_& module) {
  using Text = const std::string&;
  py::class_<host::Toy>(module, "Toy")
      .def(py::init<>())
      .def_static("load", host::Toy::load, Unlocked())
      .def("set_source",
           [](host::Toy& toy, Text tab, Text name, Text text) {
             toy.set_source(tab, {name, text});
           })
      .def("set_channel", [](host::Toy& toy, Text pass, u32 number, Text text, Text contents) {
        toy.set_channel(pass, number, {text, contents});
      });
  const auto settings_of = [](u32 width, u32 height, double time, double rate, const std::vector<double>& mouse,
                              const std::vector<std::pair<std::string, std::string>>& uniforms) {
    host::RenderSettings settings{{width, height, 1}, true, time, rate, mouse};
    for (const auto& [name, value] : uniforms) settings.uniforms.push_back({name, value});
    return settings;
  };
  py::class_<host::RenderSettings>(module, "RenderSettings").def(py::init(settings_of));
  py::class_<Film>(module, "Film")
      .def(py::init<const host::Toy&, const host::RenderSettings&, const SourceOptions&, bool, double,
                    runtime::Coverage*>(),
           Unlocked(), py::keep_alive<1, 7>())
      .def("draw", &Film::draw)
      .def("take_prints", [](Film& film) { return lenient_lines(std::exchange(film.prints, {})); })
      .def("unset_uniforms", [](Film& film) { return film.animation->unset_uniforms(); })
      .def_readonly("is_opaque", &Film::is_opaque);
  module.def("png_of", [](Text npy) {
    return py::bytes(host::encode_image(".png", host::decode_image(npy, "the picture", {}), {}));
  });
}

}  // namespace
}  // namespace weft::python

PYBIND11_MODULE(_native, module) {
  module.attr("version") = WEFT_VERSION;
  pybind11::register_local_exception_translator(weft::python::translate_error);
  weft::python::define_coverage(module);
  weft::python::define_shaders(module);
  weft::python::define_runs(module);
  weft::python::define_rendering(module);
}
