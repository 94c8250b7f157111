// The GPU's JPEG decoder against libjpeg, and runs on files against runs on their pixels.
#include <filesystem>
#include <fstream>
#include <sstream>

#include "cuda/driver/gpu.hpp"
#include "cuda/driver/stream.hpp"
#include "cuda/on_gpu.hpp"
#include "io/jpeg_outline.hpp"
#include "jpeg/expectations.hpp"
#include "jpeg/samples.hpp"
#include "runtime/devices.hpp"

namespace pf::test {
namespace {

using Content = JpegRecipe::Content;
using Files = std::vector<std::string>;
using testing::HasSubstr;

ConstView from_row(int top, const ConstView& view) {
  return view.crop(0, top, view.width, view.height - top);
}

class Jpeg : public OnGpu {
 protected:
  /// As one batch. Nothing for a file that is left to the host. `top` is the first row to make, in a new
  /// unit.
  static std::vector<std::optional<Image>> decode_on_gpu(const Files& files, int top = 0) {
    std::vector<JpegScan> scans;
    std::vector<int> numbers;
    for (int i = 0; i < count(files); ++i) {
      const auto outline = io::jpeg::read_outline(files[i], {{.max_pixels = 1 << 28}});
      if (!outline || !outline->scan) continue;
      scans.push_back(*outline->scan);
      numbers.push_back(i);
    }
    std::vector<std::optional<Image>> images(files.size());
    if (scans.empty()) return images;
    std::vector<const JpegScan*> all;
    std::vector<plan::Box> boxes;
    for (const JpegScan& scan : scans) {
      all.push_back(&scan);
      boxes.push_back({0, top, scan.shape.width, scan.shape.height});
    }
    const std::unique_ptr<device::JpegBatch> batch =
        runtime::open_device(gpu).start_decoding(all, nullptr, 0);
    batch->transform(boxes);
    const std::vector<int> irregular = batch->irregular();
    static const Pipeline to_rgb;
    for (int i = 0; i < count(scans); ++i) {
      if (std::ranges::count(irregular, i) != 0) continue;
      // On the shim, compiling each kind's conversion would take most of the time.
      images[numbers[i]] = to_rgb(from_row(top, batch->view(i)), {.device = is_shim() ? Device::cpu() : gpu})
                               .to(Device::cpu());
    }
    return images;
  }

  static void expect_exact(const Files& files, int top = 0) {
    const std::vector<std::optional<Image>> images = decode_on_gpu(files, top);
    for (int i = 0; i < count(files); ++i) {
      ASSERT_TRUE(images[i]) << "file " << i << " is left to the host";
      EXPECT_TRUE(same_image(*images[i], Image::copy_of(from_row(top, libjpeg_pixels(files[i])))))
          << "file " << i;
    }
  }

  static constexpr int files_at_once = 20;
  static int random_batches() { return ceil_div(random_cases(), files_at_once); }
};

TEST_F(Jpeg, RandomFilesEqualLibjpegsPixels) {
  std::atomic<int> left_to_host = 0;
  on_all_cores(random_batches(), [&](int seed) {
    std::mt19937 engine(seed);
    Dice dice(engine);
    std::vector<JpegRecipe> recipes(files_at_once);
    Files files;
    for (JpegRecipe& recipe : recipes)
      files.push_back((recipe = random_jpeg(dice, is_shim() ? 120 : 700)).encode());
    const std::vector<std::optional<Image>> images = decode_on_gpu(files);
    for (int i = 0; i < files_at_once; ++i) {
      if (images[i]) {
        EXPECT_TRUE(same_image(*images[i], libjpeg_pixels(files[i]))) << "file " << i;
      } else {  // Only the coarsest quantizers give values on which libjpeg's own transforms may differ.
        EXPECT_LE(recipes[i].quality, 10) << "file " << i;
        EXPECT_TRUE(runs_as_on_pixels("", {files[i]}, {.device = gpu}));
        ++left_to_host;
      }
    }
  });
  RecordProperty("left_to_host", left_to_host);
  EXPECT_LE(left_to_host, random_cases() / 100);
}

TEST_F(Jpeg, TheSharedFilesEqualLibjpegsPixels) {
  const char* const given = std::getenv("PIXFUSE_IMAGES");
  const std::filesystem::path folder = given != nullptr ? given : "../shared/images";
  if (!exists(folder)) GTEST_SKIP() << folder << " is not here";
  Files files;
  for (const std::filesystem::path& path : std::filesystem::recursive_directory_iterator(folder)) {
    if (path.extension() != ".jpg" || (is_shim() && file_size(path) > 50'000)) continue;
    const std::string file = (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
    if (const auto outline = io::jpeg::read_outline(file, {}); outline && outline->scan)
      files.push_back(file);
  }
  EXPECT_GT(files.size(), 12);
  expect_exact(files);
}

TEST_F(Jpeg, StreamsOfManyChunksAreJoinedHoweverLateTheyFallIntoStep) {
  const int side = is_shim() ? 150 : 1200;
  expect_exact({JpegRecipe{.width = side, .height = side, .quality = 100, .content = Content::noise}.encode(),
                JpegRecipe{.width = side, .height = 2 * side, .quality = 95, .restart_interval = 7}.encode(),
                JpegRecipe{.width = side, .height = 2 * side, .is_optimized = true, .content = Content::bands}
                    .encode()});
}

/// With optimised tables, its first unit takes an odd number of bits and each other one twelve. So no piece
/// starts with a block.
std::string flat_jpeg(int width, int height, bool is_optimized) {
  return JpegRecipe{
      .width = width, .height = height, .quality = 75, .is_optimized = is_optimized, .content = Content::flat}
      .encode();
}

TEST_F(Jpeg, AFlatPictureNeverFallsIntoStepAndIsDecodedChunkByChunk) {
  Files files{flat_jpeg(4000, 3000, true)};
  if (!is_shim()) files.push_back(flat_jpeg(4000, 3000, false));
  expect_exact(files, 2992);
}

TEST_F(Jpeg, AVastFlatPictureIsLeftToTheHost) {
  if (is_shim()) GTEST_SKIP() << "it takes too long on the shim";
  EXPECT_FALSE(decode_on_gpu({flat_jpeg(16'000, 16'000, true)}).front());
}

TEST_F(Jpeg, FilesAsCamerasAndVideosSaveThemStayOnTheGpu) {
  const std::string plain = JpegRecipe{.restart_interval = 2}.encode();
  std::string filled = plain, without_tables = plain;
  filled.insert(filled.size() - 2, "\xFF\xFF\xFF").insert(filled.rfind("\xFF\xD0"), 40, '\xFF');
  const std::size_t tables = plain.find("\xFF\xC4");
  without_tables.erase(tables, plain.find("\xFF\xDD") - tables);
  expect_exact(
      {filled, without_tables, plain + JpegRecipe{.width = 150, .content = Content::noise}.encode()});
}

TEST_F(Jpeg, ADamagedFileIsLeftToTheHostOrElseGetsTheHostsPixels) {
  std::atomic<int> kept = 0;
  on_all_cores(2 * random_batches(), [&](int seed) {
    std::mt19937 engine(seed);
    Dice dice(engine);
    Files files;
    while (files.size() < files_at_once)
      files.push_back(damaged(random_jpeg(dice, is_shim() ? 60 : 400).encode(), dice));
    const std::vector<std::optional<Image>> images = decode_on_gpu(files);
    for (int i = 0; i < files_at_once; ++i) {
      if (!images[i]) continue;
      EXPECT_TRUE(same_image(*images[i], decode(files[i], {.on_note = [](const auto&) {}}))) << "file " << i;
      ++kept;
    }
  });
  EXPECT_GT(kept, 0);
}

const std::string classify = "to(rgb) | resize(shorter=24, like=pillow) | center_crop(16) | to(f16, planar)";

TEST_F(Jpeg, ConversionFusesIntoTheFirstKernel) {
  const Shape planes{64, 48, Format::parse("yuv420p jpeg")};
  const Pipeline pipeline = Pipeline::parse(classify);
  EXPECT_THAT(pipeline.explain(dense_view(planes, gpu), dense_view(pipeline.output_shape(planes), gpu)),
              HasSubstr("\n1 kernel, "));
}

TEST_F(Jpeg, AListGivesWhatItsPixelsWouldInOneGroupOrMany) {
  Files files{JpegRecipe{.is_progressive = true}.encode(), "P6 30 30 255 " + std::string(2700, 'a')};
  for (int i = 0; i < 4; ++i) files.push_back(JpegRecipe{.width = 100 + 9 * i, .height = 41}.encode());
  EXPECT_TRUE(runs_as_on_pixels(classify, files, {.device = gpu}));
  EXPECT_TRUE(runs_as_on_pixels(classify, files, {.device = gpu, .max_gpu_bytes = 400'000}));
}

TEST_F(Jpeg, RandomPipelinesGiveWhatThePixelsWouldInAnyOrientation) {
  on_all_cores(random_cases() / 12, [](int seed) {
    std::mt19937 engine(seed);
    Dice dice(engine);
    JpegRecipe recipe = random_jpeg(dice, 100);
    recipe.orientation = dice.one_in(2) ? 1 : dice.between(2, 8);
    const std::string file = recipe.encode();
    const auto stage =
        dice.pick({random_resize, random_geometry, random_stencil, random_byte_stage, random_tone});
    EXPECT_TRUE(runs_as_on_pixels(stage(dice, decode(file).shape()), {file}, {.device = gpu}));
  });
}

TEST_F(Jpeg, ACutFileIsNamedEvenIfItsEndIsNotReadAndTheRestCanBeHad) {
  const std::string good = JpegRecipe{.height = 90}.encode(), cut = good.substr(0, good.size() - 9);
  const std::string unended = good.substr(0, good.size() - 2);
  const Files files{good, cut, unended};
  const Pipeline top = Pipeline::parse("crop(0, 0, 8, 8)");
  EXPECT_EQ(message_of([&] { top(list_of(files), {.device = gpu}); }),
            "image 1: bad JPEG: the file is cut short");

  std::vector<int> heard;
  const auto hear = [&](int image, const Error&) { heard.push_back(image); };
  const Image made = top(list_of(files, {.on_error = hear}), {.device = gpu}).to(Device::cpu());
  EXPECT_EQ(heard, std::vector{1});
  EXPECT_THAT(samples_of(made.view().item(1)), testing::Each(0));
  for (const int i : {0, 2})
    EXPECT_TRUE(same_image(Image::copy_of(made.view().item(i)), top(libjpeg_pixels(good))));
}

TEST_F(Jpeg, AGraphCannotCaptureARunOnFiles) {
  const Files files{JpegRecipe().encode()};
  Image made({40, 24, Format::rgb24}, gpu);
  const cuda::Gpu::Scope scope(cuda::Gpu::get(0));
  const cuda::Stream stream;
  const auto run = [&] { Pipeline().run(list_of(files), made, {.stream = stream.handle()}); };
  EXPECT_THAT(message_of([&] { std::ignore = stream.capture(run); }), HasSubstr("no CUDA graph can capture"));
  run();
  stream.wait();
  EXPECT_TRUE(same_image(made, libjpeg_pixels(files[0])));
}

}  // namespace
}  // namespace pf::test
