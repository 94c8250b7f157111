// Makes calls on some of a batch's images from the call on all.
#pragma once

#include "runtime/request.hpp"

namespace pf::runtime {

/// Throws unless each view and `item_params` suit so many images, and those can be made in any order.
void check_divisible(const View& output, const RunOptions& options, int images);

/// Of options that have passed that check.
RunOptions options_for_images(const RunOptions& options, int first, int images);

/// Stores black in place of what the call would make.
void make_black(const Call& call, Device device);

}  // namespace pf::runtime
