#pragma once

#include "cldiag/base/text.hpp"

namespace cldiag::instrument {

/// The variables that the checks add to one function. All are declared at its start. A CPU driver keeps them on one
/// stack for a whole work-group, so the statements share their temporaries.
class Locals {
 public:
  /// The temporaries that are taken during its life are free again afterwards.
  class Scope {
   public:
    explicit Scope(Locals& locals) : locals_(locals), taken_before_(locals.taken_.size()) {}
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Locals& locals_;
    std::size_t taken_before_;
  };

  /// For a label, or for a variable that its user declares.
  std::string new_name() { return text("__cld_t{}", names_++); }
  /// Its value lasts until the innermost scope ends.
  std::string temporary(std::string_view type);
  /// Its value lasts until the function ends.
  std::string variable(std::string_view type);
  /// Adds a declaration of so many bytes, or a statement that sets a variable.
  void add_at_start(std::string_view code, std::uint64_t bytes = 0);

  const std::string& declarations() const { return declarations_; }
  /// The most that all of them take.
  std::uint64_t bytes() const { return bytes_; }

 private:
  struct Temporary {
    std::string type;
    std::string name;
    bool is_free = false;
  };

  std::string declarations_;
  std::size_t names_ = 0;
  std::uint64_t bytes_ = 0;
  std::vector<Temporary> temporaries_;
  std::vector<std::size_t> taken_;
};

/// The type that kernels/checks/runtime.cl declares, and the most that it takes.
constexpr std::string_view origin_type = "__cld_origin";
constexpr std::uint64_t origin_bytes = 72;

}  // namespace cldiag::instrument
