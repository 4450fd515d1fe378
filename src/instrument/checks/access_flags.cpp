// Checks that a kernel writes no CL_MEM_READ_ONLY buffer and reads no CL_MEM_WRITE_ONLY one. The access goes ahead.
#include <CL/cl.h>

#include <algorithm>

#include "instrument/checks/checks.hpp"
#include "kernels/checks/layout.h"

namespace cldiag::instrument {

void check_access_flags(const Subject& subject, Insertions& insertions) {
  for (const Access* access : subject.scope.accesses) {
    if (access->form == Access::Form::pixel) continue;
    const std::uint64_t forbidding =
        (access->writes() ? CL_MEM_READ_ONLY : 0) | (access->reads() ? CL_MEM_WRITE_ONLY : 0);
    const auto may_forbid = [&](std::size_t number) {
      const Object& object = subject.scope.objects[number];
      const Argument* argument = subject.argument_of(object);
      return object.is_argument && object.space != AddressSpace::local &&
             (argument == nullptr || (argument->flags & forbidding) != 0);
    };
    const std::set<std::size_t> objects = subject.scope.may_touch(*access);
    if (!subject.proofs.of(*access).offset || std::none_of(objects.begin(), objects.end(), may_forbid)) continue;
    insertions.accesses[access].observers.push_back(
        {"__cld_permitted",
         {Operand::context, Operand::site, Operand::origin, Operand::address, Operand::bytes, Operand::stride,
          (access->writes() ? CLD_NO_WRITES : 0) | (access->reads() ? CLD_NO_READS : 0)}});
    insertions.files.insert("access_flags.cl");
  }
}

}  // namespace cldiag::instrument
