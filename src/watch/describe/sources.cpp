#include "watch/describe/sources.hpp"

#include "watch/describe/describe.hpp"

namespace cldiag::describe {

Fact recursion_fact(const std::string& kernel, const protocol::SkipReason& recursion) {
  return {FactKind::invalid_source,
          {text("The function '{}' calls itself, directly or through others{}. OpenCL C does not allow recursion.",
                recursion.detail, kernel.empty() ? "" : text(", and kernel '{}' uses it", kernel))},
          {.kernel = kernel},
          false,
          {"Write that function as a loop, with an array as its stack if it needs one."}};
}

MaybeFact fact_of(const protocol::KernelLaunched& event, const Context& /*context*/) {
  if (!event.skip_reason || event.skip_reason->kind != protocol::SkipReason::Kind::recursion) return std::nullopt;
  return recursion_fact(event.kernel, *event.skip_reason);
}

Fact compiler_fact(const std::string& kernel, const std::optional<protocol::Reply>& reply, const Evidence& evidence) {
  Fact fact{FactKind::driver_failed,
            {text("The driver {} while it compiled {}.", evidence.crash ? "crashed" : "hung",
                  kernel.empty() ? "a program" : text("kernel '{}' for its first launch", kernel))},
            {.kernel = kernel},
            true};
  const auto* skip_reason = reply ? std::get_if<protocol::SkipReason>(&*reply) : nullptr;
  if (reply && skip_reason == nullptr) {
    fact.details.emplace_back("Clang accepts the source.");
  } else if (reply && skip_reason->kind == protocol::SkipReason::Kind::clang_failed) {
    fact.kind = FactKind::invalid_source;
    fact.details.push_back(
        text("Clang refuses the source: {}. The driver should have refused it too, with an error code.",
             skip_reason->detail));
  } else {
    fact.kind = FactKind::failed_compiling;
    fact.details.push_back(text("cldiag cannot tell whether the source is valid, since {}.",
                                reply ? skip_reason_text(*skip_reason) : "Clang is not installed"));
  }
  return fact;
}

}  // namespace cldiag::describe
