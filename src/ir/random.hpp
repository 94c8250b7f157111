// Random numbers that follow from a key and a counter alone, so that no order of work can change them.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "ir/elementary.hpp"
#include "ir/math.hpp"

namespace pf::ir {

inline std::uint32_t rotated_left(std::uint32_t word, int bits) { return std::rotl(word, bits); }
inline Value rotated_left(Value word, int bits) {
  return word << bits | unsigned_shift_right_by(word, 32 - bits);
}

/// Threefry-2x32 with 20 rounds (Salmon and others, "Parallel random numbers: as easy as 1, 2, 3"). Unlike
/// Philox it needs no wide product, so a pixel program can run it too.
template <class Word>
std::array<Word, 2> threefry(const std::array<Word, 2>& key, const std::array<Word, 2>& counter) {
  constexpr std::array rotations{13, 15, 26, 6, 17, 29, 16, 24};
  const std::array<Word, 3> keys{key[0], key[1], key[0] ^ key[1] ^ Word(0x1BD11BDA)};
  Word a = counter[0] + keys[0];
  Word b = counter[1] + keys[1];
  for (int round = 1; round <= 20; ++round) {
    a = a + b;
    b = rotated_left(b, rotations.at((round - 1) % 8)) ^ a;
    if (round % 4 != 0) continue;
    a = a + keys.at(round / 4 % 3);
    b = b + (keys.at((round / 4 + 1) % 3) + Word(round / 4));
  }
  return {a, b};
}

/// From 0 up to 1, in steps of 2^-24.
inline Value fraction_from(Value word) { return to_float(unsigned_shift_right_by(word, 8)) * 0x1p-24F; }

/// Two independent normal numbers, by Box and Muller's method.
inline std::array<Value, 2> normals_from(const std::array<Value, 2>& words) {
  const Value radius = sqrt(abs(log(1.0F - fraction_from(words[0])) * 2.0F));
  const Value turns = fraction_from(words[1]);
  const Value first = radius * cos_turns(turns);
  return {first, radius * cos_turns(turns - 0.25F)};
}

/// What a Draw of that number gives for the image with that index. kernels/prologue.cuh has the same.
inline double drawn(std::uint64_t seed, std::uint64_t index, int number) {
  using Words = std::array<std::uint32_t, 2>;
  const auto words = [](std::uint64_t both) {
    return Words{static_cast<std::uint32_t>(both), static_cast<std::uint32_t>(both >> 32U)};
  };
  const auto [high, low] = threefry(threefry(words(seed), words(index)), words(number));
  return high * 0x1p-32 + (low >> 11U) * 0x1p-53;
}

}  // namespace pf::ir
