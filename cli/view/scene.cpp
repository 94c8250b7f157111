// Reads each file again only once it is saved, so a pipe is read once and a large photo seldom.
#include "scene.hpp"

#include <utility>

#include "report.hpp"
#include "text/lexer.hpp"

namespace pf::cli {
namespace {

/// Any string may name a file. Tokens tell even where that file is what keeps the text from parsing.
std::vector<std::string> strings_in(const Source& source) {
  const auto shared = std::make_shared<const Source>(source);
  std::vector<std::string> strings;
  try {
    for (const text::Token& token : text::tokenize(shared)) {
      if (token.kind == text::Token::Kind::string)
        strings.push_back(source.find_file(std::string(token.text.substr(1, token.text.size() - 2))));
    }
  } catch (const Error&) {
    return {};  // The parser reports it.
  }
  return strings;
}

}  // namespace

Scene::Scene(JobArgs args) : args_(std::move(args)) {
  watcher_.add(args_.file);
  load();
}

bool Scene::poll() {
  const std::vector<std::filesystem::path> saved = watcher_.changes();
  for (const std::filesystem::path& path : saved) {
    if (path == args_.file) source_.reset();
    if (input() && path == input()->path) reader_.reset();
    further_.forget(path);
  }
  return !saved.empty();
}

void Scene::load() {
  if (!source_) source_ = pipeline_source(args_);
  const std::vector<std::string> named = strings_in(*source_);
  for (const std::string& path : named) watcher_.add(path);
  first_named_ = named.empty() ? "" : named.front();

  Job job = make_job(args_, *source_);
  check_inputs(job, args_);
  if (job.inputs.size() > 1) refuse("view takes one input, not {}", job.inputs.size());
  script_ = text::parse(source_->text, source_->origin);
  job_ = std::move(job);
  for (const auto& [name, place] : further_places(job_, input() ? input()->path : ""))
    watcher_.add(place.path);
  if (!reader_) open_reader();
}

std::string Scene::name() const {
  const std::filesystem::path path = !args_.file.empty() ? args_.file
                                     : input()           ? input()->name
                                                         : first_named_;
  return path.filename();
}

bool Scene::advance() {
  if (reader_->is_starved()) return false;
  if (reader_->advance()) return true;
  rewind();
  return !io::is_stream(*input());
}

void Scene::rewind() {
  if (is_video() && !io::is_stream(*input())) open_reader();
}

RunOptions Scene::options(std::int64_t frame) {
  RunOptions options = job_.options;
  options.inputs =
      further_.load(further_places(job_, input() ? input()->path : "", frame), decoding_for(args_));
  return options;
}

std::optional<io::Place> Scene::input() const {
  return job_.inputs.empty() ? std::nullopt : std::optional(job_.inputs.front());
}

void Scene::open_reader() {
  if (input()) watcher_.add(input()->path);
  FrameReader reader(input(), job_.frame, args_);
  reader.look_ahead();
  if (const int images = reader.input().view.batch; images > 1) {
    fail(Error::Kind::file, "{}: it is a batch of {} images, and a window shows one", input()->name, images);
  }
  reader_ = std::move(reader);
}

}  // namespace pf::cli
