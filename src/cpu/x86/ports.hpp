// Moves pixels between memory and a tape's vectors, touching no byte but theirs.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cpu/x86/arithmetic.hpp"

namespace pf::cpu::x86 {

/// In vectors, pixels are *words*: one vector for their first four bytes, another for the next four, and so
/// on.
class Ports {
 public:
  explicit Ports(Tape& tape) : tape_(tape), math_(tape) {}

  static bool has(const plan::Port& port) { return port.pixel_bytes() <= 4 || port.pixel_bytes() % 4 == 0; }

  /// Returns what makes one of the samples, zero-extended, so that an unwanted one costs nothing.
  std::function<Vector(int sample)> load(ir::Id place, const plan::Port& port);
  /// For 8 lanes: the low 1, 2 or 4 bytes of each come from its offset in a gathered port, moved on by some
  /// rows and bytes. The tape may have no pinned place.
  Vector gather(ir::Id place, Vector offsets, int rows, int bytes, int size);
  /// Those bytes of each lane, zero-extended.
  Vector sample_in(Vector words, int first, int size);

  struct Sample {
    Vector bits;
    bool is_code = false;  ///< Whether they come from Arithmetic::nearest_code.
  };

  std::vector<Vector> words_of(const plan::Port& port, std::span<const Sample> samples);
  /// A pixel of less than a word is its low bytes.
  void store(ir::Id place, int pixel_bytes, std::span<const Vector> words);
  void prefetch(ir::Id place, int pixel_bytes);

 private:
  using Order = std::function<int(int to)>;

  Vector read_short(ir::Id place, int pixel_bytes);
  void write_short(ir::Id place, int pixel_bytes, Vector words);
  std::vector<Vector> read_long(ir::Id place, int words);
  Vector word_of(std::span<const Vector> parts, int word);
  void write_long(ir::Id place, std::span<const Vector> words);

  Vector move_bytes(Vector v, const Order& source);
  Vector move_words(Vector v, const Order& source);
  Vector blend(std::span<const Vector> vectors, const Order& source);

  Tape& tape_;
  Arithmetic math_;
};

}  // namespace pf::cpu::x86
