// NVIDIA's NPP as a contender, opened at run time.
#pragma once

#include <memory>
#include <string>

#include "contender.hpp"

namespace pf::bench {

namespace npp {
struct Libraries;
}
using Npp = npp::Libraries;

/// Looks in `folder` or, given none, in the usual places. Throws, with the reason, if NPP is not there.
std::shared_ptr<const Npp> open_npp(const std::string& folder);

/// NPP's nearest functions, chained through temporaries where it has none for the whole job.
Contender npp_contender(const Npp& npp, const Site& site, const Workload& row, const Frames& frames);

}  // namespace pf::bench
