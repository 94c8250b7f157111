// Edits XMP through pugixml. A property is an attribute or an element, and is known by its namespace.
#include "io/xmp.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <new>
#include <optional>
#include <pugixml.hpp>
#include <sstream>
#include <vector>

#include "base/fail.hpp"

namespace pf::io::xmp {
namespace {

constexpr std::string_view basic = "http://ns.adobe.com/xap/1.0/", tiff = "http://ns.adobe.com/tiff/1.0/",
                           photo = "http://ns.adobe.com/exif/1.0/",
                           camera = "http://ns.google.com/photos/1.0/camera/";
/// Each of these bounds the stack or the time that a hostile packet can take.
constexpr int max_depth = 256, max_attributes = 4096;

/// For the properties of a namespace whose names start like `name`.
struct Edit {
  std::string_view space, name;
  std::optional<std::string> value{};  ///< Without one, they are removed.
};

class Editor {
 public:
  explicit Editor(std::vector<Edit> edits) : edits_(std::move(edits)) {}

  std::string edit(std::string_view packet) {
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(
        packet.data(), packet.size(), pugi::parse_full | pugi::parse_fragment | pugi::parse_ws_pcdata_single);
    if (parsed.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (!parsed) fail(Error::Kind::file, "their XML is damaged");
    edit_children(document, 0);
    if (!has_changed_) return std::string(packet);
    std::ostringstream text;
    document.save(text, "", pugi::format_raw | pugi::format_no_declaration, pugi::encoding_utf8);
    return std::move(text).str();
  }

 private:
  void edit_children(pugi::xml_node parent, int depth) {
    if (depth > max_depth) fail(Error::Kind::file, "their XML nests over {} deep", max_depth);
    for (pugi::xml_node node : std::vector(parent.begin(), parent.end())) {
      if (node.type() != pugi::node_element) continue;
      edit_attributes(node);
      const Edit* edit = edit_for(node.name());
      if (edit == nullptr) {
        edit_children(node, depth + 1);
      } else if (!edit->value) {
        edit_children(node, depth + 1);  // Checks the depth, since pugixml removes by recursion.
        has_changed_ |= parent.remove_child(node);
      } else if (*edit->value != node.text().get()) {
        has_changed_ |= node.text().set(edit->value->c_str());
      }
    }
  }

  void edit_attributes(pugi::xml_node node) {
    std::vector attributes(node.attributes_begin(), node.attributes_end());
    if (std::ssize(attributes) > max_attributes)
      fail(Error::Kind::file, "an element of theirs has over {} attributes", max_attributes);
    for (const pugi::xml_attribute& attribute : attributes) {
      const std::string_view name = attribute.name();
      if (name.starts_with("xmlns:")) spaces_[std::string(name.substr(6))] = attribute.value();
    }
    for (pugi::xml_attribute& attribute : attributes) {
      const std::string_view name = attribute.name();
      // Some readers look no further than for the name of a gain map's namespace.
      const Edit* edit = name.starts_with("xmlns:") ? edit_for(attribute.value(), "") : edit_for(name);
      if (edit == nullptr || edit->value == attribute.value()) continue;
      has_changed_ |=
          edit->value ? attribute.set_value(edit->value->c_str()) : node.remove_attribute(attribute);
    }
  }

  [[nodiscard]] const Edit* edit_for(std::string_view qualified) const {
    const std::size_t colon = qualified.find(':');
    const auto space =
        colon == std::string_view::npos ? spaces_.end() : spaces_.find(qualified.substr(0, colon));
    return space == spaces_.end() ? nullptr : edit_for(space->second, qualified.substr(colon + 1));
  }

  [[nodiscard]] const Edit* edit_for(std::string_view space, std::string_view name) const {
    const auto edit = std::ranges::find_if(
        edits_, [&](const Edit& each) { return each.space == space && name.starts_with(each.name); });
    return edit == edits_.end() ? nullptr : &*edit;
  }

  std::vector<Edit> edits_;
  std::map<std::string, std::string, std::less<>> spaces_;  ///< By prefix, as last declared.
  bool has_changed_ = false;
};

}  // namespace

std::string made_upright(std::string_view packet) {
  return Editor({{tiff, "Orientation", "1"}}).edit(packet);
}

std::string for_picture(std::string_view packet, int width, int height, exif::Resolution resolution) {
  const auto if_dpi = [&](const std::string& value) {
    return resolution.dpi_x > 0 ? std::optional(value) : std::nullopt;
  };
  const auto fraction = [](double dpi) { return fmt::format("{}/1000", std::lround(dpi * 1000)); };
  return Editor({{tiff, "ImageWidth", std::to_string(width)},
                 {tiff, "ImageLength", std::to_string(height)},
                 {photo, "PixelXDimension", std::to_string(width)},
                 {photo, "PixelYDimension", std::to_string(height)},
                 {tiff, "XResolution", if_dpi(fraction(resolution.dpi_x))},
                 {tiff, "YResolution", if_dpi(fraction(resolution.dpi_y))},
                 {tiff, "ResolutionUnit", if_dpi("2")},  // Inches.
                 {photo, "SubjectArea"},
                 {photo, "SubjectLocation"},
                 {basic, "Thumbnails"},
                 {"http://ns.adobe.com/xap/1.0/g/img/", "image"},
                 {"http://ns.adobe.com/xmp/note/", "HasExtendedXMP"},
                 {"http://ns.adobe.com/hdr-gain-map/1.0/", ""},
                 {"http://ns.apple.com/HDRGainMap/1.0/", ""},
                 {"http://ns.google.com/photos/1.0/container/", ""},
                 {"http://ns.google.com/photos/1.0/container/item/", ""},
                 {"http://ns.google.com/photos/1.0/depthmap/", ""},
                 {"http://ns.google.com/photos/1.0/image/", ""},
                 {"http://ns.google.com/photos/dd/1.0/device/", ""},
                 {camera, "MotionPhoto"},
                 {camera, "MicroVideo"}})
      .edit(packet);
}

}  // namespace pf::io::xmp
