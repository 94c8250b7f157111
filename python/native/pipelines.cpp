// Binds pipelines, their arguments, and the registry of ops.
#include <nanobind/operators.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "api/internal.hpp"
#include "bindings.hpp"
#include "pixfuse/pixfuse.hpp"

namespace pf::python {
namespace {

/// Arrays and tensors become lists or numbers.
nb::object plain(nb::handle value) {
  if (!nb::hasattr(value, "tolist")) return nb::borrow(value);
  if (nb::cast<bool>(nb::getattr(value, "requires_grad", nb::bool_(false))))
    nb::module_::import_("pixfuse._frameworks")
        .attr("framework_of")(value)
        .attr("refuse_gradient")(value, "a param");
  return value.attr("tolist")();
}

bool is_sequence(nb::handle value) {
  return nb::isinstance<nb::sequence>(value) && !nb::isinstance<nb::str>(value);
}

double number_of(nb::handle value) {
  double number = 0;
  if (!nb::try_cast(value, number))
    fail(Error::Kind::pipeline, "expected a number, not {}", nb::repr(value).c_str());
  return number;
}

void flatten(nb::handle given, int depth, std::vector<double>& numbers) {
  constexpr int max_depth = 8;
  const nb::object value = plain(given);
  if (!is_sequence(value) || depth == max_depth) return numbers.push_back(number_of(value));
  for (const nb::handle item : value) flatten(item, depth + 1, numbers);
}

Pipeline parse(std::string_view text, std::string_view origin, const std::map<std::string, nb::bytes>& files,
               bool allows_native_code) {
  std::vector<Named<std::string_view>> given;
  for (const auto& [name, bytes] : files) given.push_back({name, {bytes.c_str(), bytes.size()}});
  return Pipeline::parse(text, origin, given, allows_native_code ? NativeCode::allowed : NativeCode::refused);
}

nb::dict files_of(const Pipeline& pipeline) {
  nb::dict files;
  for (const auto& [name, bytes] : pipeline.files())
    files[name.c_str()] = nb::bytes(bytes.data(), bytes.size());
  return files;
}

nb::list registry() {
  nb::list all;
  for (const api::OpEntry& op : api::op_entries()) {
    nb::list args;
    for (const api::OpEntry::Parameter& arg : op.parameters) {
      nb::dict entry;
      entry["name"] = arg.name;
      entry["type"] = arg.type;
      entry["doc"] = arg.doc;
      entry["default"] = arg.fallback;
      entry["required"] = arg.is_required;
      entry["words"] = arg.words;
      args.append(entry);
    }
    all.append(nb::make_tuple(op.name, op.alias, op.doc, args, op.takes_condition));
  }
  return all;
}

}  // namespace

Argument argument_of(nb::handle value) {
  if (value.is_none()) return {};
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::isinstance<nb::float_>(value) || nb::isinstance<nb::int_>(value)) return number_of(value);
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
  if (nb::hasattr(value, "_params")) {
    std::vector<Argument> params;
    for (const nb::handle param : value.attr("_params")) params.push_back(argument_of(param));
    return expression(nb::cast<std::string>(value.attr("_text")), std::move(params));
  }
  if (nb::hasattr(value, "initial"))
    return param(nb::cast<std::string>(value.attr("name")), argument_of(value.attr("initial")));
  const nb::object simple = plain(value);
  if (nb::isinstance<nb::bool_>(simple)) return nb::cast<bool>(simple);
  if (!is_sequence(simple)) return number_of(simple);
  std::vector<double> numbers;
  flatten(simple, 0, numbers);
  return numbers;
}

std::vector<NamedArgument> arguments_of(nb::handle mapping) {
  std::vector<NamedArgument> arguments;
  if (mapping.is_none()) return arguments;
  if (!nb::hasattr(mapping, "items")) throw nb::type_error("params are a mapping of names to values");
  for (const nb::handle item : mapping.attr("items")())
    arguments.push_back({nb::str(item[0]).c_str(), argument_of(item[1])});
  return arguments;
}

void bind_pipelines(nb::module_& module) {
  nb::class_<Pipeline>(module, "Pipeline")
      .def_static("parse", parse)
      .def_static("load", &Pipeline::load)
      .def_static(
          "cuda_function",
          [](std::string_view source, std::string_view name, const nb::list& values, std::string_view file) {
            std::vector<Argument> arguments;
            for (const nb::handle value : values) arguments.push_back(argument_of(value));
            return cuda_function(source, name, arguments, file);
          })
      .def("is_native", [](const Pipeline& pipeline) { return api::uses_op(pipeline, "cuda_function"); })
      .def_static("op",
                  [](std::string_view name, const nb::tuple& words, const nb::dict& named) {
                    std::vector<NamedArgument> arguments;
                    for (const nb::handle word : words) arguments.push_back({"", argument_of(word)});
                    std::ranges::move(arguments_of(named), std::back_inserter(arguments));
                    return Pipeline::op(name, arguments);
                  })
      .def(nb::self | nb::self)  // NOLINT(misc-redundant-expression)
      .def("when", [](const Pipeline& pipeline,
                      nb::handle condition) { return pipeline.when(argument_of(condition)); })
      .def("text", &Pipeline::text)
      .def("takes_input", &Pipeline::takes_input)
      .def("files", files_of)
      .def("has_one_output", api::has_one_output)
      .def("keeps_color_meaning", api::keeps_color_meaning)
      .def("takes_labels", api::takes_labels)
      .def(
          "keeps_palette",
          [](const Pipeline& pipeline, int width, int height, nb::handle params) {
            return api::keeps_palette(pipeline, width, height, {.params = arguments_of(params)});
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def(
          "matrix",
          [](const Pipeline& pipeline, int width, int height, nb::handle params,
             std::optional<std::uint64_t> seed, std::uint64_t index) {
            return pipeline.matrix({width, height, Format::rgb24},
                                   {.params = arguments_of(params), .seed = seed, .first_index = index});
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg())
      .def(
          "output_size",
          [](const Pipeline& pipeline, int width, int height, nb::handle params) {
            const Shape shape =
                pipeline.output_shape({width, height, Format::rgb24}, {.params = arguments_of(params)});
            return std::tuple(shape.width, shape.height);
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def("input_names", &Pipeline::input_names)
      .def("params", [](const Pipeline& pipeline) {
        nb::dict params;
        for (const auto& [name, value] : pipeline.params()) params[name.c_str()] = value.value();
        return params;
      });
  nb::class_<Status>(module, "Status", "Where asynchronous runs report a pixel that has used up `max_steps`.")
      .def(nb::init())
      .def("check", &Status::check,
           "Raises RunError if a run has failed since the last check. Wait for its stream first.");

  module.def("registry", registry);
  module.def("plain", plain, nb::arg().none());
  module.def("devices", [] {
    std::vector<std::tuple<std::string, bool, std::string>> all;
    for (const auto& [device, usable, description] : devices())
      all.emplace_back(device.name(), usable, description);
    return all;
  });
  module.def("release_temporaries", [](int gpu) { release_temporaries(Device::cuda(gpu)); });
  module.def("letterbox_placement", [](int source_width, int source_height, int w, int h, bool enlarge) {
    const Placement at = letterbox_placement(source_width, source_height, w, h, enlarge);
    return std::tuple(at.x, at.y, at.width, at.height, at.scale_x, at.scale_y);
  });
}

}  // namespace pf::python
