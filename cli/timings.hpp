// What `bench` and `tune` print. `images` says what goes in and comes out.
#pragma once

#include <string>
#include <vector>

#include "measure/profile.hpp"
#include "measure/tune.hpp"

namespace pf::cli {

std::string to_table(const measure::Profile& profile, const std::string& images);
std::string to_json(const measure::Profile& profile, const std::string& images);
std::string to_table(const std::vector<measure::Tuned>& results, Device device, const std::string& images);

}  // namespace pf::cli
