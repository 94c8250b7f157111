// Nests one io::write_whole in the next, so that all files are open until the innermost is done.
#include "io/atomic_files.hpp"

#include <cerrno>
#include <vector>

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
    if (io::fill_and_flush(file, fill)) return;
    if (errno == EPIPE && is_alone) throw PipeClosed();
    io::fail_to("write");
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
