// The YUV half of the codec, and what its two directions share.
#pragma once

#include "ops/codec.hpp"

namespace pf::ops::yuv {

// These three take a format with its tags settled.
Picture load(ir::Graph& graph, int index, const Format& format, const Scalar& width, const Scalar& height,
             Gamut gamut);

/// Takes three channels of fractions.
void store(const Picture& rgb, const Format& format, int index, Gamut gamut);

/// Stores the samples that `picture` came from, if it is still those and they mean the same in `format`.
[[nodiscard]] bool store_unchanged(const Picture& picture, const Format& format, int index);

/// Like `settle_tags`, pinning only which side of its rule the size is on.
Format settled(Format format, const Scalar& width, const Scalar& height);

/// The numbers of H.273 that tie codes to R, G and B.
struct Coding {
  double red, green, blue;  ///< Their shares of luma.
  double black, luma_span;  ///< In codes, as are the next two.
  double neutral, chroma_span;
};

Coding coding_of(const Format& format);

/// How chroma samples lie along one axis.
enum class Phase : std::uint8_t {
  full,     ///< On every pixel.
  cosited,  ///< On every even pixel.
  midway,   ///< Between each even pixel and the next.
};

Phase phase_x(const Format& format);
Phase phase_y(const Format& format);

inline Scalar chroma_size(const Scalar& size, Phase phase) {
  return phase == Phase::full ? size : ir::ceil(size / 2);
}

/// Between a sample's bits and its code.
Value code_of(Value sample, const Format& format);
Value sample_of(Value code, const Format& format);

// An interleaved format is read twice over: as pixels for its luma, and as pairs for its chroma.
ir::Storage luma_storage(const Format& format);
ir::Storage chroma_storage(const Format& format);
inline int chroma_plane(const Format& format) { return format.layout == Layout::interleaved ? 0 : 1; }

/// The letter's place among the samples of the one of those two storages that holds it.
int place_of(char letter, const Format& format);

/// `ir::load`, except that a Map's own position needs none.
Pixel read(const Pixel& channels, Value x, Value y);

}  // namespace pf::ops::yuv
