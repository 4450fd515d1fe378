// Which files make up a capture. loading.cpp reads them, and saving.cpp writes them.
#include "cldiag/capture/folder.hpp"

#include "capture/file_names.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/os/folders.hpp"

namespace cldiag::capture {
namespace {

/// Windows takes any case.
bool is_name_of_part(std::string_view given) {
  const std::string name = lower(given);
  const auto number = static_cast<std::size_t>(leading_integer(between(name, "-", ".")).value_or(1));
  return is_among(name, {manifest_file, binary_file, header_folder, newest_folder, "main.c", "cmakelists.txt",
                         "readme.md", unit_file(number - 1), data_file("input", number), data_file("output", number),
                         data_file("expected", number)});
}

}  // namespace

std::string unit_file(std::size_t unit) { return unit == 0 ? "kernel.cl" : text("kernel-{}.cl", unit + 1); }

std::string data_file(std::string_view role, std::size_t object) { return text("{}-{}.bin", role, object); }

std::string current_folder(const std::string& folder) {
  const std::string newest = folder + "/" + newest_folder;
  return os::is_folder(newest) ? newest : folder;
}

Lines parts_of(const std::string& folder) {
  Lines parts = os::list_folder(folder);
  std::erase_if(parts, [](const std::string& path) { return !is_name_of_part(os::file_name(path)); });
  return parts;
}

bool is_part(const std::string& path, const std::string& folder) {
  const std::string real = os::real_path(path);
  const std::string top = os::real_path(folder) + "/";
  if (lower(real).starts_with(lower(top)) && is_name_of_part(split(real.substr(top.size()), '/').front())) return true;
  Lines files = parts_of(folder);
  for (const std::string& part : parts_of(folder)) append(files, os::list_folder(part));
  return std::ranges::any_of(files, [&](const std::string& file) { return os::is_same_file(path, file); });
}

std::string options_in_folder(const CapturedProgram& program, const CapturedUnit& unit) {
  return program.headers.empty() ? unit.options : std::string(trim(text("{} -I{}", unit.options, header_folder)));
}

std::string contents_text(const Capture& capture) {
  const std::uint64_t bytes = capture.data_bytes();
  return text("your kernels' {}{}", capture.program.units.empty() ? "binary" : "source",
              bytes > 0 ? text(" and {} of your data", bytes_text(static_cast<double>(bytes))) : "");
}

}  // namespace cldiag::capture
