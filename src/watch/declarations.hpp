#pragma once

#include "cldiag/protocol/events.hpp"
#include "watch/program_files.hpp"
#include "watch/worker.hpp"

namespace cldiag {

/// Gives arguments their names, types and kinds from the worker's description, where the driver has told none. It is
/// asked only about what a report may show, so a healthy program never waits for Clang.
class Declarations {
 public:
  explicit Declarations(AskWorker ask) : ask_(std::move(ask)) {}

  void complete(Launch& launch, ProgramFiles& programs);
  void complete(protocol::Event& event, ProgramFiles& programs);
  /// After Ctrl-C.
  void hurry() { seconds_left_ = std::min(seconds_left_, 0.3); }

 private:
  using Parameters = std::vector<protocol::ParameterDescription>;

  void complete(protocol::KernelArgument& argument, ProgramFiles& programs);
  void complete(protocol::BrokenRule& refusal, ProgramFiles& programs);
  /// Empty if they are not known.
  const Parameters& parameters_of(const std::shared_ptr<const ProgramSource>& program, const std::string& kernel);

  AskWorker ask_;
  std::map<std::pair<std::size_t, std::string>, Parameters> known_;  ///< By the source's hash and the kernel.
  double seconds_left_ = 10;
};

}  // namespace cldiag
