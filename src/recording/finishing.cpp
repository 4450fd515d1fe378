// Turns what the layer has left in a folder into recordings that can be passed on. It holds one line at a time.
#include "cldiag/base/lists.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/recording/files.hpp"
#include "cldiag/recording/folder.hpp"
#include "recording/reading.hpp"

namespace cldiag::recording {
namespace {

class Finisher {
 public:
  Finisher(const std::string& folder, const Finishing& finishing)
      : folder_(folder), finishing_(finishing), files_(folder) {}

  Finished finished;
  bool is_leading = false;

  void run() {
    const std::string draft = files_.path_of("unfinished.txt");
    out_ = os::open_file(draft, "wb");
    if (!out_) fail();
    clean_programs();
    each_written_line(files_, [&](std::string_view line) { take(line); });
    add_sites();
    if (is_leading && !finishing_.symptom.empty())
      put(Fields().set_text(Key::text, finishing_.symptom).set_text(Key::name, finishing_.cause).line(word::ending));
    if (std::fflush(out_.get()) != 0) fail();
    out_.reset();
    if (!os::rename_entry(draft, files_.path_of(calls_file)).empty()) fail();
    for (const std::string& part : os::list_folder(folder_, part_prefix)) os::remove_tree(part);
    os::remove_tree(files_.path_of(stacks_file));
    for (const std::string& file : os::files_below(folder_, npos)) finished.bytes += os::file_size(file);
  }

 private:
  [[noreturn]] void fail() const {
    throw Refusal(text("cannot write to {}: {}", folder_, os::errno_text()), Status::internal);
  }

  void put(std::string_view line) const {
    if (std::fwrite(line.data(), 1, line.size(), out_.get()) != line.size() || std::fputc('\n', out_.get()) == EOF)
      fail();
  }

  void clean_programs() {
    for (std::uint64_t number = 1;; ++number) {
      if (files_.has(text("program-{}.bin", number))) continue;
      const std::string name = text("program-{}.options", number);
      if (!files_.has(name)) return;
      CapturedProgram program = read_program(files_, number);
      finishing_.clean_program(program);
      if (!write_files(folder_, {{name, program_files(number, program).at(name)}}).empty()) fail();
    }
  }

  void take(std::string_view line) {
    const auto [first, rest] = split_line(line);
    if (first == word::process) {
      is_leading = static_cast<std::int64_t>(Fields::parse(rest)[Key::index]) == finishing_.leading_process;
      return;
    }
    if (first == word::gap) add_once(finished.gaps, std::string(Fields::parse(rest).text(Key::text)));
    if (first == word::stopped) finished.gaps.push_back(stop_sentence(Fields::parse(rest)));
    finished.is_whole = finished.is_whole && first != word::stopped;
    if (first != word::version) finished.counts.add(line);
    // A struct or a 3-component vector of 8 bytes or less has at most 3 of padding.
    constexpr std::size_t digits_without_padding = 16;
    if (first == name_of(Function::clSetKernelArg) && between(line, " data=", " ").size() > digits_without_padding)
      return put(without_padding(Call::parse(line)).line());
    if (is_among(first, {name_of(Function::clBuildProgram), name_of(Function::clCreateKernel)}))
      follow(Call::parse(line));
    put(line);
  }

  void follow(const Call& call) {
    const std::uint64_t source = call.has(Key::source) ? call[Key::source] : kernels_[call[Key::program]].first;
    kernels_[call[Key::made]] = {source, std::string(call.text(Key::name))};
  }

  Call without_padding(Call setting) {
    std::string value = DataStore().get(setting.text(Key::data));
    const auto& [source, kernel] = kernels_[setting[Key::kernel]];
    const auto [entry, is_new] = masks_.try_emplace({source, kernel, setting[Key::index], value.size()});
    std::string& mask = entry->second;
    if (is_new)
      finishing_.clean_value(read_program(files_, source), kernel, setting[Key::index],
                             mask.assign(value.size(), '\xFF'));
    for (std::size_t i = 0; i < value.size(); ++i) value[i] = static_cast<char>(value[i] & mask[i]);
    setting.set_text(Key::data, inline_name(value));
    return setting;
  }

  void add_sites() {
    std::map<std::uint64_t, protocol::Stack> stacks;
    Lines lines = split(files_.has(stacks_file) ? files_.file(stacks_file) : "", '\n');
    lines.pop_back();
    for (const std::string& line : lines) {
      const Fields frame = Fields::parse(line);
      stacks[frame[Key::index]].push_back({std::string(frame.text(Key::name)), frame[Key::offset]});
    }
    for (const auto& [index, stack] : stacks)
      put(Fields().set(Key::index, index).set_text(Key::text, finishing_.name_site(stack)).line(word::site));
  }

  std::string folder_;
  const Finishing& finishing_;
  capture::FolderFiles files_;
  os::File out_;
  /// The source of each program, and the source and the name of each kernel.
  std::unordered_map<Id, std::pair<std::uint64_t, std::string>> kernels_;
  std::map<std::tuple<std::uint64_t, std::string, std::uint64_t, std::size_t>, std::string> masks_;
};

/// The calls come last, so that a folder with calls is whole.
void move_up(const std::string& process, const std::string& folder) {
  Lines entries = os::list_folder(process);
  move_to_front(entries, [](const std::string& path) { return os::file_name(path) != calls_file; });
  for (const std::string& path : entries) {
    if (const std::string problem = os::rename_entry(path, folder + "/" + os::file_name(path)); !problem.empty())
      throw Refusal(text("cannot move {}: {}", path, problem), Status::internal);
  }
  os::remove_tree(process);
}

}  // namespace

std::optional<Finished> finish(const std::string& folder, const Finishing& finishing) {
  Lines processes = process_folders(folder);
  std::optional<Finished> own;
  std::string own_folder;
  for (const std::string& process : processes) {
    Finisher finisher(process, finishing);
    finisher.run();
    if (own && !(finisher.is_leading && !finishing.symptom.empty())) continue;
    own = std::move(finisher.finished);
    own_folder = process;
  }
  if (!own) return std::nullopt;
  move_up(own_folder, folder);
  std::erase(processes, own_folder);
  own->other_folders = std::move(processes);
  return own;
}

}  // namespace cldiag::recording
