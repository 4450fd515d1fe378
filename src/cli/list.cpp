#include "cldiag/base/names.hpp"
#include "cldiag/cli/commands.hpp"
#include "cldiag/diagnose/known_defects.hpp"
#include "cldiag/reproducers/catalogue.hpp"

namespace cldiag {

Status list_command(const Options& /*options*/, Report& report) {
  for (const Reproducer& reproducer : reproducers()) {
    ReproducerInfo info{std::string(reproducer.name), std::string(reproducer.summary),
                        std::string(name_of(reproducer.risk)), reproducer.in_probe()};
    for (const Parameter& parameter : reproducer.parameters) {
      info.parameters.push_back({std::string(parameter.name), std::string(parameter.meaning), parameter.usual,
                                 parameter.quick, parameter.least, parameter.most});
    }
    report.reproducers.push_back(info);
  }
  for (const KnownDefect& defect : known_defects()) {
    report.reproducers.push_back({defect.name, "A known defect: " + defect.summary,
                                  std::string(name_of(defect.can_hang ? Risk::reset : Risk::none))});
  }
  return Status::ok;
}

}  // namespace cldiag
