// How a run meets signals.
#pragma once

namespace pf::cli {

/// Then an interrupted run leaves no hidden file, and a closed pipe is an error that can be told from others.
/// Call it before any thread starts.
void handle_signals();

}  // namespace pf::cli
