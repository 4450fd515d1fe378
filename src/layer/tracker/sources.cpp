// The part of the tracker that keeps each program's source and options.
#include "cldiag/base/clock.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/spirv.hpp"
#include "layer/platform/process.hpp"
#include "layer/tracker/tracker.hpp"

namespace cldiag::layer {
namespace {

std::shared_ptr<const ProgramSource> source_of(const std::shared_ptr<Program>& program) {
  return program ? program->source.lock() : nullptr;
}

}  // namespace

void Tracker::set_source(Program& program, ProgramSource source) {
  source.number = ++sources_;
  if (!source.remembered) {
    source.folder = platform::working_folder();
    source.built_at = calendar_seconds();
  }
  program.own_source = std::make_shared<const ProgramSource>(std::move(source));
  program.source = program.own_source;
}

void Tracker::note_build(const Call& call, Build& build) {
  const std::shared_ptr<Program> program = call.object<Program>();
  const std::shared_ptr<const ProgramSource> before = source_of(program);
  if (!before || before->linked || before->remembered || before->units.size() != 1) return;
  SourceUnit unit{program->next_module.empty() ? before->units.front().source : program->next_module,
                  build.options != nullptr ? build.options : ""};
  for (std::size_t i = 0; i < build.programs.size() && build.header_names != nullptr; ++i) {
    const std::shared_ptr<const ProgramSource> header = source_of(find(build.programs[i]));
    if (header && !header->units.empty() && build.header_names[i] != nullptr)
      unit.headers.emplace(build.header_names[i], header->units.front().source);
  }
  set_source(*program, {before->origin, {std::move(unit)}});
  build.replaced = before;
}

void Tracker::specialise(const Call& call, const Specialise& given) {
  const std::shared_ptr<Program> program = call.object<Program>();
  const std::shared_ptr<const ProgramSource> before = source_of(program);
  if (!before || !before->is_spirv() || before->linked) return;
  // It counts only from the next build on.
  if (program->next_module.empty()) program->next_module = before->units.front().source;
  cldiag::specialise(program->next_module, given.constant, given.value);
}

void Tracker::end_build(const Call& call, const Build& build) {
  if (!call.created.empty()) return link(call, build);
  const std::shared_ptr<Program> program = call.object<Program>();
  if (!program || !build.replaced ||
      is_among(call.code, std::array{CL_SUCCESS, CL_BUILD_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE}))
    return;
  program->source = program->own_source = build.replaced;
}

void Tracker::link(const Call& call, const Build& build) {
  ProgramSource linked{ProgramOrigin::source, {}, true, build.options != nullptr ? build.options : ""};
  bool is_whole = true;
  for (cl_program handle : build.programs) {
    const std::shared_ptr<const ProgramSource> input = source_of(find(handle));
    is_whole = is_whole && input && !input->units.empty() && (linked.inputs.empty() || input->origin == linked.origin);
    if (input) append(linked.units, input->units);
    if (input) linked.inputs.push_back(input);
    if (!input || input->origin != ProgramOrigin::source)
      linked.origin = input ? input->origin : ProgramOrigin::unknown;
  }
  if (!is_whole) linked.units.clear();
  set_source(static_cast<Program&>(*call.created.front()), std::move(linked));
}

}  // namespace cldiag::layer
