// libjpeg ends the program on any error, as none is expected here.
#include "jpeg/samples.hpp"

// clang-format off
#include <cstdio>  // Before jpeglib.h, which needs FILE and does not include it.
#include <jpeglib.h>
// clang-format on

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "io/exif.hpp"

namespace pf::test {
namespace {

using Content = JpegRecipe::Content;

void fill_row(const JpegRecipe& recipe, int y, int channels, Dice& dice, std::vector<JSAMPLE>& row) {
  const bool is_flat =
      recipe.content == Content::flat || (recipe.content == Content::bands && y / 48 % 2 == 0);
  for (int i = 0; i < count(row); ++i) {
    const int x = i / channels, c = i % channels;
    if (is_flat) {
      row[i] = recipe.seed * 37 + 90 * c;
    } else if (recipe.content == Content::hills) {
      const double hill = std::sin(0.11 * x + c + recipe.seed % 7) * std::cos(0.07 * y * (c + 1));
      row[i] = std::clamp(static_cast<int>(128 + 150 * hill) + dice.between(-9, 9), 0, 255);
    } else {
      row[i] = dice.bits();
    }
  }
}

void configure(const JpegRecipe& recipe, jpeg_compress_struct& jpeg) {
  const bool is_grey = recipe.color == JpegRecipe::Color::grey;
  jpeg.image_width = recipe.width;
  jpeg.image_height = recipe.height;
  jpeg.input_components = is_grey ? 1 : 3;
  jpeg.in_color_space = is_grey ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&jpeg);
  if (recipe.color == JpegRecipe::Color::rgb) jpeg_set_colorspace(&jpeg, JCS_RGB);
  jpeg_set_quality(&jpeg, recipe.quality, recipe.is_baseline ? TRUE : FALSE);
  for (int c = 0; c < jpeg.num_components; ++c) {
    jpeg_component_info& component = jpeg.comp_info[c];
    component.h_samp_factor = (c == 0 ? recipe.luma : recipe.chroma)[0];
    component.v_samp_factor = (c == 0 ? recipe.luma : recipe.chroma)[1];
    if (recipe.shares_tables) component.dc_tbl_no = component.ac_tbl_no = 0;
  }
  jpeg.optimize_coding = recipe.is_optimized ? TRUE : FALSE;
  jpeg.restart_interval = recipe.restart_interval;
  // A third pair of tables, which is more than baseline allows.
  if (recipe.is_optimized && !recipe.is_baseline && !is_grey)
    jpeg.comp_info[2].dc_tbl_no = jpeg.comp_info[2].ac_tbl_no = 2;
  if (recipe.is_progressive) jpeg_simple_progression(&jpeg);
}

}  // namespace

std::string JpegRecipe::encode() const {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* memory = nullptr;
  unsigned long bytes = 0;
  jpeg_mem_dest(&jpeg, &memory, &bytes);
  configure(*this, jpeg);
  errors.emit_message = [](j_common_ptr, int) {
  };  // It would tell of quantizers that are too coarse for baseline.
  jpeg_start_compress(&jpeg, TRUE);
  if (orientation != 1) {
    const std::string exif = std::string(io::exif::prefix) + io::exif::of_orientation(orientation);
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(exif.data()), exif.size());
  }
  std::mt19937 engine(seed);
  Dice dice(engine);
  std::vector<JSAMPLE> row(std::size_t{1} * width * jpeg.input_components);
  for (int y = 0; y < height; ++y) {
    fill_row(*this, y, jpeg.input_components, dice, row);
    JSAMPROW rows = row.data();
    jpeg_write_scanlines(&jpeg, &rows, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string file(reinterpret_cast<const char*>(memory), bytes);
  std::free(memory);
  return file;
}

JpegRecipe random_jpeg(Dice& dice, int largest) {
  using Factors = std::array<int, 2>;
  const auto side = [&] { return dice.between(1, dice.pick({4, 20, largest / 3, largest, largest})); };
  JpegRecipe recipe{.width = side(), .height = side()};
  recipe.luma = dice.pick<Factors>({{1, 1}, {1, 1}, {2, 2}, {2, 2}, {2, 1}, {1, 2}, {4, 1}, {4, 2}});
  if (dice.one_in(10)) {  // As ffmpeg writes 4:4:4 and 4:2:2.
    recipe.luma = {dice.between(1, 2), 2};
    recipe.chroma = {1, 2};
  }
  if (dice.one_in(6)) recipe.color = JpegRecipe::Color::grey;
  if (dice.one_in(20)) {
    recipe.color = JpegRecipe::Color::rgb;
    recipe.luma = recipe.chroma;
  }
  recipe.quality = dice.between(1, 100);
  recipe.is_baseline = !dice.one_in(5);
  recipe.is_optimized = dice.one_in(2);
  recipe.shares_tables = dice.one_in(10);
  recipe.restart_interval = dice.one_in(2) ? 0 : dice.between(1, dice.pick({2, 10, 300}));
  recipe.content = dice.pick({Content::hills, Content::hills, Content::noise, Content::flat, Content::bands});
  recipe.seed = dice.bits();
  return recipe;
}

Image libjpeg_pixels(const std::string& file) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  errors.emit_message = [](j_common_ptr, int) {};
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(file.data()), file.size());
  jpeg_read_header(&jpeg, TRUE);
  jpeg_start_decompress(&jpeg);
  Image image(static_cast<int>(jpeg.output_width), static_cast<int>(jpeg.output_height),
              jpeg.output_components == 1 ? Format::gray8 : Format::rgb24);
  while (jpeg.output_scanline < jpeg.output_height) {
    JSAMPROW row =
        static_cast<JSAMPLE*>(image.data()) + image.bytes() / image.height() * jpeg.output_scanline;
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  jpeg_destroy_decompress(&jpeg);
  return image;
}

std::string damaged(std::string file, Dice& dice) {
  const int scan = static_cast<int>(file.rfind("\xFF\xDA"));
  for (int left = dice.pick({1, 1, 1, 2, 8}); left > 0 && count(file) > scan + 1; --left) {
    const int at = dice.between(dice.one_in(4) ? 2 : scan, count(file) - 1);
    const int run = dice.between(1, dice.pick({1, 4, 200}));
    const auto special = static_cast<char>(dice.pick({0, 0, 0xFF, 0xFF, 0xD0, 0xD1, 0xD9, 0xE1}));
    switch (dice.between(0, 7)) {
      case 0: file.resize(at); break;
      case 1: file.erase(at, run); break;
      case 2: file.insert(at, run, special); break;
      case 3: file.replace(at, run, run, special); break;
      case 4: file.insert(at, {'\xFF', special}); break;
      case 5: file.insert(std::min(file.find('\xFF', at), file.size()), run, special); break;
      default: file[at] = static_cast<char>(file[at] ^ 1 << dice.between(0, 7));
    }
  }
  return file;
}

}  // namespace pf::test
