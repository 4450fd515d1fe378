#pragma once

#include <list>

#include "cldiag/protocol/requests.hpp"
#include "instrument/analysis/scope.hpp"
#include "instrument/checks/insertions.hpp"
#include "instrument/model/source_text.hpp"
#include "instrument/service/memory.hpp"
#include "instrument/spirv/translation.hpp"

namespace cldiag::instrument {

/// What can be proved of the launch, or without one of every launch, and the checks that this leaves to the device.
std::pair<Proofs, Insertions> decide_checks(const Scope& scope, const std::vector<SourceText>& units,
                                            const Launch* launch, const protocol::KernelChecks& wanted);

/// Takes a program through the front end, the analyses, the checks and the emitter.
class Service {
 public:
  /// One kernel, or all that share variables with it.
  struct Analysed {
    std::string key;
    std::vector<SourceText> units;
    std::unique_ptr<Model> model;
    std::unique_ptr<Scope> scope;
    bool shares_variables = false;
    std::optional<protocol::KernelOutline> outline;  ///< Of a kernel in SPIR-V.
  };

  /// Preprocessed programs are kept in `folder`.
  Service(std::string clang, std::string folder) : clang_(std::move(clang)), folder_(std::move(folder)) {}

  protocol::Reply answer(const protocol::Request& request);

  // The steps of an answer, which throw Unsupported.
  /// With the macros that nearly every device's compiler has.
  protocol::Prepared prepare_without_device(const ProgramSource& program, const std::string& module_standard = "");
  /// It also refuses a program with recursion.
  Lines kernels_of(const protocol::Prepared& program);
  const Analysed& analyse(const protocol::InstrumentRequest& request);

  std::uint64_t rewrites = 0;  ///< Not counting the kernels that it had rewritten before.

 private:
  protocol::Reply handle(const protocol::PrepareRequest& request);
  protocol::Reply handle(const protocol::InstrumentRequest& request);
  protocol::Reply handle(const protocol::OutlineRequest& request);
  /// Puts the kernel as OpenCL C in the place of the modules.
  spirv::Translation translate(const protocol::Prepared& program, const std::string& kernel,
                               std::vector<SourceText>& units);
  // These two are in without_device.cpp.
  protocol::Reply handle(const protocol::FootprintRequest& request);
  protocol::Reply handle(const protocol::DescribeRequest& request);
  static protocol::Reply handle(const protocol::RecursionRequest& request);
  static protocol::Reply handle(const protocol::WatchdogRequest& request);
  std::vector<SourceText> load(const protocol::Prepared& program) const;

  std::string clang_;
  std::string folder_;
  Store store_{clang_};
  std::list<Analysed> recent_;
  std::pair<Lines, std::shared_ptr<const spirv::Module>> latest_module_;  ///< With the names of its units.
};

}  // namespace cldiag::instrument
