#include "cldiag/cli/options.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cmath>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/base/version.hpp"

namespace cldiag {
namespace {

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", text("cldiag {}", version()));
    app_.require_subcommand(1);
    app_.footer("Start with 'cldiag probe'. Each command has its own --help, with examples.");

    CLI::App* devices = command("devices", "List the OpenCL devices, and whether each has a watchdog",
                                {"devices", "devices -v --device nvidia"});
    device_options(devices);

    command("list", "List the reproducers, with their parameters and risks", {"list", "list --format json"});

    CLI::App* probe = command("probe", "Run every reproducer: is the driver healthy, and how does each fault show?",
                              {"probe --quick", "probe --device 0:0 --yes --report probe.json"});
    probe->add_flag("--quick", options_.quick, "Every reproducer, with smaller counts");
    experiment_options(probe);

    CLI::App* run = command(
        "run", "Run one reproducer, and explain the result in full",
        {"run oob-write", "run long-kernel --set seconds=10", "run submission-wrap --set count=5e9 --device intel"});
    reproducer_options(run);
    experiment_options(run);

    CLI::App* watch = command("watch", "Run your own program, and name the cause of its failure",
                              {"watch -- ./app input.dat", "watch --all --report ticket.md -- python3 train.py",
                               "watch --bounds --kernel 'blur*' -- ./app"});
    watch->add_flag("--sync", options_.synchronous, "Wait after each launch, and so name exactly one");
    watch->add_flag("--bounds", options_.bounds,
                    "Check every access inside the kernels, and name its line; needs Clang");
    watch->add_flag("--races", options_.races,
                    "Find data races and divergent barriers inside the kernels; needs Clang");
    watch->add_flag("--uninit", options_.uninitialised, "Find reads of memory that nothing has written; needs Clang");
    watch->add_flag("--numbers", options_.numbers,
                    "Find where a NaN came from, and integer overflows and divisions by 0; needs Clang");
    watch->add_flag("--all", options_.all_checks, "Turn on every check; those of --numbers then only give remarks");
    watch->add_option("--launch-limit", options_.launch_limit, "A launch that takes longer on the device is a finding")
        ->check(CLI::Range(1e-6, 1e6))
        ->type_name("SECONDS");
    repeatable(watch->add_option("--kernel", options_.kernels,
                                 "Check or capture only these kernels; * and ? match; repeatable"),
               "NAME");
    watch->add_flag("--no-guards", options_.no_guards,
                    "Put no guard zones around buffers, in case they hide the failure");
    watch->add_option("--timeout", timeout_, "End the program once an OpenCL wait has not moved for this long (never)")
        ->type_name("SECONDS");
    watch
        ->add_option("--build-limit", options_.build_limit,
                     "Run a kernel unchecked if its checked form takes longer to build (60)")
        ->check(CLI::Range(0.01, 1e6))
        ->type_name("SECONDS");
    watch
        ->add_option("--watchdog", options_.watchdog,
                     "Keep checked launches well below this limit, in place of the device's own; 0 for none")
        ->check(CLI::Range(0.0, 1e6))
        ->type_name("SECONDS");
    repeatable(watch->add_option("--suppress", options_.suppression_files,
                                 "Lines of CAUSE:PATTERN for findings that are known; repeatable"),
               "FILE");
    watch->add_flag("--require-checked", options_.require_checked,
                    "Exit with 3 if a kernel went unchecked, or none was launched");
    watch->add_flag("--break", options_.breaks, "Stop in the debugger at the first finding");
    watch
        ->add_option("--report-dir", options_.report_folder, "Save the report as a JSON file of its own in this folder")
        ->type_name("DIR");
    watch->add_option("--capture", options_.capture, "Save the launch that the first finding names, with its data")
        ->type_name("DIR");
    watch
        ->add_option("--launch", options_.launch,
                     "Capture this launch; with --kernel, it counts that kernel's launches")
        ->check(CLI::Range(1.0, 1e18))
        ->type_name("N");
    watch
        ->add_option("--capture-limit", capture_limit_,
                     "The most data that a process keeps on disk for --capture (2GiB)")
        ->type_name("BYTES");
    kernel_log_option(watch);
    watch->add_option("PROGRAM", options_.subject, "After --, the program and its arguments");

    CLI::App* record = command("record", "Save a whole run of your program, just as the driver saw it",
                               {"record run -- ./app input.dat", "record run --limit 50GiB -- python3 train.py"});
    record->add_option("DIR", options_.capture, "A new folder for the recording")->required();
    record->add_option("--limit", capture_limit_, "The most that it writes to disk (8GiB)")->type_name("BYTES");
    record->add_option("--timeout", timeout_, "End the program once an OpenCL wait has not moved for this long (never)")
        ->type_name("SECONDS");
    kernel_log_option(record);
    record->add_option("PROGRAM", options_.subject, "After --, the program and its arguments");

    CLI::App* replay =
        command("replay", "Run a recording on every device: which command goes wrong, and whose fault is it?",
                {"replay run", "replay capture --repeat 10 --tolerance 1e-3"});
    replay->add_option("DIR", options_.subject, "A folder from record, or from watch --capture")
        ->required()
        ->expected(1)
        ->allow_extra_args(false);
    replay_options(replay);

    CLI::App* reduce = command("reduce", "Shrink a failing recording until it is small enough for the vendor",
                               {"reduce run small --report ticket.md", "reduce capture small --budget 3600"});
    reduce->add_option("DIR", options_.subject, "A folder from record, or from watch --capture")
        ->required()
        ->expected(1)
        ->allow_extra_args(false);
    reduce->add_option("OUT", options_.capture, "A new folder for the result")->required();
    reduce->add_option("--budget", options_.budget, "How long to go on (600)")
        ->check(CLI::Range(1.0, 1e7))
        ->type_name("SECONDS");
    replay_options(reduce);

    CLI::App* hunt = command("hunt", "Run generated programs, and reduce each one that a driver gets wrong",
                             {"hunt found", "hunt found --budget 3600 --seed 7 --device nvidia"});
    hunt->add_option("DIR", options_.capture, "The folder for the failures and their tickets")->required();
    hunt->add_option("--budget", options_.budget, "How long to go on (600)")
        ->check(CLI::Range(1.0, 1e7))
        ->type_name("SECONDS");
    hunt->add_option("--programs", options_.programs, "Stop after this many on each device")
        ->check(CLI::Range(1.0, 1e15))
        ->type_name("N");
    hunt->add_option("--seed", options_.seed, "The same seed gives the same programs (1, or 1 plus the rank in a job)")
        ->check(CLI::Range(0.0, 1e15))
        ->type_name("N");
    repeatable(hunt->add_option("--only", options_.kinds, "Only programs of this kind; repeatable")
                   ->check(CLI::IsMember({"commands", "kernels", "straight-kernels"})),
               "KIND");
    hunt->add_flag("--ignore-known", options_.ignores_known, "Do not steer round the known defects");
    hunt->add_flag("-y,--yes", options_.yes, "Hunt on a display GPU without asking");
    device_options(hunt);

    CLI::App* explain = command(
        "explain", "Explain an error code, or find the cause in a log",
        {"explain -36", "explain CL_OUT_OF_RESOURCES", "explain crash.log --with probe.json", "explain - < dmesg.txt"});
    explain->add_option("SUBJECT", options_.subject, "A code in any spelling, a log file, or - for standard input");
    explain->add_option("--with", options_.other_report, "A saved probe of that machine, to match the error against")
        ->type_name("FILE.json");

    CLI::App* doctor = command("doctor", "Find out why a platform or device is missing",
                               {"doctor", "doctor -- python3 train.py", "doctor --report doctor.md"});
    timeout_option(doctor);
    doctor->add_option("PROGRAM", options_.subject,
                       "After --, a program whose own loader and environment to examine (Linux only)");

    CLI::App* report = command("report", "Show a saved report again, or what changed since an older one",
                               {"report probe.json --format markdown", "report new.json --against old.json",
                                "report reports --report job.sarif"});
    report->add_option("FILE", options_.subject, "A report saved as JSON, or a folder from watch --report-dir to merge")
        ->required()
        ->expected(1)
        ->allow_extra_args(false);
    report->add_flag("--exit-status", options_.exit_status,
                     "Exit with 1 if it has a finding or a failed program, and with 3 if a run is incomplete");
    report->add_option("--against", options_.other_report, "Show what changed since this report")
        ->type_name("OLD.json");

    CLI::App* exporter =
        command("export", "Write a reproducer as a small program that needs only OpenCL",
                {"export oob-write repro", "export submission-wrap repro --set count=5e9 --device intel"});
    reproducer_options(exporter);
    exporter->add_option("DIR", options_.subject, "The folder to write")->expected(1)->allow_extra_args(false);
    exporter->add_flag("-y,--yes", options_.yes, "Replace an earlier export");
    device_options(exporter);
  }

  std::optional<Options> parse(const Lines& arguments) {
    if (!arguments.empty() && is_among(arguments.front(), {"help", "/?"}))
      return parse(arguments.size() > 1 ? Lines{arguments[1], "--help"} : Lines{"--help"});
    refuse_unknown_command(arguments);
    // What follows -- is the program's, to the letter.
    const bool takes_program = is_among(arguments.front(), {"watch", "record", "doctor"});
    const auto own_end = takes_program ? std::find(arguments.begin(), arguments.end(), "--") : arguments.end();
    try {
      app_.parse(Lines(std::make_reverse_iterator(own_end), arguments.rend()));
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) throw Refusal(text("{}\nSee: cldiag {} --help", error.what(), arguments.front()));
      app_.exit(error);
      return std::nullopt;
    }
    options_.command = app_.get_subcommands().front()->get_name();
    if (takes_program && options_.subject.size() > (own_end == arguments.end() ? 1 : 0))
      throw Refusal(text("put -- before the program: cldiag {} {} -- PROGRAM [ARGS...]", options_.command,
                         options_.command == "record" ? "DIR" : "[OPTIONS]"));
    if (own_end != arguments.end()) options_.subject.assign(own_end + 1, arguments.end());
    options_.format = format_ == "json" ? Format::json : format_ == "text" ? Format::text : Format::markdown;
    if (!timeout_.empty()) {
      options_.timeout = parse_quantity(timeout_);
      if (!options_.timeout || *options_.timeout <= 0 || *options_.timeout > 1e9)
        throw Refusal(text("--timeout needs a number of seconds above 0 and up to 1e9, not '{}'", timeout_));
    }
    // CLI11's ranges let NaN pass.
    for (const auto& [name, value] : {std::pair("--build-limit", options_.build_limit),
                                      {"--launch-limit", options_.launch_limit.value_or(0)},
                                      {"--budget", options_.budget},
                                      {"--tolerance", options_.tolerance}}) {
      if (std::isnan(value)) throw Refusal(text("{} needs a number, not NaN", name));
    }
    if (options_.command == "record") options_.capture_limit = 0x1p33;
    if (!capture_limit_.empty()) {
      options_.capture_limit = parse_quantity(capture_limit_).value_or(0);
      if (!(options_.capture_limit >= 1 && options_.capture_limit < 1e18))
        throw Refusal(text("{} needs a number of bytes such as 8GiB, not '{}'",
                           options_.command == "record" ? "--limit" : "--capture-limit", capture_limit_));
    }
    return options_;
  }

  const CLI::App& app() const { return app_; }

 private:
  void refuse_unknown_command(const Lines& arguments) {
    if (arguments.empty()) throw Refusal("a command is needed.\n\n" + app_.help());
    const std::string& first = arguments.front();
    Lines known;
    for (const CLI::App* one : app_.get_subcommands({})) known.push_back(one->get_name());
    if (is_among(first, {"-h", "--help", "--version"}) || is_among(first, known)) return;
    throw Refusal(
        text("{}. The commands are {}.",
             first.starts_with('-') ? "options go after the command" : text("there is no command '{}'", first),
             listed(known)));
  }

  CLI::App* command(const char* name, const char* purpose, const Lines& examples) {
    CLI::App* sub = app_.add_subcommand(name, purpose);
    sub->footer("Examples:\n  cldiag " + join(examples, "\n  cldiag "));
    sub->add_option("--format", format_, "How to print the report")->check(CLI::IsMember({"text", "json", "markdown"}));
    repeatable(sub->add_option("--report", options_.reports,
                               "Also save the report, as .json, .md, .sarif or JUnit .xml; repeatable"),
               "FILE");
    sub->add_flag("-v,--verbose", options_.verbose, "Show all details");
    sub->add_flag("--keep-private", options_.keep_private,
                  "Keep whole command lines, the program's last output, names, home paths and UUIDs");
    return sub;
  }

  static void repeatable(CLI::Option* option, const char* shape) { option->type_name(shape)->allow_extra_args(false); }

  void device_options(CLI::App* sub) {
    sub->add_option("--device", options_.device, "Only this device: its id, or part of its or its platform's name")
        ->type_name("P:D|TEXT");
    timeout_option(sub);
  }

  void timeout_option(CLI::App* sub) {
    sub->add_option("--timeout", timeout_, "How long without progress counts as a hang (10)")->type_name("SECONDS");
  }

  void experiment_options(CLI::App* sub) {
    device_options(sub);
    sub->add_option("--repeat", options_.repeat, "Run each reproducer this often, and report the rate")
        ->check(CLI::Range(1, 100000))
        ->type_name("N");
    sub->add_flag("-y,--yes", options_.yes, "Run risky reproducers without asking");
    kernel_log_option(sub);
  }

  void replay_options(CLI::App* sub) {
    device_options(sub);
    sub->add_option("--repeat", options_.replays, "Run it this often on each device (3)")
        ->check(CLI::Range(1, 10000))
        ->type_name("N");
    sub->add_option("--tolerance", options_.tolerance, "By what share floating-point results may differ (1e-4)")
        ->check(CLI::Range(0.0, 1.0))
        ->type_name("SHARE");
    sub->add_flag("-y,--yes", options_.yes, "Run a failing launch on a display GPU without asking");
  }

  void kernel_log_option(CLI::App* sub) {
    sub->add_option("--kernel-log", options_.kernel_log, "Follow this file in place of the kernel log")
        ->type_name("FILE");
  }

  void reproducer_options(CLI::App* sub) {
    sub->add_option("NAME", options_.reproducer, "A reproducer from 'cldiag list'");
    repeatable(sub->add_option("--set", options_.settings, "Set a parameter; repeatable"), "KEY=VALUE");
  }

  CLI::App app_{"Names the root cause of OpenCL failures.", "cldiag"};
  Options options_;
  std::string format_ = "text";
  std::string timeout_;
  std::string capture_limit_;
};

}  // namespace

std::optional<Options> parse_options(const Lines& arguments) { return Parser().parse(arguments); }

std::map<std::string, std::map<std::string, std::string>> options_by_command() {
  Parser parser;
  std::map<std::string, std::map<std::string, std::string>> all;
  for (const CLI::App* command : parser.app().get_subcommands({})) {
    for (const CLI::Option* option : command->get_options()) {
      for (const std::string& name : option->get_lnames())
        all[command->get_name()]["--" + name] = option->get_items_expected_max() > 0 ? option->get_type_name() : "";
    }
  }
  return all;
}

}  // namespace cldiag
