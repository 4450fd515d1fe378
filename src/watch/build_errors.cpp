#include "watch/build_errors.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/evidence/build_log.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"

namespace cldiag {

void locate_build_error(protocol::BrokenRule& refusal, ProgramFiles& programs, SourceTree& sources,
                        const std::string& command) {
  constexpr std::size_t first_error = 2;
  if (refusal.rule != protocol::BrokenRule::Rule::build_failed || refusal.texts.size() <= first_error) return;
  for (std::size_t i = first_error; i < refusal.texts.size() && refusal.missing_extension.empty(); ++i) {
    const std::string needed = extension_needed(refusal.texts[i]);
    if (!is_among(needed, words(refusal.texts[1]))) refusal.missing_extension = needed;
  }
  const std::optional<CompilerError> error = read_compiler_error(refusal.texts[first_error]);
  const std::shared_ptr<const ProgramSource> program = programs.find(refusal.numbers.empty() ? 0 : refusal.numbers[0]);
  if (!error || !program || program->units.size() != 1) return;
  const SourceUnit& unit = program->units.front();
  // After a #line, the compiler's numbers are no longer those of the text.
  if (error->file.empty() && contains(unit.source, "#line")) return;
  Place place{.file = error->file, .line = error->line};
  if (!place.file.empty() && !os::is_absolute(place.file)) place.file = program->folder + "/" + place.file;
  const Lines lines = split(place.file.empty() ? unit.source : os::read_file(place.file, 16 << 20).value_or(""), '\n');
  if (error->line < 1 || error->line > std::ssize(lines)) return;
  place.source = clipped(trim(lines[error->line - 1]), 200);
  sources.locate(place, program.get(), command);
  refusal.first_error =
      text("{}: {}",
           place.path_line ? text("{}:{}", place.path, *place.path_line)
                           : text("line {} of {}", error->line, error->file.empty() ? "the source" : error->file),
           place.source);
}

}  // namespace cldiag
