#include "cldiag/protocol/codec_definitions.hpp"
#include "cldiag/protocol/events.hpp"
#include "cldiag/protocol/requests.hpp"
#include "cldiag/protocol/snapshot.hpp"
#include "cldiag/protocol/trial_build.hpp"

namespace cldiag::protocol {

CLDIAG_CODEC_FOR(Event)
CLDIAG_CODEC_FOR(Launch)
CLDIAG_CODEC_FOR(ProgramSource)
CLDIAG_CODEC_FOR(Request)
CLDIAG_CODEC_FOR(Reply)
CLDIAG_CODEC_FOR(Snapshot)
CLDIAG_CODEC_FOR(TrialBuild)
CLDIAG_CODEC_FOR(SavedBinary)

}  // namespace cldiag::protocol
