// What a back end is: something that loads kernels and has queues to run them on. It decides only speed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/views.hpp"
#include "device/jpeg_batch.hpp"
#include "device/queue.hpp"

namespace pf::ir {
class TapTable;
}

namespace pf::device {

enum class Keep : std::uint8_t { in_this_process, on_disk_too };

/// It lives as long as the process, and threads share it. What has a default is right for the host.
class Device {
 public:
  explicit Device(pf::Device id) : id_(id) {}
  virtual ~Device() = default;

  [[nodiscard]] pf::Device id() const { return id_; }

  /// Of a GPU: 90 for sm_90.
  [[nodiscard]] virtual int architecture() const { return 0; }

  /// See plan::Options::fuses. A filter along one axis has to run whatever this says.
  [[nodiscard]] virtual bool fuses(const plan::Filter& filter) const = 0;

  /// See plan::Options::max_port_samples.
  [[nodiscard]] virtual int max_port_samples() const { return 4; }

  [[nodiscard]] virtual std::unique_ptr<Executable> load(const plan::Kernel& kernel) const = 0;

  /// What builds that table here, or null to leave it to the host. A job has the table as its one output, and
  /// as its uniforms the words of the table's arguments.
  [[nodiscard]] virtual std::unique_ptr<Executable> load_builder(const ir::TapTable& /*table*/) const {
    return nullptr;
  }

  /// Of a GPU, on that stream. Up to so many threads copy the scans, which it needs no longer once it
  /// returns.
  [[nodiscard]] virtual std::unique_ptr<JpegBatch> start_decoding(std::span<const JpegScan* const> /*scans*/,
                                                                  void* /*stream*/, int /*threads*/) const {
    internal_error("only a GPU decodes JPEGs");
  }

  /// Of a GPU, whose stream is being captured: a number in its memory that grows with each replay.
  [[nodiscard]] virtual std::shared_ptr<void> count_replays(void* /*stream*/) const {
    internal_error("only a GPU replays work");
  }

  /// For the caller's stream, and for at most that many threads of the host, of which 0 is all.
  [[nodiscard]] virtual std::unique_ptr<Queue> queue(void* stream, int threads) const;

  [[nodiscard]] virtual std::shared_ptr<void> allocate(std::size_t bytes) const;

  /// A copy of a table's words that jobs can read, complete on return. It may be dropped at any time.
  [[nodiscard]] virtual std::shared_ptr<void> constant(std::span<const std::uint32_t> words) const;

  /// A word, set to 0, that jobs can write and the host can read.
  [[nodiscard]] virtual std::shared_ptr<std::uint32_t> shared_word() const;

  [[nodiscard]] virtual std::size_t free_bytes() const { return SIZE_MAX; }

  /// Gives back what its queues keep for later runs.
  virtual void release_memory() const {}

  /// Host memory that it copies by itself, be it new or the caller's. On the host, these two throw.
  [[nodiscard]] virtual std::shared_ptr<void> allocate_pinned(std::size_t bytes) const;
  [[nodiscard]] virtual std::shared_ptr<void> pin(void* data, std::size_t bytes) const;
  [[nodiscard]] virtual bool is_pinned(const ConstView& /*view*/) const { return false; }

  /// Numbers that tuning has found. `key` is all that they depend on besides the device.
  virtual void save_tuning(const std::string& /*key*/, const std::vector<int>& /*numbers*/,
                           Keep /*keep*/) const {}
  [[nodiscard]] virtual std::vector<int> saved_tuning(const std::string& /*key*/) const { return {}; }

 private:
  pf::Device id_;
};

}  // namespace pf::device
