// Connects libtiff to a file, and listens to it.
#include "io/tiff_session.hpp"

#include <algorithm>
#include <new>

#include "base/fail.hpp"
#include "io/binary.hpp"

namespace pf::io::tiff {
namespace {

/// How the warnings begin that tell of an odd file, not a damaged one.
constexpr auto quirks = std::to_array<std::string_view>({
    "Old-style LZW",
    "Deprecated and troublesome old-style JPEG",
    "Depreciated and troublesome old-style JPEG",
    "Subsampling ",
    "JPEG strip size exceeds",
    "The JPEG strip/tile is encoded with progressive mode",
});

}  // namespace

struct Callbacks {
  static Session& of(void* handle) { return *static_cast<Session*>(handle); }

  static tmsize_t read(thandle_t handle, void* to, tmsize_t size) {
    Session& session = of(handle);
    const auto got = static_cast<tmsize_t>(std::fread(to, 1, size, session.file_));
    session.bytes_read_ += got;
    session.met_end_ |= got < size;
    return got;
  }

  static tmsize_t write(thandle_t handle, void* from, tmsize_t size) {
    return static_cast<tmsize_t>(std::fwrite(from, 1, size, of(handle).file_));
  }

  static toff_t seek(thandle_t handle, toff_t offset, int origin) {
    Session& session = of(handle);
    if (fseeko(session.file_, static_cast<off_t>(offset), origin) == 0) return ftello(session.file_);
    session.met_end_ = true;  // A file in memory refuses to seek past its end.
    return static_cast<toff_t>(-1);
  }

  static toff_t size(thandle_t handle) {
    const toff_t here = seek(handle, 0, SEEK_CUR), end = seek(handle, 0, SEEK_END);
    seek(handle, here, SEEK_SET);
    return end;
  }

  static int close(thandle_t /*handle*/) { return 0; }

  static void hear(Session& session, bool is_error, const char* format, va_list args) {
    const auto begins = [&](std::string_view quirk) { return std::string_view(format).starts_with(quirk); };
    if (!is_error && (!session.reading_ || std::ranges::any_of(quirks, begins))) return;
    if (session.complaint_[0] == 0 || (is_error && !session.had_error_))
      std::vsnprintf(session.complaint_.data(), session.complaint_.size(), format, args);
    session.had_error_ |= is_error;
  }

#if TIFFLIB_VERSION >= 20221213
  template <bool is_error>
  static int on_complaint(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format,
                          va_list args) {
    hear(of(handle), is_error, format, args);
    return 1;  // Keeps it from the handlers of the process.
  }

  static TIFF* open(Session& session, const char* mode, std::uint64_t max_block) {
    const Owned<TIFFOpenOptions, TIFFOpenOptionsFree> options(TIFFOpenOptionsAlloc());
    if (!options) throw std::bad_alloc();
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), static_cast<tmsize_t>(max_block));
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_complaint<true>, &session);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_complaint<false>, &session);
    return TIFFClientOpenExt("TIFF", mode, &session, read, write, seek, close, size, nullptr, nullptr,
                             options.get());
  }
#else
  // Before 4.5, libtiff has only handlers for the whole process, which hear of others' files too.
  static inline thread_local Session* current = nullptr;

  template <bool is_error>
  static void on_complaint(thandle_t handle, const char* /*module*/, const char* format, va_list args) {
    if (handle != nullptr && handle == current) hear(*current, is_error, format, args);
  }

  static int leave(thandle_t /*handle*/) {
    current = nullptr;
    return 0;
  }

  static TIFF* open(Session& session, const char* mode, std::uint64_t /*max_block*/) {
    [[maybe_unused]] static const auto once =
        (TIFFSetErrorHandler(nullptr), TIFFSetWarningHandler(nullptr),
         TIFFSetErrorHandlerExt(on_complaint<true>), TIFFSetWarningHandlerExt(on_complaint<false>));
    current = &session;
    TIFF* tiff = TIFFClientOpen("TIFF", mode, &session, read, write, seek, leave, size, nullptr, nullptr);
    if (tiff == nullptr) leave(&session);
    return tiff;
  }
#endif
};

Session::Session(std::FILE* file, const char* mode, std::uint64_t max_block)
    : file_(file), reading_(mode[0] == 'r') {
  tiff_.reset(Callbacks::open(*this, mode, max_block));
  if (!tiff_) check(false);
  forgive();
}

void Session::check(bool succeeded) const {
  if (reading_ && met_end_) fail_cut_short();
  if (succeeded && complaint_[0] == 0) return;
  fail(Error::Kind::file, "{}: {}", reading_ ? "bad TIFF" : "cannot encode TIFF",
       complaint_[0] != 0 ? complaint_.data() : "libtiff fails without a reason");
}

void Session::forgive() {
  complaint_[0] = 0;
  had_error_ = false;
  check(true);
}

void fail_cut_short() { throw CutShort("the TIFF file is cut short"); }

}  // namespace pf::io::tiff
