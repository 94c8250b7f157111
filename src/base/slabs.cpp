// Cuts copies into as few runs of bytes as their strides allow.
#include "base/slabs.hpp"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/arithmetic.hpp"
#include "base/views.hpp"
#include "base/worker_pool.hpp"

namespace pf {

void for_each_slab(const Slab& first, int count, std::ptrdiff_t from_stride, std::ptrdiff_t to_stride,
                   const std::function<void(const Slab&)>& visit) {
  const auto [from, to, from_pitch, to_pitch, row_bytes, rows] = joined(first);
  if (count == 1) return visit(first);
  if (rows == 1 && std::min(from_stride, to_stride) >= row_bytes)
    return visit({from, to, from_stride, to_stride, row_bytes, count});
  if (from_stride == from_pitch * rows && to_stride == to_pitch * rows)
    return visit({from, to, from_pitch, to_pitch, row_bytes, rows * count});
  for (int i = 0; i < count; ++i)
    visit({from + i * from_stride, to + i * to_stride, from_pitch, to_pitch, row_bytes, rows});
}

void for_each_slab(const ConstView& from, const View& to, const std::function<void(const Slab&)>& visit) {
  const auto is_dense = [](const ConstView& view) {
    return same_pixels(
        view, ConstView{view.data, view.width, view.height, {}, view.format, {}, view.batch}.resolved());
  };
  if (is_dense(from) && is_dense(to)) {
    const auto bytes = static_cast<std::ptrdiff_t>(dense_bytes(from.shape()));
    visit(
        {static_cast<const std::byte*>(from.data), static_cast<std::byte*>(to.data), bytes, bytes, bytes, 1});
    return;
  }
  for (int plane = 0; plane < from.format.planes(); ++plane) {
    const PlaneRows source = plane_of(from, plane);
    const PlaneRows target = plane_of(to, plane);
    for_each_slab({source.data, target.data, source.pitch, target.pitch, source.row_bytes, source.rows},
                  from.batch, source.batch_stride, target.batch_stride, visit);
  }
}

Slab joined(Slab slab) {
  if (slab.from_pitch < 0 && slab.to_pitch < 0) {
    slab.from += (slab.rows - 1) * std::exchange(slab.from_pitch, -slab.from_pitch);
    slab.to += (slab.rows - 1) * std::exchange(slab.to_pitch, -slab.to_pitch);
  }
  if (slab.from_pitch != slab.row_bytes || slab.to_pitch != slab.row_bytes) return slab;
  const std::ptrdiff_t bytes = slab.row_bytes * slab.rows;
  return {slab.from, slab.to, bytes, bytes, bytes, 1};
}

void for_each_piece(const Slab& slab, std::ptrdiff_t bytes, const std::function<void(const Slab&)>& visit) {
  const auto [from, to, from_pitch, to_pitch, row_bytes, rows] = joined(slab);
  const std::ptrdiff_t most_rows = std::max<std::ptrdiff_t>(bytes / row_bytes, 1);
  for (std::ptrdiff_t y = 0; y < rows; y += most_rows) {
    for (std::ptrdiff_t x = 0; x < row_bytes; x += bytes) {
      visit({from + y * from_pitch + x, to + y * to_pitch + x, from_pitch, to_pitch,
             std::min(bytes, row_bytes - x), std::min(most_rows, rows - y)});
    }
  }
}

void copy_on_host(const Slab& slab, int threads) {
  constexpr std::ptrdiff_t piece_bytes = 16 << 10;
  constexpr int max_threads = 16;  // One copies at a fifth of the speed of a GPU's link.
  if (threads != 1 && slab.row_bytes * slab.rows >= 4 * piece_bytes) {
    std::vector<Slab> pieces;
    for_each_piece(slab, piece_bytes, [&](const Slab& piece) { pieces.push_back(piece); });
    return for_each_index(count(pieces), threads_up_to(std::min(count(pieces) / 2, max_threads), threads),
                          [&](int i) { copy_on_host(pieces[i]); });
  }
  const auto [from, to, from_pitch, to_pitch, row_bytes, rows] = joined(slab);
  for (std::ptrdiff_t y = 0; y < rows; ++y) std::copy_n(from + y * from_pitch, row_bytes, to + y * to_pitch);
}

void copy_past_caches(std::span<const std::byte> from, std::byte* to) {
  std::size_t done = 0;
#ifdef __x86_64__
  constexpr std::size_t vector_bytes = sizeof(__m128i);
  done = std::min(-std::bit_cast<std::uintptr_t>(to) % vector_bytes, from.size());
  std::copy_n(from.data(), done, to);
  for (; done + vector_bytes <= from.size(); done += vector_bytes) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(&from[done])));
  }
  _mm_sfence();
#endif
  std::ranges::copy(from.subspan(done), to + done);
}

}  // namespace pf
