// Lays a batch out in the GPU's memory, and launches the kernels.
#include "cuda/jpeg/decoder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "cuda/driver/queues.hpp"
#include "cuda/jpeg/kernels.hpp"
#include "cuda/jpeg/records.hpp"
#include "cuda/launch/upload.hpp"

namespace pf::cuda::jpeg {
namespace {

/// It follows each scan, so that even a cut one ends with a marker. No picture ends with this one.
constexpr std::string_view stopper = "\xFF\x01";
/// Each lets a decoder fall into step one chunk later, at little cost if all are in step already.
constexpr int joins = 2;

/// It adds as numbers do, because the address may be null.
template <class Item>
Item* offset(Item* first, std::size_t items) {
  return std::bit_cast<Item*>(std::bit_cast<std::uintptr_t>(first) + items * sizeof(Item));
}

/// Hands out the parts of one allocation. Without a start, it only measures.
class Arena {
 public:
  explicit Arena(void* start = nullptr) : start_(std::bit_cast<std::uintptr_t>(start)) {}

  template <class Item>
  Item* take(std::size_t items) {
    constexpr std::size_t alignment = 256;
    return std::bit_cast<Item*>(start_ +
                                std::exchange(used_, used_ + round_up(items * sizeof(Item), alignment)));
  }

  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  std::uintptr_t start_;
  std::size_t used_ = 0;
};

/// The least number of blocks after which the coders repeat. Within it, a decoder that is some blocks off
/// reads the same symbols, and would never fall into step.
u32 period_of(const Picture& picture) {
  const auto coder_of = [&](u32 block) {
    return picture.coders_of >> 2 * (block % picture.unit_blocks) & 3U;
  };
  for (u32 period = 1;; ++period) {
    u32 block = 0;
    while (block < picture.unit_blocks && coder_of(block) == coder_of(block + period)) ++block;
    if (block == picture.unit_blocks) return period;
  }
}

/// All but its places in memory.
void describe(const JpegScan& scan, Picture& picture) {
  for (int c = 0; c < scan.shape.format.channels(); ++c) {
    const JpegScan::Component& given = scan.components.at(c);
    Component& component = picture.components[c];
    component.across = given.across;
    component.down = given.down;
    component.first_block = picture.unit_blocks;
    component.coder = given.coder;
    std::copy_n(given.quantizers.data(), given.quantizers.size(), component.quantizers);
    for (int i = 0; i < given.across * given.down; ++i, ++picture.unit_blocks) {
      picture.components_of |= c << 2 * picture.unit_blocks;
      picture.coders_of |= component.coder << 2 * picture.unit_blocks;
    }
  }
  picture.coder_count = scan.coders.size();
  picture.period = period_of(picture);
  picture.units_across = ceil_div(scan.shape.width, 8 * scan.components[0].across);
  const u32 units = picture.units_across * ceil_div(scan.shape.height, 8 * scan.components[0].down);
  picture.blocks = units * picture.unit_blocks;
  picture.interval_blocks =
      (scan.restart_interval != 0 ? scan.restart_interval : units) * picture.unit_blocks;
  picture.intervals = ceil_div(picture.blocks, picture.interval_blocks);
  picture.coded_bytes = scan.bytes.size() + stopper.size();
  picture.end = UINT32_MAX;
}

/// Planes hold whole units. All have one alignment, so that a new size compiles nothing.
ConstView place_samples(const Shape& shape, Picture& picture, Arena& arena) {
  constexpr u32 row_alignment = 64;
  const u32 units_down = picture.blocks / picture.unit_blocks / picture.units_across;
  const u32 step = shape.format.pixel_bytes();
  ConstView view = dense_view(shape);
  for (int c = 0; c < shape.format.channels(); ++c) {
    Component& component = picture.components[c];
    component.step = step;
    component.pitch = round_up(8 * component.across * picture.units_across * step, row_alignment);
    const std::size_t bytes = std::size_t{component.pitch} * 8 * component.down * units_down;
    component.samples =
        c < shape.format.planes() ? arena.take<u8>(bytes) : offset(picture.components[0].samples, c);
    if (c == 0) {
      view.data = component.samples;
      view.pitch = component.pitch;
    } else if (shape.format.is_yuv()) {
      (c == 1 ? view.plane1 : view.plane2) = {component.samples, component.pitch};
    }
  }
  return view;
}

class Decoder final : public device::JpegBatch {
 public:
  Decoder(const Gpu& gpu, std::span<const JpegScan* const> scans, Handle stream, int threads)
      : gpu_(gpu), kernels_(kernels_on(gpu)), stream_(stream), pictures_(scans.size()) {
    for (int i = 0; i < count(scans); ++i) {
      describe(*scans[i], pictures_[i]);
      pictures_[i].first_chunk =
          std::exchange(chunks_, chunks_ + ceil_div(pictures_[i].coded_bytes, chunk_bytes));
      most_coders_ = std::max(most_coders_, pictures_[i].coder_count);
      // Most files have the tables of the standard.
      const std::vector<JpegScan::Coder>& own = scans[i]->coders;
      if (i == 0 || own != scans[i - 1]->coders) coders_.insert(coders_.end(), own.begin(), own.end());
      first_coders_.push_back(coders_.size() - own.size());
    }
    workspace_ = gpu.allocate_on(stream, lay_out(scans, Arena()));
    lay_out(scans, Arena(workspace_.get()));
    send(scans, threads);
    find_blocks();
  }

  [[nodiscard]] ConstView view(int picture) const override { return views_[picture]; }

  void transform(std::span<const plan::Box> boxes) override {
    std::vector<BlockBox> all;
    u32 groups = 0;
    for (u32 i = 0; i < boxes.size(); ++i) {
      const auto& [left, top, right, bottom] = boxes[i];
      const Format& format = views_[i].format;
      for (u32 c = 0; !boxes[i].empty() && std::cmp_less(c, format.channels()); ++c) {
        const int width = 8 * (c == 0 ? 1 : chroma_step_x(format));
        const int height = 8 * (c == 0 ? 1 : chroma_step_y(format));
        const u32 x = left / width, y = top / height, across = ceil_div(right, width) - x;
        all.push_back({groups, i, c, x, y, across, across * (ceil_div(bottom, height) - y)});
        groups += ceil_div(all.back().blocks, transform_blocks);
      }
    }
    if (all.empty()) return;
    const Gpu::Scope scope(gpu_);
    const std::shared_ptr<void> uploaded = upload(gpu_, std::as_bytes(std::span(all)), stream_);
    batch_.boxes = static_cast<const BlockBox*>(uploaded.get());
    batch_.box_count = all.size();
    launch(kernels_.transform, groups, transform_threads);
  }

  [[nodiscard]] std::vector<int> irregular() const override {
    const Gpu::Scope scope(gpu_);
    std::vector<u32> found(pictures_.size());
    static_assert(sizeof(Irregularity) == sizeof(u32));
    check(driver().copy(address_of(found.data()), address_of(batch_.irregularities),
                        found.size() * sizeof(u32), stream_),
          "decoding JPEGs");
    check(driver().synchronize(stream_), "decoding JPEGs");
    std::vector<int> pictures;
    for (int i = 0; i < count(found); ++i) {
      if (found[i] != 0) pictures.push_back(i);
    }
    return pictures;
  }

 private:
  /// Gives the bytes that it takes.
  std::size_t lay_out(std::span<const JpegScan* const> scans, Arena arena) {
    batch_.picture_count = scans.size();
    batch_.irregularities = arena.take<Irregularity>(scans.size());
    batch_.tallies = arena.take<Tally>(chunks_);
    batch_.streams = arena.take<u32>(std::size_t{chunks_} * chunk_bytes / 4 + staged_piece_words);
    batch_.pieces = arena.take<Piece>(std::size_t{chunks_} * chunk_pieces);
    batch_.coders = arena.take<Coder>(coders_.size());
    views_.clear();
    views_.reserve(scans.size());
    for (int i = 0; i < count(scans); ++i) {
      Picture& picture = pictures_[i];
      picture.coders = offset(batch_.coders, first_coders_[i]);
      picture.markers = arena.take<u32>(picture.intervals);
      picture.coded_blocks = arena.take<CodedBlock>(picture.blocks);
      views_.push_back(place_samples(scans[i]->shape, picture, arena));
    }
    for (ConstView& view : views_) view.device = Device::cuda(gpu_.index());
    return arena.used();
  }

  /// The records of the pictures come first, then their codes, and then their scans.
  void send(std::span<const JpegScan* const> scans, int threads) {
    constexpr std::size_t vector_bytes = 16;  // The kernels load whole ones, and a byte of the next.
    std::vector<device::Parcel> parcels{{std::as_bytes(std::span(pictures_)), 0}};
    const auto end = [&] { return parcels.back().offset + parcels.back().bytes.size(); };
    static_assert(sizeof(JpegScan::Coder) == 2 * sizeof(HuffmanCodes));
    parcels.push_back({std::as_bytes(std::span(coders_)), end()});
    for (int i = 0; i < count(scans); ++i) {
      pictures_[i].coded_at = round_up(end(), vector_bytes);
      parcels.push_back({std::as_bytes(std::span(scans[i]->bytes)), pictures_[i].coded_at});
      parcels.push_back({std::as_bytes(std::span(stopper)), end()});
    }
    sent_ = queue_on(gpu_, stream_, threads)->gather(parcels, end() + 2 * vector_bytes);
    batch_.pictures = static_cast<Picture*>(sent_.get());
    batch_.coded = static_cast<const u8*>(sent_.get());
    batch_.codes = reinterpret_cast<const HuffmanCodes*>(batch_.coded + parcels[1].offset);
  }

  void find_blocks() {
    const Gpu::Scope scope(gpu_);
    const u32 pictures = batch_.picture_count;
    const u32 staged = chunk_pieces * staged_piece_words * 4 + most_coders_ * u32{sizeof(Coder)};
    check(driver().fill(address_of(batch_.irregularities), 0, pictures * sizeof(Irregularity), stream_),
          "decoding JPEGs");
    launch(kernels_.make_tables, 2 * count(coders_), table_threads);
    launch(kernels_.tally_bytes, chunks_, unstuff_threads);
    launch(kernels_.unstuff, chunks_, unstuff_threads);
    launch(kernels_.guess_states, chunks_, chunk_pieces, staged);
    for (int i = 0; i < joins; ++i) launch(kernels_.join_chunks, chunks_, chunk_pieces, staged);
    launch(kernels_.mend, pictures, chunk_pieces, staged);
    launch(kernels_.list_blocks, chunks_, chunk_pieces, staged);
    launch(kernels_.sum_dcs, pictures, sum_threads);
  }

  void launch(const Function& kernel, u32 blocks, u32 threads, u32 shared_bytes = 0) {
    void* argument = &batch_;
    check(driver().launch(kernel.handle, blocks, 1, 1, threads, 1, 1, shared_bytes, stream_, &argument,
                          nullptr),
          "decoding JPEGs");
  }

  const Gpu& gpu_;
  const Kernels& kernels_;
  Handle stream_;
  std::vector<Picture> pictures_;
  std::vector<ConstView> views_;
  std::vector<JpegScan::Coder> coders_;
  std::vector<std::size_t> first_coders_;  // For each picture.
  u32 chunks_ = 0, most_coders_ = 0;
  Batch batch_{};
  std::shared_ptr<void> workspace_, sent_;
};

}  // namespace

std::unique_ptr<device::JpegBatch> start_decoding(const Gpu& gpu, std::span<const JpegScan* const> scans,
                                                  Handle stream, int threads) {
  return std::make_unique<Decoder>(gpu, scans, stream, threads);
}

}  // namespace pf::cuda::jpeg
