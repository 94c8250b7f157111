// libtiff's state for one file, with its complaints turned into exceptions.
#pragma once

#include <tiffio.h>

#include <array>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string_view>

#include "base/owned.hpp"

namespace pf::io::tiff {

class Session {
 public:
  /// `file` must be able to seek. `mode` is TIFFOpen's. libtiff gets no one block of over `max_block` bytes,
  /// unless that is 0.
  Session(std::FILE* file, const char* mode, std::uint64_t max_block = 0);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  operator TIFF*() const { return tiff_.get(); }

  template <class T>
  [[nodiscard]] std::optional<T> find(std::uint32_t tag) const {
    T value{};
    return TIFFGetField(*this, tag, &value) != 0 ? std::optional(value) : std::nullopt;
  }

  /// The file's value, or else the standard's default, or else 0.
  template <class T>
  [[nodiscard]] T get(std::uint32_t tag) const {
    T value{};
    TIFFGetFieldDefaulted(*this, tag, &value);
    return value;
  }

  void set(std::uint32_t tag, auto... values) { check(TIFFSetField(*this, tag, values...) != 0); }

  /// Throws unless the last call `succeeded` without a complaint. Of much damage, libtiff only warns, and
  /// makes up the missing pixels.
  void check(bool succeeded) const;
  /// Forgets complaints about tags, which cost no pixels. Throws if the file ended too early.
  void forgive();

  [[nodiscard]] bool had_error() const { return had_error_; }
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  friend struct Callbacks;

  std::FILE* file_;
  bool reading_;
  bool met_end_ = false, had_error_ = false;
  std::uint64_t bytes_read_ = 0;
  std::array<char, 256> complaint_{};  ///< The first one.
  Owned<TIFF, TIFFClose> tiff_;
};

[[noreturn]] void fail_cut_short();

}  // namespace pf::io::tiff
