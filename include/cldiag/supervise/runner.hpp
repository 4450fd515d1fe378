#pragma once

#include "cldiag/reproducers/catalogue.hpp"
#include "cldiag/supervise/child_run.hpp"
#include "cldiag/system/kernel_log.hpp"

namespace cldiag {

/// Runs reproducers on one device, each in the processes that its plan takes.
class Runner {
 public:
  /// `all` are the machine's devices, among which other platforms are looked for.
  Runner(Device device, const std::vector<Device>& all, KernelLog& kernel_log, double timeout, bool quick);

  /// For a long series of runs on a GPU.
  void keep_driver_loaded() { idle_.emplace(device_); }

  Experiment run(const Reproducer& reproducer, const Values& parameters, Progress& progress);

 private:
  struct Cell {
    const Device* own;
    const Device* other;
    std::string stages;
    Values parameters;
  };

  ChildTask task_for(const Reproducer& reproducer, const Cell& cell) const;
  Experiment run_cell(const Reproducer& reproducer, const Cell& cell, Progress& progress);
  Experiment run_across(const Reproducer& reproducer, Progress& progress);
  Experiment run_matrix(const Reproducer& reproducer, Progress& progress);

  Device device_;
  std::vector<Device> others_;  ///< The first device of each other platform.
  KernelLog& kernel_log_;
  double timeout_;
  bool quick_;
  std::optional<IdleChild> idle_;
};

}  // namespace cldiag
