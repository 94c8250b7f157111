// Short pixels, of up to a word, are spread and packed. Long ones are transposed.
#include "cpu/x86/ports.hpp"

#include "base/arithmetic.hpp"

namespace pf::cpu::x86 {
namespace {

using Xbyak::util::ptr;

/// In an order of bytes, for one that comes from nowhere.
constexpr int zero_byte = 0x80;
/// Bytes move only within groups of so many.
constexpr int group_bytes = 16;

/// Long pixels fill several vectors in memory, the *parts*. Once those are turned by a few lanes, no two of
/// them have the same word of a pixel in the same lane, so blends can collect it.
struct Transposition {
  int words, lanes;

  [[nodiscard]] int turn(int part) const { return words % 2 == 0 ? part : 0; }

  [[nodiscard]] int part_of(int pixel, int word) const { return (pixel * words + word) / lanes; }
  [[nodiscard]] int lane_of(int pixel, int word) const {
    return (pixel * words + word + turn(part_of(pixel, word))) % lanes;
  }

  [[nodiscard]] int pixel_in(int lane, int word) const {
    int pixel = 0;
    while (lane_of(pixel, word) != lane) ++pixel;
    return pixel;
  }
  [[nodiscard]] int word_in(int lane, int part) const {
    return (part * lanes + (lane + lanes - turn(part)) % lanes) % words;
  }
};

}  // namespace

std::function<Vector(int)> Ports::load(ir::Id place, const plan::Port& port) {
  const int size = port.pixel_bytes();
  const std::vector parts = size <= 4 ? std::vector{read_short(place, size)} : read_long(place, size / 4);
  return [this, port, size, parts](int sample) {
    const int first = sample * port.sample_bytes;
    const Vector word = size <= 4 ? parts[0] : word_of(parts, first / 4);
    if (port.samples == 1) return word;
    if (size != 3) return sample_in(word, first % 4, port.sample_bytes);
    return move_bytes(word, [&](int to) {
      const int start = tape_.lanes() == 8 && to >= group_bytes ? 4 : 0;
      return to % 4 == 0 ? start + to % group_bytes / 4 * 3 + first : zero_byte;
    });
  };
}

/// The gather instruction is no quicker than this on some processors and several times slower on others, and
/// it has no loads of less than a word.
Vector Ports::gather(ir::Id place, Vector offsets, int rows, int bytes, int size) {
  return tape_.record({offsets}, [=](const Site& s) {
    using Xbyak::util::r8;
    const Xbyak::RegExp red_zone = Xbyak::util::rsp - 32;
    s.x.vmovaps(ptr[red_zone], s.a);
    const Xbyak::Reg64 row = s.row(place, rows);
    for (std::size_t lane = 0; lane < 8; ++lane) {
      s.x.movsxd(r8, Xbyak::util::dword[red_zone + 4 * lane]);
      const Register& to = lane == 0 ? s.d : s.spare;
      const Xbyak::Address from = ptr[row + r8 + static_cast<std::size_t>(bytes)];
      size == 4 ? s.x.vpbroadcastd(to, from)
                : (size == 2 ? s.x.vpbroadcastw(to, from) : s.x.vpbroadcastb(to, from));
      if (lane > 0) s.x.vpblendd(s.d, s.d, to, 1U << lane);
    }
  });
}

Vector Ports::sample_in(Vector words, int first, int size) {
  if (size == 4) return words;
  return move_bytes(
      words, [&](int to) { return to % 4 < size ? to % group_bytes / 4 * 4 + first + to % 4 : zero_byte; });
}

std::vector<Vector> Ports::words_of(const plan::Port& port, std::span<const Sample> samples) {
  std::vector<Vector> words;
  for (int s = 0; s < port.samples; ++s) {
    auto [bits, is_code] = samples[s];
    const int at = s * port.sample_bytes % 4;
    const bool is_followed = s + 1 < port.samples && at + port.sample_bytes < 4;
    // All that a code has above it is in the top byte, which a shift or a short pixel leaves out.
    if (is_followed && (!is_code || (at == 0 && port.pixel_bytes() >= 4)))
      bits = math_.bit_and(bits, math_.splat((1U << 8 * port.sample_bytes) - 1));
    if (at == 0) {
      words.push_back(bits);
    } else {
      words.back() = math_.bit_or(words.back(), math_.shift_left(bits, 8 * at));
    }
  }
  return words;
}

void Ports::store(ir::Id place, int pixel_bytes, std::span<const Vector> words) {
  pixel_bytes <= 4 ? write_short(place, pixel_bytes, words[0]) : write_long(place, words);
}

/// Only as far as L2, which can wait for more lines at once than L1 can.
void Ports::prefetch(ir::Id place, int pixel_bytes) {
  tape_.record({}, [=, turn_bytes = pixel_bytes * tape_.lanes() * tape_.ways()](const Site& s) {
    if (s.pixel != 0) return;
    const Xbyak::RegExp ahead = s.pixels_ahead(place, pixel_bytes);
    for (int line = 0; line < turn_bytes; line += 64) s.x.prefetcht1(ptr[ahead + line]);
  });
}

/// Pixels of three bytes are only halfway to words: each group holds its four. They start it, but for
/// the second of two groups, which they end.
Vector Ports::read_short(ir::Id place, int pixel_bytes) {
  const Vector words = tape_.record({}, [=](const Site& s) {
    const Xbyak::RegExp from = s.pixels(place, pixel_bytes);
    if (pixel_bytes == 1) return s.x.vpmovzxbd(s.d, ptr[from]);
    if (pixel_bytes == 2) return s.x.vpmovzxwd(s.d, ptr[from]);
    if (pixel_bytes == 4) return s.x.vmovups(s.d, ptr[from]);
    if (s.d.isZMM()) {
      s.x.vmovups(low_32_bytes(s.d), ptr[from]);
      return s.x.vinsertf32x4(s.d, s.d, ptr[from + 32], 2);
    }
    s.x.vmovups(low_16_bytes(s.d), ptr[from]);
    s.x.vinsertf128(s.d, s.d, ptr[from + 8], 1);
  });
  if (pixel_bytes != 3 || tape_.lanes() == 8) return words;
  return move_words(words, [](int to) { return to / 4 * 3 + to % 4; });
}

void Ports::write_short(ir::Id place, int pixel_bytes, Vector words) {
  if (const int size = pixel_bytes; size < 4) {
    words = move_bytes(words, [&](int byte) {
      const int to = byte % group_bytes;
      return to < 4 * size ? to / size * 4 + to % size : zero_byte;
    });
    words = move_words(words, [&](int to) { return to / size * 4 + to % size; });
  }
  tape_.record({words}, [=, bytes = pixel_bytes * tape_.lanes()](const Site& s) {
    const Xbyak::RegExp to = s.pixels(place, pixel_bytes);
    switch (bytes) {
      case 8: return s.x.vmovq(ptr[to], low_16_bytes(s.a));
      case 16: return s.x.vmovups(ptr[to], low_16_bytes(s.a));
      case 24:
        s.x.vmovups(ptr[to], low_16_bytes(s.a));
        s.x.vextractf128(low_16_bytes(s.spare), s.a, 1);
        return s.x.vmovq(ptr[to + 16], low_16_bytes(s.spare));
      case 32: return s.x.vmovups(ptr[to], low_32_bytes(s.a));
      case 48: s.x.vmovups(ptr[to], low_32_bytes(s.a)); return s.x.vextractf32x4(ptr[to + 32], s.a, 2);
      default: return s.x.vmovups(ptr[to], s.a);
    }
  });
}

/// The parts, turned.
std::vector<Vector> Ports::read_long(ir::Id place, int words) {
  const Transposition layout{words, tape_.lanes()};
  std::vector<Vector> parts;
  for (int p = 0; p < words; ++p) {
    const Vector part = tape_.record({}, [=](const Site& s) {
      s.x.vmovups(s.d, ptr[s.pixels(place, 4 * words) + std::size_t{4} * layout.lanes * p]);
    });
    const int back = layout.lanes - layout.turn(p);
    parts.push_back(layout.turn(p) == 0 ? part : move_words(part, [&](int to) { return to + back; }));
  }
  return parts;
}

Vector Ports::word_of(std::span<const Vector> parts, int word) {
  const Transposition layout{count(parts), tape_.lanes()};
  const Vector mixed =
      blend(parts, [&](int lane) { return layout.part_of(layout.pixel_in(lane, word), word); });
  return move_words(mixed, [&](int pixel) { return layout.lane_of(pixel, word); });
}

void Ports::write_long(ir::Id place, std::span<const Vector> words) {
  const Transposition layout{count(words), tape_.lanes()};
  std::vector<Vector> mixed(words.size());
  for (int w = 0; w < layout.words; ++w)
    mixed[w] = move_words(words[w], [&](int lane) { return layout.pixel_in(lane, w); });
  for (int p = 0; p < layout.words; ++p) {
    Vector part = blend(mixed, [&](int lane) { return layout.word_in(lane, p); });
    if (layout.turn(p) != 0) part = move_words(part, [&](int to) { return to + layout.turn(p); });
    tape_.record({part}, [=](const Site& s) {
      s.x.vmovups(ptr[s.pixels(place, 4 * layout.words) + std::size_t{4} * layout.lanes * p], s.a);
    });
  }
}

/// `source` gives, for each byte of the vector, one of its own group.
Vector Ports::move_bytes(Vector v, const Order& source) {
  const Vector order = tape_.constant([&](int lane) {
    std::uint32_t word = 0;
    for (int byte = 0; byte < 4; ++byte)
      word |= static_cast<std::uint32_t>(source(4 * lane + byte)) << 8 * byte;
    return word;
  });
  return tape_.record({v, order}, [](const Site& s) { s.x.vpshufb(s.d, s.a, s.b); });
}

/// Lanes are counted round the vector.
Vector Ports::move_words(Vector v, const Order& source) {
  return tape_.record({v, tape_.constant(source)}, [](const Site& s) { s.x.vpermd(s.d, s.b, s.a); });
}

/// `source` gives, for each lane, the vector that it comes from.
Vector Ports::blend(std::span<const Vector> vectors, const Order& source) {
  Vector result = vectors[0];
  for (int i = 1; i < count(vectors); ++i)
    result = math_.select(tape_.constant([&](int lane) { return source(lane) == i ? ~0U : 0U; }), vectors[i],
                          result);
  return result;
}

}  // namespace pf::cpu::x86
