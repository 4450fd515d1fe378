#pragma once

#include "cldiag/report/model.hpp"

namespace cldiag {

/// If the watched command ran CTest, gives each process the name of the test that started it. CTest tells a process
/// nothing of that, and a saved report keeps few of its arguments.
void name_ctest_tests(const Lines& command, Result& result);

}  // namespace cldiag
