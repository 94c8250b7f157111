// A thread waits for the signals, since a handler could not take the lock on the list of hidden files.
#include "signals.hpp"

#include <csignal>
#include <system_error>
#include <thread>

#include "batch/internal.hpp"

namespace pf::cli {

void handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t endings;
  sigemptyset(&endings);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&endings, signal);
  }
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  try {
    std::thread([endings] {
      int signal = 0;
      sigwait(&endings, &signal);
      batch::abandon_unfinished_files();
      pthread_sigmask(SIG_UNBLOCK, &endings, nullptr);
      std::raise(signal);
    }).detach();
  } catch (const std::system_error&) {
    pthread_sigmask(SIG_UNBLOCK, &endings, nullptr);
  }
}

}  // namespace pf::cli
