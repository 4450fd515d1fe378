#pragma once

#include <functional>
#include <mutex>

#include "cldiag/child/record.hpp"
#include "cldiag/reproducers/catalogue.hpp"
#include "cldiag/reproducers/repro.hpp"

namespace cldiag::child {

/// Writes all that a reproducer does and says into the shared record.
class RecordingLab final : public repro::Lab {
 public:
  RecordingLab(Record& record, Values parameters, std::string source);

  cl_device_id own = nullptr;
  cl_device_id other = nullptr;
  std::function<void()> on_fork;

  /// "control" or "fault"
  void begin(const std::string& stage);
  bool skipped() const { return skipped_; }
  double longest_build() const { return longest_build_; }

  cl_device_id device() override { return own; }
  cl_device_id other_device() override { return other; }
  double parameter(const std::string& name) override { return parameters_.at(name); }
  std::string kernel_source() override { return source_; }
  void say(const char* topic, const char* key, double value, const std::string& words) override;
  void allow(double seconds) override;
  bool checkpoint(std::uint64_t done, std::uint64_t total) override;
  void forked() override { on_fork(); }
  void calling(const char* function) override;
  void returned(const char* function, cl_int code) override;

 private:
  enum class Kind { other, build, launch, transfer, finish, wait };
  struct Sample {
    double done = 0;
    double time = 0;
    double resident = 0;
  };

  void set_allowance(double seconds);
  void report_growth(const Sample& now);

  Record& record_;
  Values parameters_;
  std::string source_;
  std::mutex mutex_;
  bool control_ = true;
  bool skipped_ = false;
  std::atomic<int> callbacks_{0};
  int errors_ = 0;

  const char* last_function_ = nullptr;
  Kind last_kind_ = Kind::other;
  bool first_of_its_batch_ = false;
  double planned_ = 0;
  double build_began_ = 0;
  double longest_build_ = 0;

  std::optional<Sample> first_;
  Sample last_;
  double last_reported_ = 0;
  double memory_budget_ = 0;
  bool first_latency_known_ = false;
};

}  // namespace cldiag::child
