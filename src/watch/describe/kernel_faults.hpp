#pragma once

#include "kernels/checks/layout.h"
#include "watch/describe/describe.hpp"

namespace cldiag::describe {

/// One faulty line, with all the record entries that stand for it added up.
struct Fault {
  const protocol::KernelFault* event;
  Context context;
  cld_hit hit;
  std::uint64_t count;
  std::set<protocol::SourceLine> lines;  ///< Of all faults that have been merged into it.
  std::vector<cld_hit> others;           ///< From other contexts, or other builds of the program.

  /// The kernel, the launch, the line, the work-item and the object.
  Place place() const;
  /// Adds the offset, the index and the length, where the object's size is known.
  void set_element(Place& place) const;
  /// Null unless the object is an argument of a launch that is still known.
  const Argument* argument() const;
  /// "element 7", or "pixel (3, 1)"
  std::string element_text(const Place& place) const;
  /// "Kernel 'k', launch 3,"
  std::string subject() const;
  /// "(256, 0, 0)"
  std::string work_item() const;
  /// How many accesses there were, and that none of them took place.
  std::string suppression_text() const;
  /// "argument 0 'out'", "the local array 'tile'"
  std::string object_text() const;
};

/// "line 12", "line 3 of util.h"
std::string line_text(const protocol::SourceLine& line);

// Each kernel check has a file that words its faults.
Fact bounds_fact(const Fault& fault);
Fact image_fact(const Fault& fault);
Fact channels_fact(const Fault& fault);
Fact forbidden_fact(const Fault& fault);
Fact race_fact(const Fault& fault);
Fact divergence_fact(const Fault& fault);
Fact copy_fact(const Fault& fault);
Fact integer_fact(const Fault& fault);
Fact not_finite_fact(const Fault& fault);
Fact undefined_fact(const Fault& fault);
Fact no_result_fact(const Fault& fault);

}  // namespace cldiag::describe
