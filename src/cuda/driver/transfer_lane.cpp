// Keeps idle ferries, and passes pageable memory through their pinned buffers piece by piece.
#include "cuda/driver/transfer_lane.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/arithmetic.hpp"
#include "cuda/driver/memory.hpp"

namespace pf::cuda {
namespace {

/// The link moves one piece while the host copies the next.
constexpr std::ptrdiff_t piece_bytes = TransferLane::buffer_bytes / 2;
/// Beside filling a larger workspace, taking it from the pool costs nothing.
constexpr std::size_t max_kept_workspace = std::size_t{8} << 20U;
constexpr std::size_t max_idle = 32;

/// Last in, first out, so that the same few serve run after run.
struct Harbor {
  Harbor() { idle.reserve(max_idle); }  // Docking must not allocate.

  std::mutex mutex;
  std::vector<std::unique_ptr<TransferLane>> idle;
};

Harbor& harbor() {
  static auto& instance = *new Harbor;
  return instance;
}

}  // namespace

TransferLane::Hired TransferLane::hire(const Gpu& gpu, Copier copy) {
  const Gpu::Scope scope(gpu);
  Hired ferry(take_idle(gpu));
  if (!ferry) ferry.reset(new TransferLane(gpu));
  ferry->copy_ = std::move(copy);
  return ferry;
}

TransferLane* TransferLane::take_idle(const Gpu& gpu) {
  auto& [mutex, idle] = harbor();
  const std::scoped_lock lock(mutex);
  const auto found =
      std::find_if(idle.rbegin(), idle.rend(), [&](const auto& ferry) { return &ferry->gpu_ == &gpu; });
  if (found == idle.rend()) return nullptr;
  TransferLane* const ferry = found->release();
  idle.erase(std::next(found).base());
  return ferry;
}

void TransferLane::Dock::operator()(TransferLane* ferry) const noexcept {
  std::unique_ptr<TransferLane> owned(ferry);
  try {
    ferry->to_unload_.clear();  // Anything left belongs to a run that has failed.
    ferry->finish();
  } catch (const std::exception&) {
    return;
  }
  if (ferry->workspace_bytes_ > max_kept_workspace) {
    ferry->workspace_ = nullptr;
    ferry->workspace_bytes_ = 0;
  }
  auto& [mutex, idle] = harbor();
  const std::scoped_lock lock(mutex);
  if (idle.size() < max_idle) idle.push_back(std::move(owned));
}

void TransferLane::scrap_idle(const Gpu& gpu) {
  const Gpu::Scope scope(gpu);
  auto& [mutex, idle] = harbor();
  const std::scoped_lock lock(mutex);
  std::erase_if(idle, [&](const auto& ferry) { return &ferry->gpu_ == &gpu; });
}

/// The pool can give back only what a stream has finished freeing.
TransferLane::~TransferLane() {
  workspace_ = nullptr;
  driver().synchronize(stream());
}

void* TransferLane::workspace(std::size_t bytes) {
  busy_ = true;
  if (bytes > workspace_bytes_) {
    workspace_ = nullptr;
    workspace_bytes_ = 0;
    workspace_ = gpu_.allocate_on(stream(), bytes);
    workspace_bytes_ = bytes;
  }
  return workspace_.get();
}

void TransferLane::upload(const Slab& slab, bool pinned) {
  const Gpu::Scope scope(gpu_);
  busy_ = true;
  if (pinned) return start_copy(slab, stream());
  for_each_piece(slab, piece_bytes, [&](const Slab& piece) {
    std::byte* const room = room_for(piece);
    copy_({piece.from, room, piece.from_pitch, piece.row_bytes, piece.row_bytes, piece.rows});
    start_copy({room, piece.to, piece.row_bytes, piece.to_pitch, piece.row_bytes, piece.rows}, stream());
  });
}

void TransferLane::download(const Slab& slab, bool pinned) {
  const Gpu::Scope scope(gpu_);
  busy_ = true;
  if (pinned) return start_copy(slab, stream());
  for_each_piece(slab, piece_bytes, [&](const Slab& piece) {
    std::byte* const room = room_for(piece);
    start_copy({piece.from, room, piece.from_pitch, piece.row_bytes, piece.row_bytes, piece.rows}, stream());
    to_unload_.push_back({room, piece.to, piece.row_bytes, piece.to_pitch, piece.row_bytes, piece.rows});
  });
}

void TransferLane::finish() {
  if (!busy_) return;
  const Gpu::Scope scope(gpu_);
  stream_.wait();
  std::ranges::for_each(to_unload_, copy_);
  to_unload_.clear();
  buffer_used_ = 0;
  busy_ = false;
}

std::byte* TransferLane::room_for(const Slab& piece) {
  constexpr std::size_t alignment = 256;
  const std::size_t bytes = round_up<std::size_t>(piece.row_bytes * piece.rows, alignment);
  if (!buffer_) buffer_ = allocate_pinned(gpu_.index(), buffer_bytes);
  if (buffer_used_ + bytes > buffer_bytes) finish();
  busy_ = true;
  return static_cast<std::byte*>(buffer_.get()) + std::exchange(buffer_used_, buffer_used_ + bytes);
}

}  // namespace pf::cuda
