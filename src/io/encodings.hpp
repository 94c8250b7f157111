// Applies a quality and a compression. A batch may write several kinds of file, and each takes what it knows.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "io/codec.hpp"
#include "pixfuse/file_options.hpp"

namespace pf::io {

Encoding heeded(const Codec& codec, const OutputOptions& options);

/// Why each of the other options does not apply.
std::vector<std::string> unheeded(const Codec& codec, const OutputOptions& options);

/// Throws for an option that none of the codecs takes. Null stands for Y4M and raw frames.
void check_heeded(const std::set<const Codec*>& codecs, const OutputOptions& options);

}  // namespace pf::io
