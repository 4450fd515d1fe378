// The files of a recording's folder, as far as the layer writes them too.
#pragma once

#include "cldiag/evidence/capture.hpp"

namespace cldiag::recording {

/// docs/recording-format.md says when it changes.
constexpr std::uint64_t format_version = 2;

constexpr const char* calls_file = "calls.txt";
constexpr const char* data_file = "data.bin";
/// While a process runs, its calls go into mapped files of this name and a number, which end in zeros.
constexpr const char* part_prefix = "calls-";
/// The stack of each call site, until cldiag has put names to them.
constexpr const char* stacks_file = "stacks.txt";
constexpr const char* process_prefix = "process-";

/// The first words of the lines that are no calls.
namespace word {
constexpr std::string_view version = "cldiag-recording";
constexpr std::string_view device = "device";
constexpr std::string_view process = "process";
constexpr std::string_view refused = "refused";    ///< An earlier call gave an error.
constexpr std::string_view returned = "returned";  ///< An earlier call waited while other threads made calls.
constexpr std::string_view received = "received";  ///< The hash of what an earlier call gave the host.
constexpr std::string_view supplied = "supplied";  ///< The host changed the data of a write before that ran.
constexpr std::string_view site = "site";
constexpr std::string_view gap = "gap";
constexpr std::string_view stopped = "stopped";
constexpr std::string_view ending = "ending";
constexpr std::string_view right_results = "right-results";
constexpr std::string_view exits = "exits";
}  // namespace word

/// "program-3.cl", and for a second unit "program-3.2.cl". A module ends in ".bin".
std::string input_file(std::uint64_t program, std::size_t input, bool is_module);

std::string binary_file(std::uint64_t program);
std::string header_folder(std::uint64_t program);
/// With the option that leads to the included files, from the recording's folder as the working folder.
std::string standalone_options(std::uint64_t number, const CapturedProgram& program, const CapturedUnit& unit);

/// The bytes of a captured launch's memory object. `role` is "input", "output", "expected" or "result".
std::string launch_file(std::string_view role, std::size_t object);

/// By their paths in the folder.
std::map<std::string, std::string> program_files(std::uint64_t number, const CapturedProgram& program);

/// Makes the folders that they need. Returns why not, or nothing.
std::string write_files(const std::string& folder, const std::map<std::string, std::string>& files,
                        bool durable = false);

}  // namespace cldiag::recording
