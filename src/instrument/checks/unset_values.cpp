// Finds values that were never set and that need no shadow memory: a variable in its own initialiser, and the result of
// a function that has ended without a return statement.
//
//   int f(int i) { if (i) return 1; }    becomes    int f(int i, bool used) { if (i) return 1; if (used) report();
//   return 0; }
#include "instrument/checks/checks.hpp"

namespace cldiag::instrument {

void check_unset_values(const Subject& subject, Insertions& insertions) {
  for (const Access* access : subject.scope.accesses) {
    if (!access->in_own_initialiser || !subject.proofs.of(*access).offset) continue;
    insertions.accesses[access].observers.push_back(
        {"__cld_read_unset", {Operand::context, Operand::site, Operand::origin, Operand::address, Operand::bytes}});
    insertions.files.insert("unset_values.cl");
  }
  for (const Function* function : subject.scope.functions) {
    for (const Node* call : function->calls) {
      if (is_discarded(*call) || !subject.proofs.without_return.contains(call->as<Call>().callee)) continue;
      insertions.ends[call->as<Call>().callee] = {"__cld_no_result", {Operand::context, Operand::site}};
      insertions.files.insert("unset_values.cl");
    }
  }
}

}  // namespace cldiag::instrument
