// What pf::read and pf::write do with views, paths and failures. tests/cli checks codecs against peers.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <sstream>
#include <vector>

#include "io/memory_limit.hpp"
#include "io/transfer.hpp"
#include "pixfuse/io.hpp"
#include "pixfuse/pixfuse.hpp"

namespace pf {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Bytes = std::vector<std::uint8_t>;
using Words = std::vector<std::uint16_t>;

template <class Sample>
ConstView row_of(const std::vector<Sample>& samples, const Format& format) {
  const auto pixels = samples.size() * sizeof(Sample) / format.pixel_bytes() / format.planes();
  return {.data = samples.data(), .width = static_cast<int>(pixels), .height = 1, .format = format};
}

template <class Sample = std::uint8_t>
std::vector<Sample> samples_of(const Image& image) {
  const auto* first = static_cast<const Sample*>(image.data());
  const std::size_t samples = image.bytes() / sizeof(Sample);
  return {first, first + samples};
}

std::string content_of(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

auto fails_with(const std::string& text, Error::Kind kind = Error::Kind::file) {
  return testing::Throws<Error>(
      AllOf(testing::Property(&Error::what, HasSubstr(text)), testing::Property(&Error::kind, kind)));
}

class Files : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "pixfuse-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder = name;
  }
  void TearDown() override { fs::remove_all(folder); }

  Image through(const std::string& name, const ConstView& view, const std::string& layout = "") {
    write(folder / name, view, {.on_note = [&](const std::string& note) { notes.push_back(note); }});
    return read(folder / name, {.layout = layout});
  }

  [[nodiscard]] std::vector<std::string> listing() const {
    std::vector<std::string> names;
    for (const fs::path& path : fs::directory_iterator(folder)) names.push_back(path.filename());
    return names;
  }

  fs::path folder;
  std::vector<std::string> notes;
  const Bytes codes{10, 20, 30, 40};
  const ConstView ramp = row_of(codes, Format::gray8);
};

TEST_F(Files, PngGetsRgbaFromAnyOrder) {
  const Image image = through("a.png", row_of(codes, Format::abgr));
  EXPECT_EQ(image.format(), Format::rgba);
  EXPECT_THAT(samples_of(image), ElementsAre(40, 30, 20, 10));
  EXPECT_THAT(samples_of(through("a.png", row_of(codes, Format::bgrx))), ElementsAre(30, 20, 10));
  EXPECT_THAT(notes, IsEmpty());
}

TEST_F(Files, PngInterleavesPlanes) {
  EXPECT_THAT(samples_of(through("a.png", row_of(Bytes{1, 2, 3, 4, 5, 6}, Format::parse("gbrp")))),
              ElementsAre(5, 1, 3, 6, 2, 4));
}

TEST_F(Files, YuvIsWrittenAsRgb) {
  const Bytes planes{128, 128, 178};
  for (const char* name : {"a.png", "a.npy"}) {
    EXPECT_THAT(samples_of(through(name, {planes.data(), 1, 1, {}, Format::nv12})),
                ElementsAre(210, 90, 130));
  }
  EXPECT_EQ(through("a.png", row_of(Words{64, 512, 512}, Format::yuv444p10)).format(), Format::rgb48);
}

TEST_F(Files, RowPaddingIsLeftOutAndRowsMayRunUpwards) {
  const Bytes padded{1, 2, 3, 99, 4, 5, 6, 99};
  for (const char* name : {"a.png", "a.bmp", "a.pgm", "a.pam", "a.npy"}) {
    EXPECT_THAT(samples_of(through(name, {padded.data(), 3, 2, 4, Format::gray8})),
                ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_THAT(samples_of(through(name, {&padded[4], 3, 2, -4, Format::gray8})),
                ElementsAre(4, 5, 6, 1, 2, 3));
  }
}

TEST_F(Files, PngKeepsSixteenBitsAndScalesTenUp) {
  const Words deep{1000, 32768, 65535};
  EXPECT_EQ(samples_of<std::uint16_t>(through("a.png", row_of(deep, Format::gray16))), deep);
  EXPECT_THAT(
      samples_of<std::uint16_t>(through("a.png", row_of(Words{0, 341, 1023}, Format::parse("gray10")))),
      ElementsAre(0, 65535 / 3, 65535));
  EXPECT_THAT(notes, IsEmpty());
}

TEST_F(Files, FloatsRoundAndClampToEightBitsWithANote) {
  EXPECT_THAT(samples_of(through("a.png", row_of<float>({0.9999F, 1.01F, -0.01F, 0.2F}, Format::grayf32))),
              ElementsAre(255, 255, 0, 51));
  EXPECT_THAT(notes, ElementsAre(AllOf(HasSubstr("a.png"), HasSubstr("8 bits"))));
}

TEST_F(Files, PremultipliedAlphaBecomesStraight) {
  const Format format{.order = "rgba", .alpha = Alpha::premultiplied};
  EXPECT_THAT(samples_of(through("a.png", row_of(Bytes{10, 20, 51, 51}, format))),
              ElementsAre(50, 100, 255, 51));
}

TEST_F(Files, PackedPixelsAreUnpacked) {
  const std::vector<std::uint32_t> word{1023U << 20U | 341U << 10U};
  for (const char* name : {"a.png", "a.npy"}) {
    EXPECT_THAT(samples_of<std::uint16_t>(through(name, row_of(word, Format::parse("x2rgb10")))),
                ElementsAre(65535, 65535 / 3, 0));
  }
}

TEST_F(Files, JpegNotesTheDepthAndTheAlphaThatItLoses) {
  const Image image = through("a.JPG", row_of(Words{257 * 90, 257 * 51}, Format::parse("ya16")));
  EXPECT_THAT(samples_of(image), ElementsAre(90 / 5 + 204));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("depth"), HasSubstr("alpha")));
}

TEST_F(Files, NotesGoToStandardErrorByDefault) {
  testing::internal::CaptureStderr();
  write(folder / "a.jpg", row_of(codes, Format::rgba));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("alpha"));
}

TEST_F(Files, NpyKeepsMemoryOrderPlanesAndBatches) {
  Bytes samples(24);
  std::iota(samples.begin(), samples.end(), 0);
  const Format format{.order = "bgr", .layout = Layout::planar};
  const Image image = through("a.npy", {samples.data(), 2, 2, {}, format, {}, 2}, "nchw");
  EXPECT_EQ(image.shape(), (Shape{2, 2, {.layout = Layout::planar}, 2}));
  EXPECT_EQ(samples_of(image), samples);
}

TEST_F(Files, AViewOnAGpuIsCopiedBack) {
  const std::vector<DeviceInfo> all = devices();
  const auto gpu = std::ranges::find_if(
      all, [](const DeviceInfo& info) { return info.usable && info.device.kind == Device::Kind::cuda; });
  if (gpu == all.end()) GTEST_SKIP() << "no usable GPU";
  const Image image = Image::copy_of(row_of(codes, Format::bgra), gpu->device);
  EXPECT_THAT(samples_of(through("a.png", image)), ElementsAre(30, 20, 10, 40));
}

TEST_F(Files, WhatAKindCannotHoldIsRefusedAndLeavesNoFile) {
  const auto writing = [&](const char* name, const ConstView& view) {
    return [=, this] { write(folder / name, view); };
  };
  EXPECT_THAT(writing("a.png", row_of(codes, Format::grayi32)), fails_with("a.png: PNG cannot hold i32"));
  EXPECT_THAT(writing("a.npy", row_of(codes, Format::parse("bf16 y"))), fails_with("no dtype for bf16"));
  EXPECT_THAT(writing("a.jpg", {codes.data(), 2, 1, {}, Format::gray8, {}, 2}), fails_with("batch of 2"));
  EXPECT_THAT(writing("a.jpg", row_of(Bytes(65501), Format::gray8)), fails_with("at most 65,500"));
  EXPECT_THAT(writing("a.bmp", {codes.data(), 70'000, 70'000, {}, Format::gray8}),
              fails_with("at most 4 GiB"));
  EXPECT_THAT(writing("a.jxl", ramp), fails_with("cannot write .jxl files; use .png"));
  EXPECT_THAT(writing("no/a.png", ramp), fails_with("No such file or directory"));
  EXPECT_THAT(writing("a.png", {nullptr, 1, 1}), fails_with("null", Error::Kind::view));
  EXPECT_THAT(writing("a.png", {codes.data()}), fails_with("no pixels", Error::Kind::view));
  EXPECT_THAT(listing(), IsEmpty());
}

TEST_F(Files, PngSidesMayPassAMillionPixels) {
  EXPECT_EQ(through("a.png", row_of(Bytes(1'000'001), Format::gray8)).width(), 1'000'001);
}

TEST_F(Files, ContentDecidesWhenReadingAndNamesMayBeUnicode) {
  write(folder / "é 图.png", ramp);
  fs::rename(folder / "é 图.png", folder / "é 图.jpg");
  EXPECT_EQ(samples_of(read(folder / "é 图.jpg")), codes);
}

TEST_F(Files, EveryCutOfAFileIsAnErrorThatNamesIt) {
  for (const std::string name : {"a.png", "a.jpg", "a.bmp", "a.pgm", "a.ppm", "a.pam", "a.pfm", "a.npy"}) {
    write(folder / name, ramp);
    const int end_marker = name == "a.jpg" ? 2 : 0;
    for (std::uintmax_t size = fs::file_size(folder / name) - end_marker - 1; size > 0; --size) {
      fs::resize_file(folder / name, size);
      ASSERT_THAT([&] { read(folder / name); }, AllOf(fails_with(name), fails_with("cut short"))) << size;
    }
  }
}

TEST_F(Files, ThePixelLimitCountsEveryImageOfAFile) {
  for (const std::string name : {"a.png", "a.jpg", "a.bmp", "a.pgm", "a.npy"}) {
    write(folder / name, name == "a.npy" ? ConstView{codes.data(), 2, 1, {}, Format::gray8, {}, 2} : ramp);
    EXPECT_EQ(read(folder / name, {.max_pixels = 4}).bytes(), 4);
    EXPECT_THAT([&] { read(folder / name, {.max_pixels = 3}); }, fails_with("over the limit of 3 pixels"));
  }
}

TEST_F(Files, ALargeFileIsJudgedByItsHeaderBeforeItIsRead) {
  const auto reserved_for = [&](const char* header, const char* cause) {
    std::ofstream(folder / "a.pgm") << header;
    fs::resize_file(folder / "a.pgm", 2'000'000'000);
    std::size_t reserved = 0;
    const io::Decoding decoding{.reserve = [&](std::size_t bytes) {
      reserved += bytes;
      throw Error(Error::Kind::file, "no room");
    }};
    EXPECT_THAT([&] { io::load({folder / "a.pgm"}, decoding); }, fails_with(cause));
    return reserved;
  };
  EXPECT_EQ(reserved_for("P5 40000 40000 255\n", "over the limit"), 0);
  EXPECT_EQ(reserved_for("P6 30000 30000 255\n", "cut short"), 0);
  EXPECT_NEAR(reserved_for("P5 30000 30000 255\n", "no room"), 2e9, 100);
}

TEST_F(Files, ADecoderTellsOfTheFileItsCoefficientsAndEachCopyOfThePixels) {
  const std::string sideways("II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0\0\0\0\0", 26);
  write(folder / "a.jpg", {Bytes(64 * 32).data(), 64, 32, {}, Format::gray8},
        {.compression = "progressive", .metadata = {.exif = sideways}});
  std::vector<std::size_t> sizes;
  const io::Decoded file =
      io::load({folder / "a.jpg"}, {{.shrink_to = 32}, [&](std::size_t bytes) { sizes.push_back(bytes); }});
  EXPECT_EQ(file.image.shape(), (Shape{16, 32, Format::gray8}));
  EXPECT_THAT(sizes, ElementsAre(fs::file_size(folder / "a.jpg") + 1, 64 * 32 * 2, 32 * 16, 32 * 16));
}

TEST(ForeignKind, IsNoneForADamagedFileOfAKnownKind) {
  using namespace std::string_view_literals;
  for (const std::string_view head :
       {""sv, "\x89P"sv, "\tPNG\r\n\x1a\n"sv, "\x89QNG\r\n\x1a\n\0\0\0\rIHDR"sv, "\0\0\xFF\xE0\0\x10JFIF\0"sv,
        "BM\0\0\0"sv, "P6\n12"sv, "P6\n\xFF\0"sv, "P2 # a comment that is all the head"sv, "P7\nWID"sv}) {
    EXPECT_EQ(io::foreign_kind(head).name, "") << head;
  }
}

TEST(ForeignKind, NamesTextHoweverItStarts) {
  for (const char* head :
       {"BMW parts", "P1 is urgent", "P2P notes", "P3 2 do", "P7 332\n", "PF rules", "PNG tips", "é 图"}) {
    EXPECT_EQ(io::foreign_kind(head).name, "text") << head;
  }
  EXPECT_EQ(io::foreign_kind("8BPS").name, "a Photoshop file");
  EXPECT_EQ(io::foreign_kind("\xC3\xC3").name, "an unknown kind of file");
}

TEST_F(Files, XmpIptcAndColorChunksAreWrittenAndRead) {
  using namespace std::string_literals;
  const Metadata given{.xmp = "<x:xmpmeta xmlns:x='adobe:ns:meta/'/>",
                       .iptc = "\x1C\2\x78\0\3Ada"s,
                       .color_chunks = {{"gAMA", "\0\1\x86\xA0"s}}};
  for (const std::string name : {"a.png", "a.jpg", "a.tif"}) {
    write(folder / name, ramp, {.metadata = given});
    Metadata found;
    read(folder / name, {.metadata = &found});
    EXPECT_EQ(found.xmp + found.iptc, "") << name;
    read(folder / name, {.metadata = &found, .all_metadata = true});
    EXPECT_EQ(found.xmp, given.xmp) << name;
    EXPECT_EQ(found.iptc, given.iptc) << name;
    EXPECT_EQ(found.color_chunks, name == "a.png" ? given.color_chunks : ColorChunks()) << name;
    EXPECT_EQ(found.icc.empty(), name == "a.png") << name;
  }
  EXPECT_THAT([&] { write(folder / "a.png", ramp, {.metadata = {.color_chunks = {{"IEND", ""}}}}); },
              fails_with("'IEND' is no colour chunk"));
}

TEST_F(Files, AFileWithoutAlphaGetsThePictureOverWhite) {
  const Bytes pixel{100, 0, 200, 51};
  write(folder / "a.ppm", {pixel.data(), 1, 1, {}, Format::rgba}, {.on_note = [](const std::string&) {}});
  EXPECT_THAT(samples_of(read(folder / "a.ppm")), ElementsAre(224, 204, 244));
}

TEST_F(Files, TheMemoryLimitIsTheLeastFromTheOwnGroupUp) {
  const auto put = [&](const fs::path& path, const char* text) {
    fs::create_directories((folder / path).parent_path());
    std::ofstream(folder / path) << text << "\n";
  };
  EXPECT_EQ(io::cgroup_memory_limit(folder), SIZE_MAX);
  put("proc/self/cgroup", "0::/user/job:1/step");
  put("sys/fs/cgroup/user/job:1/step/memory.max", "max");
  put("sys/fs/cgroup/user/job:1/memory.max", "3000");
  put("sys/fs/cgroup/user/memory.max", "5000");
  put("sys/fs/cgroup/user/other/memory.max", "10");
  EXPECT_EQ(io::cgroup_memory_limit(folder), 3000);

  put("proc/self/cgroup", "5:cpu,cpuacct:/user/other\n4:memory:/slurm/job\n0::/");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000");
  EXPECT_EQ(io::cgroup_memory_limit(folder), 9000);  // As in a container, which sees its group as the top.
  put("sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes", "2000");
  EXPECT_EQ(io::cgroup_memory_limit(folder), 2000);
}

TEST_F(Files, AFailedWriteLeavesTheOldFileAndNothingElse) {
  for (const std::string name : {"a.png", "a.jpg", "a.npy"}) {
    std::ofstream(folder / name) << "old";
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{16, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    EXPECT_THAT([&] { write(folder / name, ramp); }, fails_with(name + ": cannot write: File too large"));
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);

    EXPECT_EQ(content_of(folder / name), "old");
    EXPECT_THAT(listing(), ElementsAre(name));
    fs::remove(folder / name);
  }
}

TEST_F(Files, ReplacingKeepsLinksAndPermissions) {
  constexpr fs::perms secret = fs::perms::owner_read | fs::perms::owner_write;
  std::ofstream(folder / "real.png") << "old";
  fs::permissions(folder / "real.png", secret);
  fs::create_symlink("real.png", folder / "link.png");
  write(folder / "link.png", ramp);
  EXPECT_TRUE(fs::is_symlink(folder / "link.png"));
  EXPECT_EQ(samples_of(read(folder / "real.png")), codes);
  EXPECT_EQ(fs::status(folder / "real.png").permissions(), secret);
}

TEST_F(Files, APipeIsWrittenAndNotReplaced) {
  const fs::path pipe = folder / "pipe.png";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  write(pipe, ramp);
  std::array<char, 4> head{};
  EXPECT_EQ(::read(reader, head.data(), head.size()), 4);
  close(reader);
  EXPECT_THAT(head, ElementsAre('\x89', 'P', 'N', 'G'));
  EXPECT_TRUE(fs::is_fifo(pipe));
}

}  // namespace
}  // namespace pf
