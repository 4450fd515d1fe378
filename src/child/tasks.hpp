#pragma once

#include "cldiag/child/main.hpp"
#include "cldiag/child/record.hpp"

namespace cldiag::child {

/// Journals the loader, each platform and each device with its properties.
/// With "exercise" in the request, then runs a kernel on each platform.
void enumerate(Record& record, const Request& request);

/// Opens a driver's library with no loader in between, and journals what the dynamic linker says.
/// With "start" in the request, then asks it for its platforms.
void load(Record& record, const Request& request);

/// Plays a recording as it is, and saves the hashes of what the host gets.
void play(Record& record, const Request& request);

/// Plays a recording one command at a time, on one device or two, and compares their memory after each.
void play_stepwise(Record& record, const Request& request);

/// Runs a reproducer's control and its fault, and then looks for the least reset that works.
void reproduce(Record& record, const Request& request);

/// Runs a captured launch once, and saves its results in a folder.
void replay(Record& record, const Request& request);

/// Builds the checked forms that watched processes ask for, until it is ended or cannot open their device.
void try_builds(Record& record, const Request& request);

class RecordingLab;
/// Gives the lab the devices that the request names.
void find_devices(RecordingLab& lab, const Request& request);

[[noreturn]] void finish(Record& record);

}  // namespace cldiag::child
