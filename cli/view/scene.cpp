// Reads each file again only once it is saved.
#include "scene.hpp"

#include <utility>

namespace pf::cli {

Scene::Scene(JobArgs args) : args_(std::move(args)) {
  watcher_.add(args_.file);
  load();
}

bool Scene::poll() {
  const std::vector<std::filesystem::path> saved = watcher_.changes();
  for (const std::filesystem::path& path : saved) {
    if (path == args_.file) source_.reset();
    forget(path);
  }
  return !saved.empty();
}

void Scene::load() {
  if (!source_) source_ = pipeline_source(args_);
  const std::vector<std::string> named = files_named_in(*source_);
  for (const std::string& path : named) watcher_.add(path);
  first_named_ = named.empty() ? "" : named.front();

  for (const std::filesystem::path& path : take(make_job(args_, *source_))) watcher_.add(path);
  open();
}

std::string Scene::name() const {
  if (!args_.file.empty()) return std::filesystem::path(args_.file).filename();
  if (job().inputs.empty()) return std::filesystem::path(first_named_).filename();
  return job().inputs.front() == "-" ? "standard input" : job().inputs.front().filename();
}

}  // namespace pf::cli
