// What the worker has already done, in this run or an earlier one, and need not do again.
#pragma once

#include "cldiag/protocol/requests.hpp"
#include "instrument/model/source_text.hpp"

namespace cldiag::instrument {

/// Keeps lists of texts in memory and in the cache, where they count only for this build of cldiag and of Clang.
class Store {
 public:
  explicit Store(const std::string& clang);

  /// Empty if there is none.
  const Lines& find(const std::string& key);
  void put(const std::string& key, Lines value);
  /// For this run only.
  const Lines& keep(const std::string& key, Lines value);

 private:
  std::string makers_;
  std::map<std::string, Lines> kept_;
  std::size_t bytes_ = 0;
};

/// The encoded SourceText; nothing if the unit is new, or an included file would now be read differently.
std::optional<std::string> find_prepared(Store& store, const protocol::PrepareRequest& request, const SourceUnit& unit);
void add_prepared(Store& store, const protocol::PrepareRequest& request, const SourceUnit& unit,
                  const SourceText& expanded);

std::optional<protocol::Instrumented> find_rewritten(Store& store, const protocol::InstrumentRequest& request);
void add_rewritten(Store& store, const protocol::InstrumentRequest& request, const protocol::Instrumented& result);

/// The setting is for tests, which hold the findings with proofs against those without.
bool uses_proofs();

}  // namespace cldiag::instrument
