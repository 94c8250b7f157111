// The names of devices.
#include <charconv>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"

namespace pf {

std::string Device::name() const {
  if (kind == Kind::cuda) return fmt::format("cuda:{}", index);
  if (kind == Kind::automatic) return "auto";
  return kind == Kind::cpu ? "cpu" : "reference";
}

Device parse_device(std::string_view name) {
  const std::string word = lowercase(name);
  if (word == "auto") return Device::automatic();
  if (word == "cpu") return Device::cpu();
  if (word == "reference") return Device::reference();
  if (word == "cuda") return Device::cuda();
  if (constexpr std::string_view prefix = "cuda:"; word.starts_with(prefix)) {
    int index = -1;
    const char* end = word.data() + word.size();
    if (std::from_chars(word.data() + prefix.size(), end, index).ptr == end && index >= 0) {
      return Device::cuda(index);
    }
  }
  fail(Error::Kind::pipeline, "unknown device '{}'; use auto, cpu, cuda, cuda:N or reference", name);
}

}  // namespace pf
