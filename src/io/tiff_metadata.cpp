// Sorts each tag: it is metadata, or about the old encoding, or else not read. The tags that describe the
// photograph travel as the first directory of its EXIF data.
#include "io/tiff_metadata.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "io/exif.hpp"
#include "io/geotiff.hpp"
#include "io/photoshop.hpp"
#include "io/tiff_directories.hpp"

namespace pf::io::tiff {
namespace {

template <std::size_t count>
using Tags = std::array<std::uint16_t, count>;

constexpr Tags<10> text_tags{TIFFTAG_DOCUMENTNAME, TIFFTAG_IMAGEDESCRIPTION, TIFFTAG_MAKE,     TIFFTAG_MODEL,
                             TIFFTAG_PAGENAME,     TIFFTAG_SOFTWARE,         TIFFTAG_DATETIME, TIFFTAG_ARTIST,
                             TIFFTAG_HOSTCOMPUTER, TIFFTAG_COPYRIGHT};
constexpr Tags<6> number_tags{TIFFTAG_ORIENTATION, TIFFTAG_XPOSITION,  TIFFTAG_YPOSITION,
                              TIFFTAG_PAGENUMBER,  TIFFTAG_WHITEPOINT, TIFFTAG_PRIMARYCHROMATICITIES};
/// Windows has these for a rating in stars and in percent, and for a title, a comment, an author, keywords
/// and a subject. libtiff has to be told of them.
constexpr Tags<2> windows_number_tags{18246, 18249};
constexpr Tags<5> windows_text_tags{40091, 40092, 40093, 40094, 40095};
constexpr Tags<3> directory_tags{TIFFTAG_EXIFIFD, TIFFTAG_GPSIFD, TIFFTAG_INTEROPERABILITYIFD};

constexpr std::size_t header_bytes = 8, entry_bytes = 12;

bool is_among(std::uint16_t tag, const auto&... lists) {
  return ((std::ranges::count(lists, tag) != 0) || ...);
}

/// Whether a tag says how the samples are stored, or is read through libtiff. 59932 is padding.
bool is_of_the_pixels(std::uint16_t tag) {
  constexpr auto ranges = std::to_array<Tags<2>>({{TIFFTAG_SUBFILETYPE, TIFFTAG_FILLORDER},
                                                  {TIFFTAG_STRIPOFFSETS, TIFFTAG_STRIPOFFSETS},
                                                  {TIFFTAG_SAMPLESPERPIXEL, TIFFTAG_PLANARCONFIG},
                                                  {TIFFTAG_FREEOFFSETS, TIFFTAG_GRAYRESPONSEUNIT},
                                                  {TIFFTAG_GROUP3OPTIONS, TIFFTAG_RESOLUTIONUNIT},
                                                  {TIFFTAG_PREDICTOR, TIFFTAG_PREDICTOR},
                                                  {TIFFTAG_COLORMAP, TIFFTAG_INKSET},
                                                  {TIFFTAG_NUMBEROFINKS, TIFFTAG_NUMBEROFINKS},
                                                  {TIFFTAG_EXTRASAMPLES, TIFFTAG_SMAXSAMPLEVALUE},
                                                  {TIFFTAG_JPEGTABLES, TIFFTAG_JPEGTABLES},
                                                  {TIFFTAG_JPEGPROC, TIFFTAG_REFERENCEBLACKWHITE},
                                                  {TIFFTAG_MATTEING, TIFFTAG_TILEDEPTH},
                                                  {TIFFTAG_ICCPROFILE, TIFFTAG_ICCPROFILE},
                                                  {59932, 59932}});
  return std::ranges::any_of(ranges, [&](Tags<2> range) { return tag >= range[0] && tag <= range[1]; });
}

std::string name_of(std::uint16_t tag) {
  const std::string_view owner = is_among(tag, geo::tags)               ? " (GeoTIFF)"
                                 : tag == 42112                         ? " (GDAL)"
                                 : is_among(tag, Tags<2>{50838, 50839}) ? " (ImageJ)"
                                 : tag == 37724                         ? " (Photoshop's layers)"
                                                                        : "";
  return fmt::format("the TIFF tag {}{}", tag, owner);
}

/// tifffile, ImageJ and OME keep the array's shape in the description, and would apply it to another image.
/// Such a description is not carried, so this lists one that says more than the shape.
bool is_layout(std::string_view text, Losses& unread) {
  const auto has = [&](std::string_view word) { return text.find(word) != std::string_view::npos; };
  if (text.starts_with("ImageJ=")) {
    if (has("\nunit=") || has("\ncf=") || has("origin=")) unread.add("ImageJ's calibration");
  } else if (text.starts_with("{") && has("\"shape\":")) {
    if (std::ranges::count(text, ':') > 1) unread.add("tifffile's metadata");
  } else if (text.starts_with("<") && has("<OME")) {
    unread.add("OME metadata");
  } else {
    return false;
  }
  return true;
}

/// Packs directories and their values, which lie anywhere in the file, behind a classic header of their own.
class Lifter {
 public:
  /// Editors often keep the offset of a directory that they did not copy, and it then points into pixels.
  struct Damaged {};

  Lifter(const Directories& directories, std::size_t file_bytes)
      : directories_(directories), max_bytes_(std::min<std::size_t>(2 * file_bytes, INT32_MAX)) {}

  std::string lift(const std::vector<Field>& fields) {
    out_ = (directories_.order() == std::endian::big ? "MM" : "II") + bytes(TIFF_VERSION_CLASSIC, 2) +
           bytes(header_bytes, 4);
    append_directory(fields);
    return out_;
  }

 private:
  [[nodiscard]] std::string bytes(std::uint32_t number, std::size_t size) const {
    return bytes_of(number, size, directories_.order());
  }

  static bool leads_on(const Field& field) { return is_among(field.tag, directory_tags) && field.count == 1; }

  void append_directory(const std::vector<Field>& fields) {
    out_ += bytes(fields.size(), 2);
    std::size_t entry_at = out_.size();
    for (const Field& field : fields) {
      const std::uint16_t type = leads_on(field) ? std::uint16_t{TIFF_LONG} : field.type;
      if (type < TIFF_BYTE || type > TIFF_IFD) throw Damaged();
      out_ += bytes(field.tag, 2) + bytes(type, 2) + bytes(field.count, 4) + bytes(0, 4);
    }
    out_ += bytes(0, 4);  // No directory follows.
    for (const Field& field : fields) {
      const std::string_view value = directories_.value(field);
      if (leads_on(field) || value.size() > 4) {
        out_.resize(out_.size() + out_.size() % 2);
        out_.replace(entry_at + 8, 4, bytes(out_.size(), 4));
        // Loops and values that overlap would make it grow without bound.
        if (out_.size() > max_bytes_ || (leads_on(field) && ++further_ > directory_tags.size()))
          throw Damaged();
        leads_on(field) ? append_directory(fields_behind(field)) : void(out_ += value);
      } else {
        out_.replace(entry_at + 8, value.size(), value);
      }
      entry_at += entry_bytes;
    }
  }

  [[nodiscard]] std::vector<Field> fields_behind(const Field& offset) const try {
    return directories_.at(directories_.number(offset)).fields;
  } catch (const CutShort&) {
    if (directories_.number(offset) < max_bytes_ / 2) throw Damaged();  // Pixels were taken for its count.
    throw;
  }

  const Directories& directories_;
  std::size_t max_bytes_;
  std::string out_;
  std::size_t further_ = 0;  ///< Directories besides the page's.
};

void read_profile_and_resolution(const Session& tiff, Decoded& decoded) {
  Metadata& metadata = decoded.metadata;
  std::uint32_t size = 0;
  const char* profile = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &profile) != 0) metadata.icc.assign(profile, size);
  const auto unit = tiff.get<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  const double units_per_inch = unit == RESUNIT_INCH ? 1 : unit == RESUNIT_CENTIMETER ? 2.54 : 0;
  const double across = tiff.find<float>(TIFFTAG_XRESOLUTION).value_or(0);
  const double down = tiff.find<float>(TIFFTAG_YRESOLUTION).value_or(0);
  metadata.dpi_x = units_per_inch * across;
  metadata.dpi_y = units_per_inch * down;
  if (units_per_inch == 0) check_square(across, down, decoded.unread);
}

TIFFDataType geo_type(std::uint16_t tag) {
  return geo::is_text(tag) ? TIFF_ASCII : (tag == geo::keys_tag ? TIFF_SHORT : TIFF_DOUBLE);
}

GeoTags::mapped_type geo_value(const Directories& directories, const Field& field) {
  const std::string_view value = directories.value(field);
  if (field.type == TIFF_ASCII) return std::string(value.substr(0, value.find('\0')));
  std::vector<double> numbers;
  for (std::uint64_t i = 0; i < field.count; ++i) {
    numbers.push_back(field.type == TIFF_DOUBLE ? directories.real(field, i)
                                                : static_cast<double>(directories.number(field, i)));
  }
  return numbers;
}

/// libtiff has to be told of a tag before it is set. False if it knows that one in some form of its own.
bool declare(Session& tiff, std::uint16_t tag, TIFFDataType type, short count) {
  const bool takes_count = count != 1 && type != TIFF_ASCII;
  const TIFFFieldInfo field{tag,          count, count,       type,
                            FIELD_CUSTOM, 1,     takes_count, const_cast<char*>("Declared")};
  return TIFFFindField(tiff, tag, TIFF_ANY) == nullptr && TIFFMergeFieldInfo(tiff, &field, 1) == 0;
}

void write_geo_tags(Session& tiff, const GeoTags& all) {
  for (const auto& [number, value] : all) {
    const auto tag = static_cast<std::uint16_t>(number);
    if (!is_among(tag, geo::tags)) continue;
    declare(tiff, tag, geo_type(tag), geo::is_text(tag) ? TIFF_VARIABLE : TIFF_VARIABLE2);
    if (geo::is_text(tag)) {
      tiff.set(tag, std::get<std::string>(value).c_str());
      continue;
    }
    const auto& numbers = std::get<std::vector<double>>(value);
    std::vector<std::uint16_t> shorts(numbers.size());
    std::ranges::transform(numbers, shorts.begin(), [](double n) {
      return static_cast<std::uint16_t>(n >= 0 && n <= UINT16_MAX ? n : 0);
    });
    const void* const data = tag == geo::keys_tag ? static_cast<const void*>(shorts.data()) : numbers.data();
    if (!numbers.empty()) tiff.set(tag, static_cast<std::uint32_t>(numbers.size()), data);
  }
}

/// Sets the tags of numbers that the first directory of the EXIF data has.
void write_numbers(Session& tiff, std::string_view data) {
  const auto number = [&](std::string_view value, std::size_t index, std::size_t size) {
    return number_at(value, index * size, size, order_of(data));
  };
  const auto fractions = [&](std::uint16_t tag) {
    const std::string_view value = exif::field(data, tag);
    std::vector<float> all;
    for (std::size_t i = 0; i < value.size() / 8; ++i)
      all.push_back(1.0 * number(value, 2 * i, 4) / std::max(number(value, 2 * i + 1, 4), 1U));
    return all;
  };
  tiff.set(TIFFTAG_ORIENTATION, exif::orientation(data));
  for (const std::uint16_t tag : {TIFFTAG_XPOSITION, TIFFTAG_YPOSITION}) {
    if (const std::vector position = fractions(tag); position.size() == 1) tiff.set(tag, double{position[0]});
  }
  if (const std::vector white = fractions(TIFFTAG_WHITEPOINT); white.size() == 2)
    tiff.set(TIFFTAG_WHITEPOINT, white.data());
  if (const std::vector primaries = fractions(TIFFTAG_PRIMARYCHROMATICITIES); primaries.size() == 6)
    tiff.set(TIFFTAG_PRIMARYCHROMATICITIES, primaries.data());
  if (const std::string_view page = exif::field(data, TIFFTAG_PAGENUMBER); page.size() == 4)
    tiff.set(TIFFTAG_PAGENUMBER, number(page, 0, 2), number(page, 1, 2));
}

void write_windows_tags(Session& tiff, std::string_view data) {
  for (const std::uint16_t tag : windows_number_tags) {
    const std::string_view value = exif::field(data, tag);
    if (value.size() == 2 && declare(tiff, tag, TIFF_SHORT, 1))
      tiff.set(tag, number_at(value, 0, 2, order_of(data)));
  }
  for (const std::uint16_t tag : windows_text_tags) {
    const std::string_view value = exif::field(data, tag);
    if (!value.empty() && declare(tiff, tag, TIFF_BYTE, TIFF_VARIABLE2))
      tiff.set(tag, static_cast<std::uint32_t>(value.size()), value.data());
  }
}

void write_exif(Session& tiff, std::FILE* file, bool is_big, std::string_view data) {
  bool has_directories = false;
  for (const std::uint16_t tag : {TIFFTAG_EXIFIFD, TIFFTAG_GPSIFD}) {
    const std::string_view offset = exif::field(data, tag);
    if (offset.size() != 4) continue;
    if (is_big)
      fail(Error::Kind::file, "an image this large is a BigTIFF, which gets no EXIF data; leave them out");
    tiff.set(tag, toff_t{number_at(offset, 0, 4, order_of(data))});
    has_directories = true;
  }
  // Right behind the header, every offset in them holds, even within a maker's note.
  if (has_directories) put_bytes(file, data.substr(header_bytes));
  for (const std::uint16_t tag : text_tags) {
    const std::string text(exif::field(data, tag));
    if (!text.empty()) tiff.set(tag, text.c_str());
  }
  write_numbers(tiff, data);
  write_windows_tags(tiff, data);
}

}  // namespace

void read_metadata(const Session& tiff, std::string_view file, Decoded& decoded, const Decoding& decoding) {
  read_profile_and_resolution(tiff, decoded);
  ByteSource source(file);
  const Directories directories(source);
  std::vector<Field> lifted;
  std::set<std::uint16_t> seen;
  int descriptions = 0;
  for (const Field& field : directories.at(TIFFCurrentDirOffset(tiff)).fields) {
    // tifffile adds its own description to the user's.
    const bool is_description = field.tag == TIFFTAG_IMAGEDESCRIPTION && ++descriptions <= 2;
    if (is_description && is_layout(directories.value(field), decoded.unread)) continue;
    if (is_of_the_pixels(field.tag)) continue;
    if (!seen.insert(field.tag).second) {
      decoded.unread.add(fmt::format("a second TIFF tag {}", field.tag));
    } else if (field.tag == TIFFTAG_XMLPACKET) {
      decoded.metadata.xmp = directories.value(field);
    } else if (field.tag == TIFFTAG_RICHTIFFIPTC) {
      decoded.metadata.iptc = directories.value(field);
    } else if (is_among(field.tag, geo::tags) && field.type == geo_type(field.tag)) {
      decoded.metadata.geo[field.tag] = geo_value(directories, field);
      geo::set_size(decoded.metadata.geo, decoded.image.width(), decoded.image.height());
    } else if (field.tag == TIFFTAG_PHOTOSHOP) {
      photoshop::read_resources(directories.value(field), decoded);
    } else if (is_among(field.tag, text_tags, number_tags, windows_number_tags, windows_text_tags,
                        directory_tags)) {
      lifted.push_back(field);
    } else {
      decoded.unread.add(name_of(field.tag));
    }
  }
  try {
    if (!lifted.empty()) decoded.metadata.exif = Lifter(directories, file.size()).lift(lifted);
  } catch (const Lifter::Damaged&) {
    decoding.note("the EXIF data are dropped: they are damaged");
    decoded.unread.add("damaged EXIF data");
  }
}

void write_metadata(Session& tiff, std::FILE* file, bool is_big, const Encoding& encoding) {
  const Metadata& metadata = encoding.metadata;
  const auto set_bytes = [&](std::uint16_t tag, const std::string& bytes) {
    if (!bytes.empty()) tiff.set(tag, static_cast<std::uint32_t>(bytes.size()), bytes.data());
  };
  if (!metadata.exif.empty()) write_exif(tiff, file, is_big, metadata.exif);
  write_geo_tags(tiff, metadata.geo);
  set_bytes(TIFFTAG_ICCPROFILE, metadata.icc);
  set_bytes(TIFFTAG_XMLPACKET, metadata.xmp);
  set_bytes(TIFFTAG_RICHTIFFIPTC, metadata.iptc);
  if (!encoding.extras.photoshop.empty()) set_bytes(TIFFTAG_PHOTOSHOP, photoshop::resources_of(encoding));
  if (metadata.dpi_x > 0 && metadata.dpi_y > 0) {
    tiff.set(TIFFTAG_XRESOLUTION, metadata.dpi_x);
    tiff.set(TIFFTAG_YRESOLUTION, metadata.dpi_y);
    tiff.set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
  }
}

}  // namespace pf::io::tiff
