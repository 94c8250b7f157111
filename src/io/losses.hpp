// What a file holds that a picture made from it would not.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pf::io {

/// Things in words, such as "3 further bands" or "a gain map".
class Losses {
 public:
  /// Each counts once. Past a screenful, they are only known to be there.
  void add(const std::string& thing);

  [[nodiscard]] bool empty() const { return things_.empty(); }
  /// "CMYK inks, a gain map and an APP11 segment"
  [[nodiscard]] std::string text() const;

 private:
  std::vector<std::string> things_;
};

/// "a further picture", or "3 further pictures".
std::string counted(std::size_t count, std::string_view thing);

}  // namespace pf::io
