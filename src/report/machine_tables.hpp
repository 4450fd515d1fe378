// What vendors' bug templates ask about the machine, as Markdown.
#pragma once

#include "cldiag/report/model.hpp"

namespace cldiag {

std::string system_markdown(const Report& report);
std::string device_markdown(const Device& device, bool is_brief);

}  // namespace cldiag
