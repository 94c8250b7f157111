// Loops that move pixels between a port and a strip's values, touching no byte but those pixels'.
#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "cpu/loops.hpp"
#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/port_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/word_pixels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {
namespace {

/// The samples of `lanes` pixels.
template <int samples>
using Pixels = std::array<U, samples>;

#if HWY_TARGET == HWY_SCALAR

template <class Sample, int samples>
HWY_INLINE Pixels<samples> read(const std::byte* from) {
  std::array<Sample, samples> pixel;
  std::memcpy(pixel.data(), from, sizeof pixel);
  Pixels<samples> v;
  for (int s = 0; s < samples; ++s) v[s] = hn::Set(du, pixel[s]);
  return v;
}

template <class Sample, int samples>
HWY_INLINE void write(const Pixels<samples>& v, std::byte* to) {
  std::array<Sample, samples> pixel;
  for (int s = 0; s < samples; ++s) pixel[s] = static_cast<Sample>(hn::GetLane(v[s]));
  std::memcpy(to, pixel.data(), sizeof pixel);
}

#else

template <class Sample>
HWY_INLINE U low_sample(U words) {
  return words & hn::Set(du, hwy::LimitsMax<Sample>());
}

template <class Sample, int samples>
HWY_INLINE Pixels<samples> read(const std::byte* from) {
  constexpr int size = sizeof(Sample);
  Pixels<samples> v;
  if constexpr (size * samples <= 4) {
    const U words = read_words<size * samples>(reinterpret_cast<const std::uint8_t*>(from));
    for (int s = 0; s < samples; ++s) v[s] = low_sample<Sample>(hn::ShiftRightSame(words, 8 * size * s));
  } else {
    constexpr hn::Rebind<Sample, WordTag> d;
    const auto* first = reinterpret_cast<const Sample*>(from);
    std::array<hn::Vec<decltype(d)>, samples> n;
    if constexpr (samples == 2) hn::LoadInterleaved2(d, first, n[0], n[1]);
    if constexpr (samples == 3) hn::LoadInterleaved3(d, first, n[0], n[1], n[2]);
    if constexpr (samples == 4) hn::LoadInterleaved4(d, first, n[0], n[1], n[2], n[3]);
    for (int s = 0; s < samples; ++s) {
      if constexpr (size == 2) v[s] = hn::PromoteTo(du, n[s]);
      if constexpr (size == 4) v[s] = n[s];
    }
  }
  return v;
}

template <class Sample, int samples>
HWY_INLINE void write(const Pixels<samples>& v, std::byte* to) {
  constexpr int size = sizeof(Sample);
  if constexpr (size * samples <= 4) {
    U words = v[samples - 1];
    for (int s = samples - 2; s >= 0; --s)
      words = hn::ShiftLeftSame(words, 8 * size) | low_sample<Sample>(v[s]);
    write_words<size * samples>(words, reinterpret_cast<std::uint8_t*>(to));
  } else {
    constexpr hn::Rebind<Sample, WordTag> d;
    auto* first = reinterpret_cast<Sample*>(to);
    std::array<hn::Vec<decltype(d)>, samples> n;
    for (int s = 0; s < samples; ++s) {
      if constexpr (size == 2) n[s] = hn::TruncateTo(d, v[s]);
      if constexpr (size == 4) n[s] = v[s];
    }
    if constexpr (samples == 2) hn::StoreInterleaved2(n[0], n[1], d, first);
    if constexpr (samples == 3) hn::StoreInterleaved3(n[0], n[1], n[2], d, first);
    if constexpr (samples == 4) hn::StoreInterleaved4(n[0], n[1], n[2], n[3], d, first);
  }
}

#endif

template <int size>
HWY_INLINE void prefetch_lines(const std::byte* pixels, std::ptrdiff_t ahead) {
  for (int line = 0; line < size; line += line_bytes) prefetch(pixels, ahead + line);
}

/// Pixels `first` to `end`, in whole vectors, of which the first is at `port`.
template <class Sample, int samples>
HWY_NOINLINE void load_vectors(const Step& step, Place* places, Place port, int first, int end) {
  constexpr int vector_bytes = sizeof(Sample) * samples * lanes;
  const unsigned converted = step.converted;
  std::array<float*, samples> results;
  for (int s = 0; s < samples; ++s) {
    results[s] = step.results[s] == unused ? nullptr : values_at(places[step.results[s]]);
  }
  for (int i = first; i < end; i += lanes, port.data += vector_bytes) {
    prefetch_lines<vector_bytes>(port.data, port.ahead);
    const Pixels<samples> pixels = read<Sample, samples>(port.data);
#pragma GCC unroll 4
    for (int s = 0; s < samples; ++s) {
      if (results[s] == nullptr) continue;
      const I sample = hn::BitCast(di, pixels[s]);
      hn::StoreU((converted >> s & 1U) != 0 ? hn::ConvertTo(df, sample) : as_float(sample), df,
                 results[s] + i);
    }
  }
}

template <class Sample, int samples>
HWY_NOINLINE void store_vectors(const Step& step, Place* places, Place port, int first, int end) {
  constexpr int vector_bytes = sizeof(Sample) * samples * lanes;
  const F top = scalar_at(places[step.operands[1]]);
  const F scale = scalar_at(places[step.operands[2]]);
  const unsigned converted = step.converted;
  const unsigned scalars = step.scalars >> first_stored_sample;
  std::array<Place, samples> sources;
  for (int s = 0; s < samples; ++s) sources[s] = places[step.operands[first_stored_sample + s]];
  for (int i = first; i < end; i += lanes, port.data += vector_bytes) {
    prefetch_lines<vector_bytes>(port.data, port.ahead);
    Pixels<samples> pixels;
#pragma GCC unroll 4
    for (int s = 0; s < samples; ++s) {
      if ((converted >> s & 1U) != 0) {
        const F v = hn::LoadU(df, values_at(sources[s]) + i);
        pixels[s] = hn::BitCast(du, sizeof(Sample) == 4 ? float_bits(v) : nearest_code(v, top, scale));
      } else {
        const bool scalar = (scalars >> s & 1U) != 0;
        pixels[s] =
            hn::BitCast(du, scalar ? scalar_at(sources[s]) : hn::LoadU(df, values_at(sources[s]) + i));
      }
    }
    write<Sample, samples>(pixels, port.data);
  }
}

/// The pixels that do not fill a vector pass through a buffer.
template <class Sample, int samples>
struct Load {
  static void loop(const Step& step, Place* places, Lanes& active) {
    const int pixels = active.pixels;
    constexpr std::size_t pixel_bytes = sizeof(Sample) * samples;
    const Place& port = places[step.operands[0]];
    const int whole = pixels - pixels % lanes;
    load_vectors<Sample, samples>(step, places, port, 0, whole);
    if (whole == pixels) return;
    alignas(64) std::array<std::byte, pixel_bytes * lanes> rest{};
    std::memcpy(rest.data(), port.data + whole * pixel_bytes, (pixels - whole) * pixel_bytes);
    load_vectors<Sample, samples>(step, places, {rest.data()}, whole, pixels);
  }
};

/// A column or a row for each pixel, or one for all.
struct Coordinates {
  Coordinates(const Step& step, Place* places, int operand)
      : place(places[step.operands[operand]]), stride((step.scalars >> operand & 1U) != 0 ? 0 : 4) {}

  std::ptrdiff_t operator[](std::ptrdiff_t i) const {
    std::int32_t value = 0;
    std::memcpy(&value, place.data + i * stride, sizeof value);
    return value;
  }

  /// From pixel `i` on, less that of pixel `first`.
  [[nodiscard]] HWY_INLINE I offsets(std::ptrdiff_t i, std::ptrdiff_t first) const {
    if (stride == 0) return splat(0);
    return as_int(hn::LoadU(df, values_at(place) + i)) - splat(static_cast<std::int32_t>((*this)[first]));
  }

  Place place;
  std::ptrdiff_t stride;  ///< In bytes.
};

/// Copies the pixels of the active lanes side by side. The others hold no coordinates, and get zeros.
template <std::size_t pixel_bytes>
HWY_NOINLINE void collect(const Step& step, Place* places, const Lanes& active, std::byte* to) {
  const std::byte* corner = places[step.operands[0]].data;
  const std::ptrdiff_t pitch = places[step.operands[0]].ahead;
  const Coordinates x(step, places, 1);
  const Coordinates y(step, places, 2);
  constexpr std::ptrdiff_t size = pixel_bytes;
  const auto address = [&](std::ptrdiff_t i) { return corner + y[i] * pitch + x[i] * size; };
  // A pixel that is fewer columns and rows than this from another lies within an i32 of it.
  const I near = splat(static_cast<std::int32_t>((1 << 30) / std::max(std::abs(pitch), size)));
  for (std::ptrdiff_t first = 0, pixels = active.pixels; first < pixels; first += chunk, to += chunk * size) {
    std::uint32_t wanted = active.words[first / chunk];
    if (wanted == UINT32_MAX) {
      alignas(64) std::array<std::int32_t, chunk> offsets;
      I distances = splat(0);
      I gaps = splat(0);
#pragma GCC unroll 4
      for (int i = 0; i < chunk; i += lanes) {
        const I dx = x.offsets(first + i, first);
        const I dy = y.offsets(first + i, first);
        distances = distances | hn::Abs(dx) | hn::Abs(dy);
        gaps = gaps | (dx ^ hn::Iota(di, i)) | dy;
        hn::Store(
            dy * splat(static_cast<std::int32_t>(pitch)) + (size == 1 ? dx : dx * splat(std::int32_t{size})),
            di, &offsets[i]);
      }
      const std::byte* const from = address(first);
      if (hn::AllTrue(di, gaps == splat(0))) {  // Stencils and crops read runs of neighbours.
        std::memcpy(to, from, chunk * size);
        continue;
      }
      if (hn::AllTrue(di, distances < near)) {
#pragma GCC unroll 8
        for (std::ptrdiff_t i = 0; i < chunk; ++i) std::memcpy(to + i * size, from + offsets[i], size);
        continue;
      }
    }
    std::memset(to, 0, chunk * size);
    for (; wanted != 0; wanted &= wanted - 1) {
      const int i = std::countr_zero(wanted);
      std::memcpy(to + i * size, address(first + i), size);
    }
  }
}

/// The same for a strip that runs down a column, as in a transposition. The next strips will take the columns
/// beside it, so the rows take turns to ask for those lines.
template <std::size_t pixel_bytes>
HWY_NOINLINE void collect_column(const Step& step, Place* places, int pixels, std::byte* to) {
  constexpr int turns = 32 / std::bit_ceil(pixel_bytes);
  const std::ptrdiff_t x = Coordinates(step, places, 1)[0];
  const std::byte* column = places[step.operands[0]].data + x * std::ptrdiff_t{pixel_bytes};
  const std::ptrdiff_t pitch = places[step.operands[0]].ahead;
  const Coordinates y(step, places, 2);
  for (std::ptrdiff_t i = x % turns; i < pixels; i += turns) {
    prefetch(column + y[i] * pitch, line_bytes);
    prefetch(column + y[i] * pitch, -line_bytes);
  }
#pragma GCC unroll 4
  for (std::ptrdiff_t i = 0; i < pixels; ++i)
    std::memcpy(to + i * pixel_bytes, column + y[i] * pitch, pixel_bytes);
}

template <class Sample, int samples>
struct Gather {
  static void loop(const Step& step, Place* places, Lanes& active) {
    std::byte* to = places[step.results[0]].data;
    if (step.is_of_column) return collect_column<sizeof(Sample) * samples>(step, places, active.pixels, to);
    collect<sizeof(Sample) * samples>(step, places, active, to);
  }
};

HWY_INLINE void shuffle(const Picking::Shuffle& how, const std::byte* row, std::byte* buffer) {
  const auto* from = reinterpret_cast<const std::uint8_t*>(row + how.from);
  auto* to = reinterpret_cast<std::uint8_t*>(buffer + how.to);
#if HWY_TARGET == HWY_SCALAR
  for (std::ptrdiff_t n = 0; n < how.times; ++n) {
    for (int i = 0; i < 16; ++i) to[n * how.to_step + i] = from[n * how.from_step + how.order[i]];
  }
#else
  constexpr hn::Full128<std::uint8_t> d;
  const auto order = hn::LoadU(d, how.order.data());
  const std::ptrdiff_t times = how.times;
  hn::StoreU(hn::TableLookupBytes(hn::LoadU(d, from), order), d, to);
  if (times == 1) [[likely]]
    return;
  const std::ptrdiff_t from_step = how.from_step;
  const std::ptrdiff_t to_step = how.to_step;
#pragma GCC unroll 4
  for (std::ptrdiff_t n = 1; n < times; ++n)
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(d, from + n * from_step), order), d, to + n * to_step);
#endif
}

void pick_pixels(const Picking& picking, const std::byte* row, std::byte* to) {
  for (const Picking::Shuffle& how : picking.shuffles) shuffle(how, row, to);
  for (const Picking::Copy& copy : picking.copies) std::memcpy(to + copy.to, row + copy.from, copy.bytes);
}

void pick(const Step& step, Place* places, Lanes& /*active*/) {
  const Place& port = places[step.operands[0]];
  const auto& picking = *reinterpret_cast<const Picking*>(places[step.operands[1]].data);
  std::byte* const row = port.data + Coordinates(step, places, 2)[0] * port.ahead;
  std::byte* const buffer = places[step.operands[3]].data;
  const bool is_in_place = picking.shuffles.empty() && picking.copies.size() == 1;
  places[step.results[0]].data = is_in_place ? row + picking.copies[0].from : buffer;
  if (!is_in_place) pick_pixels(picking, row, buffer);
}

template <class Sample, int samples>
struct Store {
  static void loop(const Step& step, Place* places, Lanes& active) {
    const int pixels = active.pixels;
    constexpr std::size_t pixel_bytes = sizeof(Sample) * samples;
    const Place& port = places[step.operands[0]];
    const int whole = pixels - pixels % lanes;
    store_vectors<Sample, samples>(step, places, port, 0, whole);
    if (whole == pixels) return;
    alignas(64) std::array<std::byte, pixel_bytes * lanes> rest;
    store_vectors<Sample, samples>(step, places, {rest.data()}, whole, pixels);
    std::memcpy(port.data + whole * pixel_bytes, rest.data(), (pixels - whole) * pixel_bytes);
  }
};

void stream(const std::byte* from, std::byte* to, std::ptrdiff_t lines) {
  for (std::ptrdiff_t i = 0; i < lines * line_bytes; i += sizeof(U))
    hn::Stream(read<std::uint32_t, 1>(from + i)[0], du, reinterpret_cast<std::uint32_t*>(to + i));
}

template <template <class, int> class Move, class Sample>
Loop for_samples(int samples) {
  constexpr std::array<Loop, 4> loops{Move<Sample, 1>::loop, Move<Sample, 2>::loop, Move<Sample, 3>::loop,
                                      Move<Sample, 4>::loop};
  return loops.at(samples - 1);
}

template <template <class, int> class Move>
Loop for_port(const plan::Port& port) {
  switch (port.sample_bytes) {
    case 1: return for_samples<Move, std::uint8_t>(port.samples);
    case 2: return for_samples<Move, std::uint16_t>(port.samples);
    default: return for_samples<Move, std::uint32_t>(port.samples);
  }
}

Loop load_loop(const plan::Port& port) { return for_port<Load>(port); }
Loop gather_loop(const plan::Port& port) { return for_port<Gather>(port); }
Loop pick_loop() { return pick; }
PickLoop pick_pixels_loop() { return pick_pixels; }
StreamLoops stream_loops() {
  return {stream, [] { hwy::FlushStream(); }};
}
Loop store_loop(const plan::Port& port) { return for_port<Store>(port); }

}  // namespace
}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pf::cpu {

HWY_EXPORT(load_loop);
HWY_EXPORT(gather_loop);
HWY_EXPORT(pick_loop);
HWY_EXPORT(pick_pixels_loop);
HWY_EXPORT(store_loop);
HWY_EXPORT(stream_loops);

Loop load_loop(const plan::Port& port) { return HWY_DYNAMIC_DISPATCH(load_loop)(port); }
Loop gather_loop(const plan::Port& port) { return HWY_DYNAMIC_DISPATCH(gather_loop)(port); }
StreamLoops stream_loops() { return HWY_DYNAMIC_DISPATCH(stream_loops)(); }
Loop pick_loop() { return HWY_DYNAMIC_DISPATCH(pick_loop)(); }
PickLoop pick_pixels_loop() { return HWY_DYNAMIC_DISPATCH(pick_pixels_loop)(); }
Loop store_loop(const plan::Port& port) { return HWY_DYNAMIC_DISPATCH(store_loop)(port); }

}  // namespace pf::cpu
#endif
