#pragma once

#include <map>
#include <unordered_map>

#include "instrument/model/model.hpp"

namespace cldiag::instrument {

/// A checked kernel has room for this many of the objects that a pointer of unknown origin may lead into.
constexpr std::size_t most_escaped_objects = 48;

/// Memory that a pointer can lead into.
struct Object {
  AddressSpace space = AddressSpace::private_;
  const Variable* variable =
      nullptr;  ///< A variable; or a kernel's parameter, which stands for the memory it points to.
  bool is_argument = false;
  const Node* literal = nullptr;  ///< A string, a compound literal or a returned struct.
};

/// The objects that a pointer may derive from, by their numbers.
struct Targets {
  std::set<std::size_t> objects;
  bool unknown = false;  ///< It was loaded from memory or made from an integer.

  /// Returns whether anything was new.
  bool add(const Targets& more);
};

/// The code that some kernels can run, and where its pointers may lead. The analysis ignores the order of statements
/// and does not tell the calls of one function apart.
class Scope {
 public:
  /// Throws if a function calls itself.
  explicit Scope(std::vector<const Function*> roots);

  const std::vector<const Function*> kernels;
  std::vector<const Function*> functions;  ///< Callees come before their callers.
  std::vector<const Access*> accesses;
  std::vector<Object> objects;
  /// The objects that a pointer of unknown origin may lead into.
  std::set<std::size_t> escaped;
  /// Such a pointer may also lead into memory that none of the objects stands for.
  bool has_foreign_pointers = false;
  bool uses_generic_space = false;

  Targets targets_of(const Node& pointer) const;
  Targets targets_of(const Access& access) const;
  /// With the escaped objects of a fitting address space in place of `unknown`.
  std::set<std::size_t> may_touch(const Access& access) const;

  /// The values that an image or a sampler can be: a kernel's parameters, variables, or expressions.
  std::vector<const Node*> sources_of(const Node& opaque) const;
  /// Whether the coordinates of an access to an image run from 0 to 1. None where that depends on the launch or the
  /// call.
  std::optional<bool> is_normalised(const Access& pixel) const;
  /// Whether it is known which pixel of which image the access touches.
  bool locates(const Access& pixel) const;

  /// The object of a variable, or of a literal; and that of the memory behind a kernel's parameter.
  std::size_t object_of(const Node& root) const;
  std::size_t object_of(const Variable& variable) const { return variable_objects_.at(&variable); }
  std::size_t argument_object(const Variable& parameter) const { return argument_objects_.at(&parameter); }

  bool is_called(const Function& function) const { return called_.contains(&function); }
  bool uses_program_variables() const;
  bool calls_unknown_function() const;
  /// If not, groups of any size give the same results.
  bool notices_groups() const;
  /// It may write to an image with a call that is none of its accesses, or whose pixel is not known.
  bool has_untraced_image_writes() const;

 private:
  void add_function(const Function& function, std::set<const Function*>& open);
  void add_object(const Node& root);
  Targets targets_of_lvalue(const Node& lvalue) const;
  bool follow_pointers(const Function& function);
  void note_foreign_pointers();

  std::set<const Function*> called_;
  std::unordered_map<const Variable*, std::size_t> variable_objects_;
  std::unordered_map<const Variable*, std::size_t> argument_objects_;
  std::unordered_map<const Node*, std::size_t> literal_objects_;
  std::unordered_map<const Variable*, Targets> variable_targets_;
  std::unordered_map<const Function*, Targets> results_;
  Targets stored_;
};

/// The pointer variable that this lvalue names, if only assignments to it can change it; else null.
const Variable* plain_pointer(const Node& lvalue);
/// Such a variable, if the expression reads or changes it; else null.
const Variable* pointer_variable_in(const Node& pointer);
/// The pointer from which a conversion or an operator makes this one; else null.
const Node* pointer_operand_of(const Node& pointer);

}  // namespace cldiag::instrument
