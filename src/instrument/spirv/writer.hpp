// Writes Code as OpenCL C. A value that is used once stands where it is used, so that the checks see expressions much
// like those of the source.
#pragma once

#include <unordered_set>

#include "instrument/model/source_text.hpp"
#include "instrument/spirv/declarations.hpp"
#include "instrument/spirv/structure.hpp"

namespace cldiag::instrument::spirv {

class Writer {
 public:
  explicit Writer(const Code& code) : code_(code), loops_(code), declarations_(code, loops_) {}

  /// Its lines are those of the debug information, or 0.
  SourceText write(const std::string& kernel);

 private:
  struct Use {
    std::string formula;
    int count = 0;
    bool crosses_blocks = false;
    std::string code;  ///< Its name, or all of it while it waits for its one use.
    bool is_waiting = false;
    bool reads = false;  ///< A store or an assignment may change what that code gives.
  };

  // In writer.cpp.
  std::string mark(const Value& value);
  std::string formula_of(const Value& value, bool may_be_unused);
  void count_use(const Value& value, const BasicBlock& block);
  void prepare(const BasicBlock& block);
  std::string text_of(const Value& value);
  std::string filled(const Value& value);
  void settle(const Value& value);
  BlockText write_block(const BasicBlock& block);
  SourceText with_lines(const std::string& marked) const;

  // In memory_accesses.cpp.
  std::string address_text(const Value& address);
  std::optional<std::string> member_text(const Value& access);
  std::string place_text(const Value& access);
  std::string access_text(const Value& access);

  const Code& code_;
  Loops loops_;
  Declarations declarations_;
  std::unordered_map<const Value*, Use> uses_;
  std::vector<const Value*> waiting_;
  std::string statements_;
  bool reads_ = false;  ///< Of the text that is being made.
  std::vector<const Place*> places_;
};

}  // namespace cldiag::instrument::spirv
