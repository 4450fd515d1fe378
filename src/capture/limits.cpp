#include "cldiag/capture/limits.hpp"

#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"

namespace cldiag::capture {

void Limit::require(std::uint64_t amount, std::string_view subject) const {
  if (amount <= most) return;
  throw Refusal(unit.empty() ? text("{} has {} bytes, and the limit is {}", subject, count_text(amount),
                                    bytes_text(static_cast<double>(most)))
                             : text("{} has more than {} {}, which is the limit", subject, count_text(most), unit));
}

void require_within_limits(const Capture& capture) {
  const CapturedProgram& program = capture.program;
  limits::units.require(program.inputs().size(), "it");
  limits::headers.require(program.headers.size(), "it");
  limits::arguments.require(capture.arguments.size(), "it");
  limits::objects.require(capture.memory.size(), "it");
  limits::data.require(capture.data_bytes(), "its data");
  std::uint64_t binary = program.binary.size();
  for (const CapturedUnit& module : program.modules) binary += module.source.size();
  limits::binary.require(binary, "its binary");
  std::uint64_t source = 0;
  for (const CapturedUnit& unit : program.units) source += unit.source.size();
  for (const auto& [name, content] : program.headers) source += content.size();
  limits::source.require(source, "its source");
}

}  // namespace cldiag::capture
