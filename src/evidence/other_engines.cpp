#include "other_engines.hpp"

namespace cldiag {
namespace {

constexpr std::string_view copy_engine = "a copy engine";
constexpr std::string_view video_engine = "a video engine";
constexpr std::string_view command_unit = "the unit that fetches commands";

// The first row that matches wins.
constexpr OtherEngine engines[] = {
    // NVIDIA
    {"ENGINE CE", copy_engine},
    {"ENGINE NVDEC", video_engine},
    {"ENGINE NVENC", video_engine},
    {"ENGINE NVJPG", video_engine},
    {"ENGINE HOST", command_unit},
    // A kernel's own accesses have a GPCCLIENT.
    {"HUBCLIENT_", "a unit outside the multiprocessors"},
    // AMD. Client CB proves nothing, since it has the number 0, which a cleared status register gives too.
    {"[mmhub", "a video or copy engine"},
    {"client ID: SDMA", copy_engine},
    {"client ID: CP", command_unit},
    {"ring sdma", copy_engine},
    {"ring page", copy_engine},
    {"ring vpe", video_engine},
    {"ring vcn", video_engine},
    {"ring uvd", video_engine},
    {"ring vce", video_engine},
    {"ring jpeg", video_engine},
    // Intel
    {"Resetting bcs", copy_engine},
    {"Resetting vcs", video_engine},
    {"Resetting vecs", video_engine},
    {"class=bcs", copy_engine},
    {"class=vcs", video_engine},
    {"class=vecs", video_engine},
};

}  // namespace

const OtherEngine* other_engine_in(std::string_view line) {
  for (const OtherEngine& engine : engines) {
    if (contains(line, engine.marker)) return &engine;
  }
  return nullptr;
}

void put_on_other_engine(LogSign& sign, std::string_view engine) {
  const bool timeout = sign.sign == Sign::timeout || sign.sign == Sign::device_hang;
  if (engine.empty() || !(timeout || sign.sign == Sign::bad_address || sign.sign == Sign::null_address)) return;
  sign.meaning = text("{} of {}, so not of a kernel", timeout ? "a timeout" : "a page fault", engine);
  // The first line of a fault stands for all of it.
  sign.sign = sign.continues ? Sign::aftermath : Sign::unexplained;
}

}  // namespace cldiag
