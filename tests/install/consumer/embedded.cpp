// Runs a pipeline that the build has compiled into the program.
#include <cstdint>

#include "negative.pfk.hpp"

int main() {
  std::uint8_t pixel = 55;
  const pf::View view{&pixel, 1, 1, {}, pf::Format::gray8};
  negative().run(view, view);
  return pixel == 200 ? 0 : 1;
}
