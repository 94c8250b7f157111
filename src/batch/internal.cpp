// Answers from the layers below.
#include "batch/internal.hpp"

#include "base/strings.hpp"
#include "batch/job.hpp"
#include "io/atomic_files.hpp"
#include "text/lexer.hpp"
#include "text/manual.hpp"
#include "text/script.hpp"

namespace pf {

batch::PipelineText batch::read_pipeline(const std::string& name) {
  constexpr std::size_t max_bytes = std::size_t{16}
                                    << 20U;  // More than the parser accepts, so that it refuses.
  const io::Place place = input_place(name);
  PipelineText source{"", place.name};
  io::naming(place, [&] { io::read_up_to(io::open_to_read(place).get(), max_bytes, source.text); });
  return source;
}

std::vector<std::string> batch::files_named_in(const PipelineText& source) try {
  const auto shared = std::make_shared<const Source>(Source{source.text, source.origin});
  std::vector<std::string> files;
  for (const text::Token& token : text::tokenize(shared)) {
    if (token.kind == text::Token::Kind::string)
      files.push_back(shared->find_file(std::string(token.text.substr(1, token.text.size() - 2))));
  }
  return files;
} catch (const Error&) {
  return {};  // The parser reports it.
}

Argument batch::parse_value(std::string_view text, std::string_view origin) {
  return text::parse_value(text, origin);
}

std::string batch::describe_ops(std::string_view name, bool as_markdown) {
  return text::describe_ops(name, as_markdown);
}

void batch::abandon_unfinished_files() { io::abandon_unfinished_files(); }

std::string words::lowercase(std::string_view text) { return pf::lowercase(text); }
std::string words::with_commas(std::uint64_t number) { return pf::with_commas(number); }
std::string words::one_of(const std::vector<std::string_view>& names) { return pf::one_of(names); }
std::string words::suggestion(std::string_view wrong, const std::vector<std::string_view>& names) {
  return pf::suggestion(wrong, names);
}

}  // namespace pf
