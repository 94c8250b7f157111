// Applies --quality and --compression. A batch may write several kinds of file, and each takes what it knows.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "commands.hpp"
#include "io/codec.hpp"

namespace pf::cli {

io::Encoding heeded(const io::Codec& codec, const RunArgs& args);

/// Why each of the other options does not apply.
std::vector<std::string> unheeded(const io::Codec& codec, const RunArgs& args);

/// Throws for an option that none of the codecs takes. Null stands for Y4M and raw frames.
void check_heeded(const std::set<const io::Codec*>& codecs, const RunArgs& args);

}  // namespace pf::cli
