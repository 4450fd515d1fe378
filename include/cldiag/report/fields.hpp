// The report's JSON keys.
#pragma once

#include "cldiag/base/field_kinds.hpp"
#include "cldiag/report/model.hpp"

namespace cldiag {

void fields(auto& v, Watchdog& x) {
  v.always("present", x.present);
  v("seconds", x.seconds);
  v("source", x.source);
  v("crashes_system", x.crashes_system);
  v("reset_limit", x.reset_limit);
  v("reset_window", x.reset_window);
}

void fields(auto& v, Device& x) {
  v.always("id", x.id);
  v.always("platform", x.platform);
  v.always("name", x.name);
  v.always("driver", x.driver);
  v("version", x.version);
  v("type", x.type);
  v("vendor", x.vendor);
  v("icd", x.icd);
  v("pci", x.pci);
  v("memory_bytes", x.memory_bytes);
  v("shares_host_memory", x.shares_host_memory);
  v("watchdog", x.watchdog);
  v("display", x.display);
  v("busy", x.busy);
  v("properties", x.properties);
}

void fields(auto& v, Driver& x) {
  v.always("origin", x.icd.origin);
  v("library", x.icd.library);
  v("path", x.path);
  v("platforms", x.platforms);
  v.always("devices", x.devices);
  v("problem", x.problem);
  v("output", x.output);
  v("installed_by", x.installed_by);
}

void fields(auto& v, System& x) {
  v("os", x.os);
  v("kernel", x.kernel);
  v("architecture", x.architecture);
  v("cpu", x.cpu);
  v("memory_bytes", x.memory_bytes);
  v("loader", x.loader);
  v("drivers", x.drivers);
  v("kernel_log_problem", x.kernel_log_problem);
  v("kernel_command_line", x.kernel_command_line);
  v("gpus", x.gpus);
  v("modules", x.modules);
  v("device_nodes", x.device_nodes);
  v("packages", x.packages);
  v("environment", x.environment);
}

void fields(auto& v, Repeats& x) {
  v.always("runs", x.runs);
  v.always("same", x.same);
}

void fields(auto& v, Match& x) {
  v.always("name", x.name);
  v("device", x.device);
  v.always("cause", x.cause);
  v("symptom", x.symptom);
}

void fields(auto& v, Change& x) {
  v.always("subject", x.subject);
  v.always("before", x.before);
  v.always("after", x.after);
}

void fields(auto& v, Place& x) {
  v("kernel", x.kernel);
  v("symbol", x.symbol);
  v("launch", x.launch);
  v("argument", x.argument);
  v("name", x.name);
  v("offset", x.offset);
  v("file", x.file);
  v("line", x.line);
  v("source", x.source);
  v("access", x.access);
  v("size", x.size);
  v("work_item", x.work_item);
  v("index", x.index);
  v("length", x.length);
  v("count", x.count);
  v("site", x.site);
  v("stack", x.stack);
  v("furthest_index", x.furthest_index);
  v("other_file", x.other_file);
  v("other_line", x.other_line);
  v("other_source", x.other_source);
  v("other_work_item", x.other_work_item);
  v("other_site", x.other_site);
  v("path", x.path);
  v("path_line", x.path_line);
  v("other_path", x.other_path);
  v("other_path_line", x.other_path_line);
  v("source_before", x.source_before);
  v("source_after", x.source_after);
}

void fields(auto& v, Fact& x) {
  v.always("act", x.kind);
  v("details", x.details);
  v("doubtful", x.doubtful);
  v("advice", x.advice);
  fields(v, x.place);
}

void fields(auto& v, CallError& x) {
  v("call", x.call);
  v("code", x.code);
  v("line", x.line);
  v("site", x.site);
  v("why", x.why);
}

void fields(auto& v, Crash& x) {
  v.always("signal", x.signal);
  v("call", x.call);
  v("in", x.in);
  v("address", x.address);
  v("site", x.site);
  v("library", x.library);
  v("backtrace", x.backtrace);
}

void fields(auto& v, Hang& x) {
  v("call", x.call);
  v.always("seconds", x.seconds);
  v("site", x.site);
  v("backtrace", x.backtrace);
}

void fields(auto& v, Growth& x) {
  v.always("items", x.items);
  v.always("bytes", x.bytes);
  v("first_latency", x.first_latency);
  v("last_latency", x.last_latency);
}

void fields(auto& v, LoggedFrame& x) {
  v("function", x.function);
  v("file", x.file);
  v("role", x.role);
}

void fields(auto& v, LoggedCrash& x) {
  v.always("reporter", x.reporter);
  v("signal", x.signal);
  v("kind", x.kind);
  v("address", x.address);
  v("line", x.line);
  v("frames", x.frames);
  v("call", x.call);
  v("kernel", x.kernel);
  v("other_thread", x.other_thread);
}

void fields(auto& v, Evidence& x) {
  v("errors", x.errors);
  v("earlier_refusals", x.earlier_refusals);
  v("crash", x.crash);
  v("hang", x.hang);
  v("wrong_result", x.wrong_result);
  v("damage", x.damage);
  v("launch_pending", x.launch_pending);
  v("seconds_to_failure", x.seconds_to_failure);
  v("suspect", x.suspect);
  v("submissions", x.submissions);
  v("completed_submissions", x.completed_submissions);
  v("growth", x.growth);
  v("platforms", x.platforms);
  v("other_drivers_loaded", x.other_drivers_loaded);
  v("facts", x.facts);
  v("otherwise_correct", x.otherwise_correct);
  v("handles_checked", x.handles_checked);
  v("with_sync", x.with_sync);
  v("with_guards", x.with_guards);
  v("with_bounds", x.with_bounds);
  v("with_all_checks", x.with_all_checks);
  v("accesses_checked", x.accesses_checked);
  v("control", x.control);
  v("recovery", x.recovery);
  v("callbacks", x.callbacks);
  v("output", x.output);
  v("kernel_log", x.kernel_log);
  v("kernel_log_read", x.kernel_log_read);
  v("watchdog", x.watchdog);
  v("on_windows", x.on_windows);
  v("cpu_device", x.cpu_device);
  v("vendor", x.vendor);
  v("logged_crash", x.logged_crash);
}

void fields(auto& v, RuledOut& x) {
  v.always("cause", x.cause);
  v.always("reason", x.reason);
}

void fields(auto& v, Sighting& x) {
  v.always("id", x.id);
  v("name", x.name);
  v("command", x.command);
  v("test", x.test);
  v("rank", x.rank);
}

void fields(auto& v, Finding& x) {
  v.always("cause", x.cause);
  v.always("confidence", x.confidence);
  v.always("evidence", x.evidence);
  v("ruled_out", x.ruled_out);
  v.always("advice", x.advice);
  fields(v, x.place);
  v("process_count", x.seen.count);
  v("processes", x.seen.first);
  v("devices", x.seen.devices);
  v("suppression", x.suppression);
  v("known", x.known);
  v("folder", x.folder);
}

void fields(auto& v, OutsideView& x) {
  v.always("cause", x.cause);
  v.always("confidence", x.confidence);
}

void fields(auto& v, Step& x) {
  v.always("bytes", x.bytes);
  v.always("outcome", x.outcome);
  v("damaged_neighbour", x.damaged_neighbour);
}

void fields(auto& v, Trial& x) {
  v.always("label", x.label);
  v.always("outcome", x.outcome);
  v("symptom", x.symptom);
}

void fields(auto& v, CallRecord& x) {
  v.always("call", x.call);
  v("code", x.code);
  v("repeats", x.repeats);
  v("site", x.site);
}

void fields(auto& v, Argument& x) {
  v.always("index", x.index);
  v("name", x.name);
  v.always("kind", x.kind);
  v.always("bytes", x.bytes);
  v("value", x.shown);
}

void fields(auto& v, PendingLaunch& x) {
  v.always("kernel", x.launch.kernel);
  v.always("first", x.launch.number);
  v.always("last", x.last);
  v.always("range", x.launch.global_size);
  v("group", x.launch.local_size);
  v("arguments", x.launch.arguments);
}

void fields(auto& v, KernelCoverage& x) {
  v.always("name", x.name);
  v("symbol", x.symbol);
  v.always("checked", x.checked);
  v("reason", x.reason);
  v("partly_checked", x.partly_checked);
  v("advice", x.advice);
  v("program", x.program);
  v("suppression", x.suppression);
}

void fields(auto& v, KernelTiming& x) {
  v.always("kernel", x.kernel);
  v("device", x.device);
  v("on_cpu", x.on_cpu);
  v.always("launches", x.launches);
  v.always("timed", x.timed);
  v("total_seconds", x.total_seconds);
  v("longest_seconds", x.longest_seconds);
  v("longest_launch", x.longest_launch);
}

void fields(auto& v, ReplayRow& x) {
  v.always("device", x.device);
  v.always("mode", x.mode);
  v.always("runs", x.runs);
  v.always("outcome", x.outcome);
  v("detail", x.detail);
}

void fields(auto& v, Difference& x) {
  v.always("argument", x.argument);
  v("name", x.name);
  v.always("element", x.element);
  v.always("expected", x.expected);
  v.always("actual", x.actual);
  v.always("count", x.count);
  v("in_bytes", x.in_bytes);
  v("undecided", x.undecided);
}

void fields(auto& v, Replay& x) {
  v.always("verdict", x.verdict);
  v.always("summary", x.summary);
  v("launch", x.launch);
  v.always("tolerance", x.tolerance);
  v.always("runs", x.rows);
  v("difference", x.difference);
  v("correct_devices", x.correct_devices);
  v("data", x.data);
  v("build_options", x.build_options);
  v("standalone_command", x.standalone_command);
  v("extensions", x.extensions);
  v("calls", x.calls);
}

void fields(auto& v, Result& x) {
  v.always("name", x.name);
  v("device", x.device);
  v.always("outcome", x.outcome);
  v("reason", x.reason);
  v("seconds", x.seconds);
  v("enqueues", x.enqueues);
  v("enqueues_per_second", x.enqueues_per_second);
  v("first_error", x.first_error);
  v("recovery", x.recovery);
  v.always("findings", x.findings);
  v("symptom", x.symptom);
  v("from_outside", x.from_outside);
  v("correct_code_failed", x.correct_code_failed);
  v("interrupted", x.interrupted);
  v("remarks", x.remarks);
  v("notes", x.notes);
  v("parameters", x.parameters);
  v("measurements", x.measurements);
  v("steps", x.steps);
  v("trials", x.trials);
  v("last_calls", x.last_calls);
  v("observed", x.observed);
  v("owner", x.owner);
  v("repeats", x.repeats);
  v("command", x.command);
  v("kernel_source", x.kernel_source);
  v("reproducer_files", x.reproducer_files);
  v("other_log_lines", x.other_log_lines);
  v("meaning", x.meaning);
  v("matches", x.matches);
  v("next_command", x.next_command);
  v("exit_status", x.exit_status);
  v("launches", x.launches);
  v("refused", x.refused);
  v("kernels", x.kernels);
  v("not_covered", x.not_covered);
  v("coverage", x.coverage);
  v("suppressed", x.suppressed);
  v("unused_suppressions", x.unused_suppressions);
  v("unchecked", x.unchecked);
  v("replay", x.replay);
  v("capture", x.capture);
  v("timings", x.timings);
}

void fields(auto& v, ParameterInfo& x) {
  v.always("name", x.name);
  v.always("meaning", x.meaning);
  v.always("default", x.usual);
  v.always("quick", x.quick);
  v.always("minimum", x.least);
  v.always("maximum", x.most);
}

void fields(auto& v, ReproducerInfo& x) {
  v.always("name", x.name);
  v.always("summary", x.summary);
  v.always("risk", x.risk);
  v.always("in_probe", x.in_probe);
  v.always("parameters", x.parameters);
}

void fields(auto& v, Report& x) {
  v.always("schema", x.schema);
  v.always("command", x.command);
  v("version", x.version);
  v("command_line", x.command_line);
  v("date", x.date);
  v("interrupted", x.interrupted);
  v("notes", x.notes);
  v.always("system", x.system);
  v.always("devices", x.devices);
  v.always("results", x.results);
  v("reproducers", x.reproducers);
  v("changes", x.changes);
  v("existing_files", x.existing_files);
}

}  // namespace cldiag
