#include "cldiag/os/scratch.hpp"

#include "cldiag/os/folders.hpp"
#include "cldiag/os/host.hpp"
#include "locks.hpp"

namespace cldiag::os {
namespace {

constexpr std::string_view scratch_prefix = "cldiag-";

/// Machines that share a home folder do not always see each other's locks, so each has its own records.
const std::string& record_prefix() {
  static const std::string prefix = text("{:016x}-", std::hash<std::string>()(identity().host));
  return prefix;
}

std::string record_folder() {
  const std::string state = state_folder();
  return state.empty() ? "" : state + "/temporary";
}

/// False if the record is still needed.
bool remove_if_abandoned(const std::string& record_path) {
  const File record = open_file(record_path, "r+b");
  if (!record || !lock_file(record.get(), IfLocked::give_up)) return false;
  const std::string path = read_stream(record.get(), 1 << 16).value_or("");
  // An owner writes its record once it has the lock. A record can only ever name the one file that it is named after.
  if (!is_absolute(path) || record_prefix() + file_name(path) != file_name(record_path)) return false;
  remove_tree(path);
  return !exists(path);
}

}  // namespace

Scratch::Scratch(const std::string& parent) {
  const std::string name = text("{}{:016x}", scratch_prefix, random_number());
  path_ = portable_path(real_path(parent) + "/" + name);
  const std::string folder = record_folder();
  if (folder.empty() || !make_folders(folder)) return;
  record_path_ = text("{}/{}{}", folder, record_prefix(), name);
  record_ = open_file(record_path_, "wb");
  if (!record_ || !lock_file(record_.get(), IfLocked::wait)) return;
  std::fputs(path_.c_str(), record_.get());
  std::fflush(record_.get());
}

Scratch::~Scratch() {
  remove_tree(path_);
  record_.reset();
  // A child that is just being killed may still have written there.
  if (!exists(path_)) remove_tree(record_path_);
}

void remove_leftovers() {
  for (const std::string& record : list_folder(record_folder(), text("{}{}", record_prefix(), scratch_prefix))) {
    if (remove_if_abandoned(record)) remove_tree(record);
  }
}

}  // namespace cldiag::os
