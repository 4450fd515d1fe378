// What the worker has already done, in this run or an earlier one, and need not do again.
#pragma once

#include "cldiag/protocol/requests.hpp"
#include "instrument/frontend/preprocess.hpp"

namespace cldiag::instrument {

/// Keeps lists of texts in memory and in the cache, where they count only for this build of cldiag and of Clang.
class Store {
 public:
  explicit Store(const std::string& clang);

  /// Empty if there is none.
  const Lines& find(const std::string& key);
  void put(const std::string& key, Lines value);

 private:
  const Lines& keep(const std::string& key, Lines value);

  std::string makers_;
  std::map<std::string, Lines> kept_;
  std::size_t bytes_ = 0;
};

/// The encoded SourceText, or what the device must be asked first. It is empty if the unit is new, or if an included
/// file or one of the device's macros has changed.
std::variant<protocol::MacroQuestion, std::string> find_prepared(Store& store, const protocol::PrepareRequest& request,
                                                                 const SourceUnit& unit);
void add_prepared(Store& store, const protocol::PrepareRequest& request, const SourceUnit& unit,
                  const Preprocessed& made);

std::optional<protocol::Instrumented> find_rewritten(Store& store, const protocol::InstrumentRequest& request);
void add_rewritten(Store& store, const protocol::InstrumentRequest& request, const protocol::Instrumented& result);

/// The setting is for tests, which hold the findings with proofs against those without.
bool uses_proofs();

}  // namespace cldiag::instrument
