// Makes a stage of CUDA source, which it holds as a file.
#include "pixfuse/native.hpp"

#include "base/host_shortage.hpp"
#include "text/script.hpp"

namespace pf {

Pipeline cuda_function(std::string_view source, std::string_view name, const std::vector<Argument>& arguments,
                       std::string_view file) {
  return reporting_shortage([&] {
    std::vector<NamedArgument> all{{"file", file}, {"name", name}};
    if (!arguments.empty()) all.push_back({"args", text::list_of(arguments)});
    return Pipeline::parse(text::call_text("cuda_function", all), {}, {{std::string(file), source}},
                           NativeCode::allowed);
  });
}

}  // namespace pf
