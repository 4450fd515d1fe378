// Preprocessing must go as it does in the device's own compiler. Clang therefore starts with no macro of its own, and
// the device's compiler is asked about each name on which the result could depend.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "cldiag/protocol/requests.hpp"

namespace cldiag::instrument {

/// The names on which a preprocessing depends.
struct Names {
  std::set<std::string> all;
  bool pastes = false;  ///< Some macro pastes or quotes, so any value may pass through it.
  /// Other names that may pass through such a macro. PoCL renames each built-in function, as from min to _cl_min.
  std::set<std::string> passed;
};

constexpr std::string_view renamed_builtin = "_cl_";

/// No value means that the name is not defined.
using MacroValues = std::map<std::string, std::optional<std::string>>;

/// Stands for the value of a macro that only the device's compiler can expand. The macro's name follows it.
constexpr std::string_view deferred_macro = "__cld_macro_";

/// Adds the names that `source` tests, or may paste or quote the value of.
void add_deciding_names(std::string_view source, Names& names);

/// The first line with a condition on a macro that may differ between devices.
std::optional<int> first_test_of_device(std::string_view source);

/// Adds the names that Clang has warned of as undefined in a condition, and the answers to __has_builtin and its kin
/// that stand in the output. Pasting can make names that the source does not spell.
void add_evaluated_names(std::string_view messages, std::string_view output, Names& names);

/// The device's answers on which a preprocessing rests.
struct MacroBasis {
  std::string options;
  Names names;
};

class DeviceMacros {
 public:
  /// `device` names the device, its driver and the driver's settings.
  DeviceMacros(const std::string& device, std::string options);

  /// Nothing if all of these names are known.
  std::optional<protocol::MacroQuestion> question_about(const Names& names) const;
  void learn(const protocol::MacroQuestion& answered);

  /// Changes with any answer about these names, which must all be known.
  std::string digest(const Names& names) const;
  /// Lines of C that define these names as the device does.
  std::string definitions(const Names& names) const;
  /// The same for a macro of the build's options, whose value may name anything.
  std::string definition_as_given(const std::string& name) const;
  /// Clang's options for the device's version of the language.
  Lines language() const;
  /// Whether __LINE__ and __COUNTER__ count as they do in Clang.
  bool counts_alike() const;

 private:
  bool is_renamed(const std::string& name) const;

  std::string options_;
  std::string key_;
  MacroValues& values_;
};

}  // namespace cldiag::instrument
