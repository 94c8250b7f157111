// Passes over the Huffman codes of each scan, as ITU-T T.81 gives them, to find the bit at which it ends.
// libjpeg does not tell. An encoder fills the last byte with ones, while damage stops the decoder at any bit,
// and leaves whole blocks behind.
#include "io/jpeg_scans.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "base/arithmetic.hpp"
#include "io/jpeg_segments.hpp"

namespace pf::io::jpeg {
namespace {

struct BadScan {};

struct HuffmanTable {
  std::string_view counts{};  ///< Of the codes of each length, from 1 to 16.
  std::string_view symbols{};
};

/// The coded data between two markers.
class BitReader {
 public:
  /// Takes them from the start of `rest`, and leaves that behind the marker.
  explicit BitReader(std::string_view& rest) {
    for (std::size_t at = 0; at < rest.size(); ++at) {
      bytes_ += rest[at];
      if (rest[at] != '\xFF') continue;
      at = rest.find_first_not_of('\xFF', at);
      if (at != std::string_view::npos && rest[at] == '\0') continue;
      bytes_.pop_back();
      rest = at == std::string_view::npos ? "" : rest.substr(at + 1);
      return;
    }
    rest = "";
  }

  [[nodiscard]] std::size_t bits_left() const { return 8 * bytes_.size() - at_; }

  unsigned take(int bits) {
    if (std::cmp_greater(bits, bits_left())) throw BadScan();
    unsigned value = 0;
    for (; bits > 0; --bits, ++at_) value = value << 1U | (bytes_[at_ / 8] >> (7 - at_ % 8) & 1);
    return value;
  }

  int take(const HuffmanTable& table) {
    unsigned code = 0, first = 0;  // Both count from the first code of their length.
    for (const std::uint8_t count : table.counts) {
      code = code << 1U | take(1);
      if (code < count) return static_cast<std::uint8_t>(table.symbols[first + code]);
      code -= count;
      first += count;
    }
    throw BadScan();
  }

  [[nodiscard]] bool is_at_padding() const {
    const int ones = (1 << -at_ % 8) - 1;
    return ones == 0 || (bytes_[at_ / 8] & ones) == ones;
  }

  /// Zeros decode too, so they can finish a scan of which a broken download has left only the start.
  [[nodiscard]] bool is_within_zeros() const {
    constexpr std::size_t before = 2;
    return at_ / 8 >= before && is_zeros(std::string_view(bytes_).substr(at_ / 8 - before, before + 1));
  }

 private:
  std::string bytes_;
  std::size_t at_ = 0;
};

class ScanChecker {
 public:
  explicit ScanChecker(const jpeg_decompress_struct& frame)
      : frame_(frame), components_(frame.comp_info, frame.num_components), nonzero_(components_.size()) {
    for (int i = 0; i < NUM_HUFF_TBLS; ++i) {  // libjpeg has the standard ones, which video frames leave out.
      for (const int is_ac : {0, 1}) {
        const JHUFF_TBL* table = (is_ac != 0 ? frame.ac_huff_tbl_ptrs : frame.dc_huff_tbl_ptrs)[i];
        if (table == nullptr) continue;
        tables_.at(is_ac << 4 | i) = {{reinterpret_cast<const char*>(table->bits) + 1, 16},
                                      {reinterpret_cast<const char*>(table->huffval), sizeof table->huffval}};
      }
    }
  }

  void check(std::string_view picture) {
    ByteSource source(picture);
    Segments segments(source);
    while (const std::optional<Segment> segment = segments.next()) {
      const auto& [code, at, body] = *segment;
      if (code == marker::huffman_tables) read_tables(body);
      if (code == marker::restart_interval) interval_ = big_at(body, 0, 2);
      if (code == marker::start_of_scan) check_scan(body, picture.substr(at + body.size()));
    }
  }

 private:
  struct Block {
    HuffmanTable dc, ac;
  };

  void read_tables(std::string_view body) {
    while (body.size() > 16) {
      const std::string_view counts = body.substr(1, 16);
      const auto add = [](std::size_t sum, std::uint8_t count) { return sum + count; };
      const std::size_t symbols = std::accumulate(counts.begin(), counts.end(), std::size_t{0}, add);
      if (body.size() < 17 + symbols) throw BadScan();
      tables_.at(big_at(body, 0, 1)) = {counts, body.substr(17, symbols)};
      body.remove_prefix(17 + symbols);
    }
  }

  /// Gives the number of units, each of which has the blocks of `unit_`.
  std::size_t start_scan(std::string_view header) {
    const std::size_t count = big_at(header, 0, 1);
    const bool is_progressive = frame_.progressive_mode != 0;
    first_ = is_progressive ? big_at(header, 1 + 2 * count, 1) : 0;
    last_ = is_progressive ? big_at(header, 2 + 2 * count, 1) : 63;
    refines_ = is_progressive && big_at(header, 3 + 2 * count, 1) >> 4 != 0;
    if (count == 0 || last_ > 63 || (first_ > 0 && count > 1)) throw BadScan();

    unit_.clear();
    std::size_t units = std::size_t{ceil_div<unsigned>(frame_.image_width, 8 * frame_.max_h_samp_factor)} *
                        ceil_div<unsigned>(frame_.image_height, 8 * frame_.max_v_samp_factor);
    for (std::size_t i = 0; i < count; ++i) {
      const int id = big_at(header, 1 + 2 * i, 1);
      const unsigned tables = big_at(header, 2 + 2 * i, 1);
      const auto component = std::ranges::find(components_, id, &jpeg_component_info::component_id);
      if (component == components_.end()) throw BadScan();
      unit_.insert(unit_.end(), count == 1 ? 1 : component->h_samp_factor * component->v_samp_factor,
                   {tables_.at(tables >> 4U), tables_.at(1U << 4U | (tables & 15U))});
      if (count == 1) units = std::size_t{component->width_in_blocks} * component->height_in_blocks;
      component_ = component - components_.begin();
    }
    if (first_ > 0) nonzero_[component_].resize(units);
    return units;
  }

  void check_scan(std::string_view header, std::string_view rest) {
    const std::size_t units = start_scan(header);
    for (std::size_t unit = 0; unit < units;) {
      BitReader bits(rest);
      empty_blocks_ = 0;
      for (const std::size_t end = interval_ == 0 ? units : std::min(units, unit + interval_); unit < end;
           ++unit)
        skip_unit(bits, unit);
      if (bits.bits_left() < 8) continue;
      if (!bits.is_at_padding() || bits.is_within_zeros() || are_units_left(bits)) throw BadScan();
    }
  }

  /// The units of a progressive scan are so short that stray bytes would often pass for them.
  bool are_units_left(BitReader& bits) try {
    if (frame_.progressive_mode != 0) return false;
    do {
      skip_unit(bits, 0);
    } while (bits.bits_left() >= 8 || !bits.is_at_padding());
    return true;
  } catch (const BadScan&) {
    return false;
  }

  void skip_unit(BitReader& bits, std::size_t unit) {
    for (const auto& [dc, ac] : unit_) {
      if (first_ == 0) bits.take(refines_ ? 1 : bits.take(dc));
      if (last_ == 0) continue;
      std::uint64_t unused = 0;
      std::uint64_t& nonzero = first_ > 0 ? nonzero_[component_][unit] : unused;
      refines_ ? skip_refinement(bits, ac, nonzero) : skip_coefficients(bits, ac, nonzero);
    }
  }

  /// A symbol is a run of zeros and the size of the next coefficient. With no size, any run but 15 ends the
  /// block and, in a progressive scan, some more.
  bool ends_block(BitReader& bits, int symbol) {
    const int run = symbol >> 4;
    if (symbol % 16 != 0 || run == 15) return false;
    empty_blocks_ = frame_.progressive_mode != 0 ? (1U << run) + bits.take(run) : 1;
    return true;
  }

  void skip_coefficients(BitReader& bits, const HuffmanTable& table, std::uint64_t& nonzero) {
    for (int k = std::max(first_, 1); k <= last_ && empty_blocks_ == 0; ++k) {
      const int symbol = bits.take(table);
      if (ends_block(bits, symbol)) break;
      k += symbol >> 4;
      if (k > last_) throw BadScan();
      bits.take(symbol % 16);
      if (symbol % 16 != 0) nonzero |= std::uint64_t{1} << k;
    }
    if (empty_blocks_ > 0) --empty_blocks_;
  }

  /// Each coefficient that earlier scans have set gets one bit as it is passed, and does not count in a run.
  void skip_refinement(BitReader& bits, const HuffmanTable& table, std::uint64_t& nonzero) {
    int k = first_;
    const auto pass_zeros = [&](int zeros) {
      for (; k <= last_; ++k) {
        const bool is_set = (nonzero >> k & 1) != 0;
        if (is_set) bits.take(1);
        if (!is_set && zeros-- == 0) break;
      }
    };
    for (; k <= last_ && empty_blocks_ == 0; ++k) {
      const int symbol = bits.take(table);
      if (ends_block(bits, symbol)) break;
      bits.take(symbol % 16);  // The sign.
      pass_zeros(symbol >> 4);
      if (k > last_) throw BadScan();
      if (symbol % 16 != 0) nonzero |= std::uint64_t{1} << k;
    }
    if (empty_blocks_ == 0) return;
    pass_zeros(64);
    --empty_blocks_;
  }

  const jpeg_decompress_struct& frame_;
  std::span<const jpeg_component_info> components_;
  std::array<HuffmanTable, 256>
      tables_{};              ///< By the byte that names each: 0 for DC or 1 for AC, and a number.
  std::size_t interval_ = 0;  ///< The units between restart markers, or 0.
  std::vector<std::vector<std::uint64_t>>
      nonzero_;  ///< For each block of each component, a bit a coefficient.

  // Of the present scan.
  std::vector<Block> unit_;
  std::size_t component_ = 0;
  int first_ = 0, last_ = 63;  ///< The coefficients that it codes.
  bool refines_ = false;
  unsigned empty_blocks_ = 0;
};

}  // namespace

bool are_scans_whole(std::string_view picture, const jpeg_decompress_struct& frame) try {
  ScanChecker(frame).check(picture);
  return true;
} catch (const BadScan&) {
  return false;
} catch (const CutShort&) {
  return false;
}

}  // namespace pf::io::jpeg
