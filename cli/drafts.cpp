// Nests one io::write_whole in the next, so that all files are open until the innermost is done.
#include "drafts.hpp"

#include <cerrno>
#include <vector>

#include "base/strings.hpp"
#include "io/transfer.hpp"

namespace pf::cli {
namespace {

/// Carries an error out through the other files, which would each take it for their own.
struct Explained : std::exception {
  explicit Explained(Error error) : error(std::move(error)) {}

  Error error;
};

void open_rest(std::span<const io::Place> places, std::vector<Draft>& drafts,
               const std::function<void(std::span<const Draft>)>& fill) try {
  if (places.empty()) return fill(drafts);
  io::naming(places.front(), [&] {
    io::write_whole(places.front(), [&](std::FILE* file) {
      io::widen_pipe(file);
      drafts.push_back({places.front(), file, drafts.empty() && places.size() == 1});
      open_rest(places.subspan(1), drafts, fill);
    });
  });
} catch (const Error& error) {
  throw Explained(error);
}

}  // namespace

void Draft::write(const std::function<void(std::FILE*)>& fill) const {
  io::naming(place, [&] {
    try {
      fill(file);
    } catch (const Error&) {
      if (std::ferror(file) == 0) throw;  // Otherwise the system knows the cause better than the codec.
    }
    if (std::ferror(file) != 0 || std::fflush(file) != 0) {
      if (errno == EPIPE && is_alone) throw PipeClosed();
      fail(Error::Kind::file, "cannot write: {}", system_cause());
    }
  });
}

void write_together(std::span<const io::Place> places,
                    const std::function<void(std::span<const Draft>)>& fill) try {
  std::vector<Draft> drafts;
  open_rest(places, drafts, fill);
} catch (const Explained& explained) {
  throw explained.error;
}

}  // namespace pf::cli
