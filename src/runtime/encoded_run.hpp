// One run of a pipeline on image files: opening them, decoding each where it is best, and running on those.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/encoded_source.hpp"

namespace pf::device {
class JpegBatch;
}

namespace pf::runtime {

class Runner;
struct Call;

/// It is made, started and finished in turn. Between the last two, the shapes are known, and a GPU is at
/// work.
class EncodedRun {
 public:
  /// Some of the images, and where their results go.
  struct Part {
    int first = 0, images = 1;
    View output;
    const RunOptions* options = nullptr;
  };

  /// Reads the files and their headers.
  EncodedRun(const EncodedList& list, int threads);
  EncodedRun(const EncodedRun&) = delete;
  EncodedRun& operator=(const EncodedRun&) = delete;
  ~EncodedRun();

  [[nodiscard]] int images() const { return source_->images; }
  /// Of the files that a GPU could decode.
  [[nodiscard]] std::size_t jpeg_bytes() const;

  /// Sets a GPU to work on the JPEGs, and meanwhile decodes each other file whose pixels or shape it lacks.
  void start(Device device, const RunOptions& options);

  /// Of the upright image. Nothing for a file that has failed.
  [[nodiscard]] std::optional<Shape> shape(int image) const;
  /// Throws the first error if all have.
  [[nodiscard]] int first_good() const;

  /// The parts have to be in order, and hold every file that has not failed. It waits for the decoder, and
  /// for the rest only if it `waits`.
  void finish(const Runner& runner, std::span<const Part> parts, bool waits = false);

  /// In place of finishing, gives `look` the first call that the part would make.
  void inspect(const Part& part, const std::function<void(const Call&, Device)>& look);

 private:
  struct Item {
    OpenFile file;
    DecodedImage decoded;  ///< By the host.
    std::optional<Error> error;
    int picture = -1;  ///< Its number in the GPU's batch.
  };
  /// The images that are on the GPU at one time.
  struct Group {
    int first = 0, end = 0;
    std::unique_ptr<device::JpegBatch> jpegs{};
    std::vector<std::shared_ptr<void>> uploads{};
  };
  class Slice;

  void attempt(int image, const std::function<void(Item&)>& work);
  void decode_on_host(int image, const std::optional<Box>& needed, int threads);
  void decode_on_host(std::span<const int> chosen, const RunOptions& options);
  void throw_unless_handled() const;
  void start_group(int first);
  void upload();
  [[nodiscard]] std::vector<Slice> slices_of(std::span<const Part> parts) const;
  void finish_group(const Runner& runner, std::span<const Part> parts, bool waits);
  void finish_on_host(const Runner& runner, std::span<const Part> parts);
  void report(std::span<const Part> parts) const;

  std::shared_ptr<const EncodedSource> source_;
  std::vector<Item> items_;
  std::vector<ConstView> views_;  // As runs read them. One that is not decoded yet has no data.
  std::vector<std::uint8_t> orientations_;
  int threads_;
  Device device_;
  void* stream_ = nullptr;
  std::size_t room_ = 0;  // For a group, on the GPU.
  Group group_;
};

}  // namespace pf::runtime
