#include "cldiag/recording/standalone.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include "cldiag/base/embedded.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/recording/files.hpp"
#include "cldiag/recording/signatures.hpp"
#include "recording/c_constants.hpp"

namespace cldiag::recording {
namespace {

using capture::Element;

/// What is known beyond the calls.
struct Setting {
  std::map<std::string, std::string, std::less<>> data_files;  ///< By the names of their data.
  double tolerance = 0;
};

std::string c_type(const Element& element) {
  const std::string size = element.size == 1   ? "char"
                           : element.size == 2 ? "short"
                           : element.size == 4 ? "int"
                                               : "long long";
  if (element.kind == Element::Kind::floating && element.size > 2) return element.size == 4 ? "float" : "double";
  return element.kind == Element::Kind::signed_integer ? (element.size == 1 ? "signed " : "") + size
                                                       : "unsigned " + size;
}

/// Empty if a scalar has no literal that is sure to give the same bits.
std::string literals(const Element& element, std::string_view data) {
  const bool is_real = element.kind == Element::Kind::floating && element.size > 2;
  const Element shown =
      is_real || element.kind != Element::Kind::floating ? element : Element{Element::Kind::unsigned_integer, 2};
  Lines scalars;
  for (std::size_t at = 0; at < data.size(); at += element.size) {
    std::string scalar = capture::scalar_text(shown, data, at);
    if (contains_any(scalar, {"nan", "inf", "-9223372036854775808"})) return "";
    if (is_real && !contains_any(scalar, {".", "e"})) scalar += ".0";
    const bool needs_suffix = element.kind == Element::Kind::unsigned_integer && element.size == 8;
    scalars.push_back(scalar + (needs_suffix ? "ULL" : is_real && element.size == 4 ? "f" : ""));
  }
  return join(scalars, ", ");
}

class CWriter {
 public:
  CWriter(const Recording& recording, Setting setting) : recording_(recording), setting_(std::move(setting)) {
    walk(recording.calls, [&](const Call& call, const Objects& objects) {
      objects_ = &objects;
      call.is(Function::clBuildProgram) ? add_build(call) : add_call(call);
      return true;
    });
    for (const auto& [queue, is_busy] : busy_) {
      if (is_busy && !recording.exits_at_once) code_.push_back(text("CHECK(clFinish({}));", name(queue)));
    }
    append(code_, recording.exits_at_once ? Lines{"exit(0);"} : last_checks_);
  }

  std::map<std::string, std::string> files;
  std::string body() const { return join(code_, "\n"); }

  std::string main_file() const {
    const std::string run = body();
    std::string program;
    bool wanted = true;
    for (const std::string& line : split(embedded_file("src/recording/standalone/main.c"), '\n')) {
      if (trim(line).starts_with("/* cldiag: for")) {
        const std::string helper(trim(between(line, "for", "*/")));
        wanted = helper == "all" || contains(run, helper + "(");
      } else if (line == "/* cldiag: run */") {
        program += text("static void run(void) {{\n  {}\n}}\n", replaced(run, "\n", "\n  "));
      } else if (wanted) {
        const CaptureOrigin& origin = recording_.origin;
        program += replaced(line, "WISHES",
                            text("{}, {}, \"\"", string_literal(origin.device), string_literal(origin.platform))) +
                   "\n";
      }
    }
    return std::string(trim(program)) + "\n";
  }

 private:
  const std::string& name(Id id) const { return names_.at(id); }
  std::string fresh(const std::string& word) { return text("{}{}", word, ++counts_[word]); }

  /// "cl_mem buffer2"
  std::string declare(const Call& call) {
    using enum Function;
    std::pair<const char*, const char*> kind{"void*", "mapped"};
    for (const auto& [function, type, word] : {std::tuple(clCreateContext, "cl_context", "context"),
                                               {clCreateCommandQueue, "cl_command_queue", "queue"},
                                               {clBuildProgram, "cl_program", "program"},
                                               {clCreateKernel, "cl_kernel", "kernel"},
                                               {clCreateBuffer, "cl_mem", "buffer"},
                                               {clCreateSubBuffer, "cl_mem", "part"},
                                               {clCreateImage, "cl_mem", "image"},
                                               {clSVMAlloc, "char*", "block"},
                                               {clCreateSampler, "cl_sampler", "sampler"},
                                               {clCreateUserEvent, "cl_event", "event"}}) {
      if (call.is(function)) kind = {type, word};
    }
    return text("{} {}", kind.first, names_[call[Key::made]] = fresh(kind.second));
  }

  void add_build(const Call& call) {
    const std::uint64_t number = call[Key::source];
    const CapturedProgram& program = recording_.programs.at(number);
    const std::string context = name(call[Key::context]);
    const std::string declared = declare(call);
    const std::string made = name(call[Key::made]);
    Lines units;
    for (const CapturedUnit& unit : program.inputs()) {
      const std::string file = input_file(number, units.size(), is_spirv(program));
      const std::string options = string_literal(standalone_options(number, program, unit));
      units.push_back(program.linked ? fresh("unit") : made);
      // The room beyond a source's size lets the reader edit the file.
      code_.push_back(
          is_spirv(program)
              ? text("cl_program {0} = clCreateProgramWithIL({1}, file(\"{2}\", {3}), {3}, &code); MADE({0});",
                     units.back(), context, file, unit.source.size())
              : text("cl_program {} = source({}, file(\"{}\", {}));", units.back(), context, file,
                     (unit.source.size() / 100'000 + 2) * 100'000));
      code_.push_back(program.linked ? text("CHECK(clCompileProgram({}, 1, &device, {}, 0, NULL, NULL, NULL, NULL));",
                                            units.back(), options)
                                     : text("CHECK(clBuildProgram({}, 1, &device, {}, NULL, NULL));", made, options));
    }
    if (program.linked) {
      code_.push_back(
          text("{} = clLinkProgram({}, 1, &device, {}, {}, (cl_program[]){{{}}}, NULL, NULL, &code); MADE({});",
               declared, context, string_literal(program.link_options), units.size(), join(units, ", "), made));
    } else if (units.empty()) {
      const std::string bytes = text("file(\"{}\", {})", binary_file(number), program.binary.size());
      code_.push_back(
          text("{} = clCreateProgramWithBinary({}, 1, &device, &(size_t){{{}}}, (const unsigned "
               "char*[]){{{}}}, NULL, &code); MADE({});",
               declared, context, program.binary.size(), bytes, made));
      code_.push_back(text("CHECK(clBuildProgram({}, 1, &device, \"\", NULL, NULL));", made));
    }
  }

  Element element_of(const Call& call, std::size_t bytes) const {
    const Object* memory = objects_->find(call.has(Key::target) ? call[Key::target] : call[Key::memory]);
    const std::optional<Element> known =
        capture::element_named((memory != nullptr ? memory->creation : call).text(Key::type));
    if (known && bytes % known->size == 0) return *known;
    return bytes % 4 == 0 ? Element{Element::Kind::unsigned_integer, 4} : Element{};
  }

  /// Declares an array with the data, and returns its name.
  std::string array(const std::string& word, const Element& element, std::string_view data_name) {
    constexpr std::size_t most_literals = 64;
    const std::string data = recording_.data->get(data_name);
    std::string variable = fresh(word);
    const std::size_t count = data.size() / element.size;
    const std::string values = data.find_first_not_of('\0') == npos ? "0"
                               : count <= most_literals             ? literals(element, data)
                                                                    : "";
    if (!values.empty() && data.size() <= std::size_t{64} << 20) {
      code_.push_back(text("static {} {}[{}] = {{{}}};", c_type(element), variable, count, values));
      return variable;
    }
    const auto [file, is_new] =
        setting_.data_files.try_emplace(std::string(data_name), text("data-{}.bin", files.size() + 1));
    if (is_new) files[file->second] = data;
    code_.push_back(text("{}* {} = file(\"{}\", {});", c_type(element), variable, file->second, data.size()));
    return variable;
  }

  std::string data_of(const Call& call) {
    return array("data", element_of(call, recording_.data->size_of(call.text(Key::data)).value_or(0)),
                 call.text(Key::data));
  }

  std::string host_memory(const Call& call) {
    if (!call.has(Key::data) && !call.gives_data()) return "NULL";
    const Region side = objects_->host_side(call);
    if (call.has(Key::data) && !side.has_gaps() && side.offset == 0) return data_of(call);
    const std::string data = call.has(Key::data) ? data_of(call) : "";
    host_ = fresh(call.gives_data() ? "result" : "rows");
    code_.push_back(text("{}* {} = calloc({}, 1);", c_type(element_of(call, side.end())), host_, side.end()));
    if (!data.empty())
      code_.push_back(text("copy_rows((char*){} + {}, {}, {}, {}, {}, {}, {});", host_, side.offset, data, side.width,
                           side.rows, side.slices, side.row_pitch, side.slice_pitch));
    return host_;
  }

  std::string host_argument(const Call& call) {
    std::string memory = host_memory(call);
    if (!call.lends_memory() || memory == "NULL") return memory;
    const Region side = objects_->host_side(call);
    return text("in_page({}, {}, {}, {})", memory, side.end(), side.padded_end(), call[Key::alignment] % 4096);
  }

  std::string value_of(const Call& call) {
    if (!call.is_fill() && (call.has(Key::memory) || call.has(Key::sampler)))
      return "&" + name(std::max(call[Key::memory], call[Key::sampler]));
    if (!call.has(Key::data)) return "NULL";
    const std::string data = recording_.data->get(call.text(Key::data));
    Element element = element_of(call.is_fill() ? Call() : call, data.size());
    if (literals(element, data).empty()) element = {};
    return text("({}[]){{{}}}", c_type(element), literals(element, data));
  }

  std::string handles(const Call& call, Key key) const {
    Lines all;
    for (const Id id : call.list(key)) all.push_back(name(id));
    if (all.size() < 2) return all.empty() ? "NULL" : "&" + all.front();
    return text("({}[]){{{}}}", key == Key::waits ? "cl_event" : "cl_mem", join(all, ", "));
  }

  std::string description(const Call& call) const {
    const auto shape = [&](std::size_t index) { return call.at(Key::shape, index); };
    return text(
        "&(cl_image_desc){{.image_type = {}, .image_width = {}, .image_height = {}, .image_depth = {}, "
        ".image_array_size = {}, .image_row_pitch = {}, .image_slice_pitch = {}{}}}",
        constant_text(static_cast<std::uint32_t>(shape(0))), shape(1), shape(2), shape(3), shape(4), shape(5), shape(6),
        call.has(Key::memory) ? ", .buffer = " + name(call[Key::memory]) : "");
  }

  std::string argument(const Call& call, const Parameter& parameter) {
    using Type = Parameter::Type;
    const Key key = parameter.key;
    const auto constant = [&](Key of, std::size_t index) {
      return constant_text(static_cast<std::uint32_t>(call.at(of, index)));
    };
    switch (parameter.type) {
      case Type::zero:
        return "NULL";
      case Type::one:
        return "1";
      case Type::device:
        return "device";
      case Type::devices:
        return "&device";
      case Type::code:
        return "&code";
      case Type::object:
      case Type::mapped:
        return name(call[key]);
      case Type::length:
        return text("{}", call.list(key).size());
      case Type::objects:
        return handles(call, key);
      case Type::made_event:
        if (call.has(key)) code_.push_back(text("cl_event {};", names_[call[key]] = fresh("event")));
        return handles(call, key);
      case Type::number:
        return key == Key::flags ? flags_text(call.function, call[key])
               : key == Key::size && call.has(Key::memory) && call.is(Function::clSetKernelArg) ? "sizeof(cl_mem)"
                                                                                                : text("{}", call[key]);
      case Type::small_number:
        return key == Key::blocking ? (call.has(key) ? "CL_TRUE" : "CL_FALSE")
               : key == Key::addressing || key == Key::filter || call.is_query() ? constant(key, 0)
                                                                                 : text("{}", call[key]);
      case Type::status:
        return call.has(key) ? text("-{}", call[key]) : "CL_COMPLETE";
      case Type::triple:
        return text("(size_t[]){{{}, {}, {}}}", call.at(key, 0), call.at(key, 1), call.at(key, 2));
      case Type::sizes:
        return call.has(key) ? text("(size_t[]){{{}}}", fmt::join(call.list(key), ", ")) : "NULL";
      case Type::name:
        return string_literal(call.text(Key::name));
      case Type::host:
        return host_argument(call);
      case Type::pattern:
      case Type::value:
        return value_of(call);
      case Type::pattern_size:
        return text("{}", recording_.data->size_of(call.text(Key::data)).value_or(0));
      case Type::pointer:
        if (!call.has(key)) return host_memory(call);
        return name(call[key]) + (call.has(offset_key(key)) ? text(" + {}", call[offset_key(key)]) : "");
      case Type::pitch:
        code_.push_back(text("size_t {} = 0;", pitches_[call[Key::made]].emplace_back(fresh("pitch"))));
        return "&" + pitches_[call[Key::made]].back();
      case Type::part_type:
        return "CL_BUFFER_CREATE_TYPE_REGION";
      case Type::part:
        return text("&(cl_buffer_region){{{}, {}}}", call[Key::offset], call[Key::size]);
      case Type::format:
        return text("&(cl_image_format){{{}, {}}}", constant(Key::format, 0), constant(Key::format, 1));
      case Type::description:
        return description(call);
    }
    return "";
  }

  void write_mapped(const Call& unmap) {
    const Object& mapping = (*objects_)[unmap[Key::mapping]];
    const Region side = objects_->host_side(mapping.creation);
    const std::string data = data_of(unmap);
    const Lines& pitches = pitches_[mapping.id];
    if (unmap[Key::flags] == only_changes && pitches.empty()) {
      return code_.push_back(text("copy_changes({}, {}, {});", name(mapping.id), data, side.width));
    }
    const bool has_layers = mapping.owner->creation[Key::shape] == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    code_.push_back(pitches.empty() ? text("memcpy({}, {}, {});", name(mapping.id), data, side.width)
                                    : text("copy_rows({}, {}, {}, {}, {}, {}, {});", name(mapping.id), data, side.width,
                                           side.rows, side.slices, pitches.at(has_layers ? 1 : 0), pitches.at(1)));
  }

  void add_expectation(const Call& call) {
    const std::string_view expected_name = call.text(Key::got);
    const std::uint64_t bytes = recording_.data->size_of(expected_name).value_or(0);
    if (bytes == 0 || !can_expect(call, *objects_)) return;
    const Element element = element_of(call, bytes);
    const std::string expected = array("expected", element, expected_name);
    const std::string actual = call.is_map() ? text("(({}*){})", c_type(element), name(call[Key::made])) : host_;
    const std::string data = recording_.data->get(expected_name);
    const bool is_real = element.kind == Element::Kind::floating && element.size > 2;
    const std::string test = is_real ? text("differs({}[i], {}[i], {}, {})", actual, expected, setting_.tolerance,
                                            capture::typical_magnitude(element, data))
                                     : text("{}[i] != {}[i]", actual, expected);
    const std::string format = is_real ? "%.17g"
                                       : text("%{}{}", element.size == 8 ? "ll" : "",
                                              element.kind == Element::Kind::signed_integer ? "d" : "u");
    const auto label = labels_.find(call[Key::memory]);
    (call.waits() || call.is_query() ? code_ : last_checks_)
        .push_back(text("EXPECT(\"{}\", {}, {}, {}, \"{}\", {}{});",
                        label != labels_.end() ? label->second : name(call.subject()), actual, expected,
                        bytes / element.size, element.size == 4 && is_real ? "%.9g" : format,
                        element.three_lanes ? "i % 4 != 3 && " : "", test));
  }

  void add_call(const Call& call) {
    if (call.is_unmap() && call.has(Key::data)) write_mapped(call);
    // Names come from a file, and must not end the literal that they stand in.
    if (call.has(Key::name) && !call.has(Key::offset) && std::ranges::all_of(call.text(Key::name), in_identifier))
      labels_[call[Key::memory]] = call.text(Key::name);
    Lines arguments;
    for (const Parameter& parameter : signature_of(call.function)) arguments.push_back(argument(call, parameter));
    const std::string called = text("{}({})", name_of(call.function), join(arguments, ", "));
    if (call.is(Function::clEnqueueSVMMap)) code_.push_back(text("{} = {};", declare(call), arguments.at(3)));
    if (call.has(Key::made) && !call.is(Function::clEnqueueSVMMap)) {
      const std::string declared = declare(call);
      code_.push_back(text("{} = {}; MADE({});", declared, called, name(call[Key::made])));
    } else {
      code_.push_back(call.is(Function::clSVMFree) ? called + ";" : text("CHECK({});", called));
    }
    if (call.has(Key::queue) && !call.is(Function::clFlush, Function::clRetainCommandQueue))
      busy_[call[Key::queue]] = is_command(call.kind()) && !call.waits();
    add_expectation(call);
  }

  const Recording& recording_;
  Setting setting_;
  const Objects* objects_ = nullptr;
  Lines code_;
  Lines last_checks_;  ///< Of the reads that do not block.
  std::map<Id, std::string> names_;
  std::map<Id, std::string> labels_;  ///< The names of the arguments that the objects were given as.
  std::map<std::string, int> counts_;
  std::map<Id, Lines> pitches_;
  std::map<Id, bool> busy_;
  std::string host_;  ///< Of the latest transfer.
};

}  // namespace

bool can_expect(const Call& call, const Objects& objects) {
  if (!call.gives_data() || call.is(Function::clEnqueueMapImage) || (call.is_map() && !call.waits())) return false;
  const Region side = objects.host_side(call);
  return side.offset == 0 && !side.has_gaps();
}

std::string calls_as_c(const Recording& recording) { return CWriter(recording, {}).body(); }

std::map<std::string, std::string> standalone_files(const Recording& recording) {
  CWriter writer(recording, {});
  const CaptureOrigin& origin = recording.origin;
  Lines facts{"Calls:    " + count_calls(recording.calls).summary(),
              text("Device:   {} ({}, driver {})", origin.device, origin.platform, origin.driver),
              "Failure:  " + origin.symptom, "Finding:  " + origin.cause};
  writer.files["README.md"] = filled_readme("src/recording/standalone/README.md", facts);
  writer.files["main.c"] = writer.main_file();
  return std::move(writer.files);
}

std::string short_program(const Capture& capture, double tolerance) {
  Setting setting{.tolerance = tolerance};
  const Recording recording = as_recording(capture, RunMode::as_captured);
  for (std::size_t i = 0; i < capture.memory.size(); ++i) {
    const CapturedMemory& object = capture.memory[i];
    for (const auto& [role, data] : {std::pair("input", &object.input), {"expected", &object.expected}})
      setting.data_files.try_emplace(recording.data->add(*data), launch_file(role, i));
  }
  return CWriter(recording, std::move(setting)).main_file();
}

std::string filled_readme(const char* file, Lines facts) {
  for (std::string& fact : facts) fact = printable(fact);
  return replaced(replaced(std::string(embedded_file(file)), "@COMMANDS@", standalone_commands), "@FACTS@",
                  join(facts, "\n    "));
}

}  // namespace cldiag::recording
