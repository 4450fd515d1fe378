#include "watch/program_files.hpp"

#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/protocol/codec.hpp"

namespace cldiag {

std::size_t hash_of(const ProgramSource& program) {
  const auto hash = std::hash<std::string>();
  std::size_t sum = hash(program.folder);
  for (const SourceUnit& unit : program.units) {
    sum = sum * 31 + hash(unit.source + unit.options);
    for (const auto& [name, content] : unit.headers) sum = sum * 31 + hash(name + content);
  }
  return sum;
}

std::shared_ptr<const ProgramSource> ProgramFiles::find(std::uint64_t number) {
  if (read_.contains(number)) return read_[number];
  std::optional<ProgramSource> saved = protocol::decode<ProgramSource>(
      os::read_file(channel_.source_file(slot_, number), protocol::largest_message).value_or(""));
  return read_[number] =
             saved && saved->number == number ? std::make_shared<const ProgramSource>(std::move(*saved)) : nullptr;
}

void ProgramFiles::remove_all() const {
  for (const std::string& file :
       os::list_folder(channel_.options.folder.get(), os::file_name(channel_.source_prefix(slot_))))
    os::remove_tree(file);
}

}  // namespace cldiag
