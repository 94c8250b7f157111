// What a run on files has to give: that which the same run gives on their decoded pixels.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "pixfuse/io.hpp"
#include "support/pixels.hpp"

namespace pf::test {

inline EncodedList list_of(const std::vector<std::string>& files, DecodeOptions options = {}) {
  std::vector<EncodedImage> images;
  for (const std::string& file : files) images.push_back({.bytes = file});
  options.on_note = [](const std::string&) {};
  return EncodedList(std::move(images), std::move(options));
}

inline Image quietly_decoded(const std::string& file) {
  return decode(file, {.on_note = [](const std::string&) {}, .max_pixels = 1 << 22});
}

inline testing::AssertionResult same_image(const Image& made, const Image& expected) {
  if (made.shape() != expected.shape())
    return testing::AssertionFailure() << describe(made.shape()) << " is not " << describe(expected.shape());
  const std::vector<std::uint8_t> ours = bytes_of(made.to(Device::cpu())), theirs = bytes_of(expected);
  const auto [at, other] = std::ranges::mismatch(ours, theirs);
  if (at == ours.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "byte " << at - ours.begin() << " of " << describe(made.shape())
                                     << " is " << +*at << ", not " << +*other;
}

inline testing::AssertionResult runs_as_on_pixels(const std::string& text,
                                                  const std::vector<std::string>& files,
                                                  const RunOptions& options) {
  const Pipeline pipeline = Pipeline::parse(text);
  std::vector<Image> images;
  for (const std::string& file : files) images.push_back(quietly_decoded(file));
  const Image expected =
      pipeline(images, {.device = Device::reference(), .item_params = options.item_params});
  return same_image(pipeline(list_of(files), options), expected) << ", under " << text;
}

/// Empty if `work` throws no Error.
std::string message_of(const auto& work) try {
  work();
  return "";
} catch (const Error& error) {
  return error.what();
}

}  // namespace pf::test
