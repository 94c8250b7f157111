// Finds a stage's file among those given, or else on disk.
#include "text/file_cache.hpp"

#include <algorithm>

namespace pf::text {

std::shared_ptr<const ops::HeldFile> FileCache::get(const Stage& stage) {
  if (stage.op->is_native && native_ != NativeCode::allowed) {
    stage.where.fail(
        "{} is native code, which can do anything that this program can; if you trust it, give "
        "--allow-native-code, "
        "allow_native_code=True or NativeCode::allowed",
        stage.op->name);
  }
  const std::string& name = stage.file_name;
  std::shared_ptr<const ops::HeldFile>& held = read_[{stage.op, name}];
  if (held) return held;

  const auto& [what, read] = stage.op->file;
  const auto given = std::ranges::find(given_, name, &Files::value_type::name);
  ops::TextFile file = given != given_.end() ? ops::TextFile(name, what, given->value)
                                             : ops::TextFile(stage.where.source->find_file(name), what);
  std::any content = read(file);
  held = std::make_shared<const ops::HeldFile>(ops::HeldFile{std::move(file).bytes(), std::move(content)});
  return held;
}

}  // namespace pf::text
