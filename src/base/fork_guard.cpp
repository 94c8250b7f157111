// Guards are the readers of one lock, and a fork is its writer.
#include "base/fork_guard.hpp"

#include <pthread.h>

namespace pf {
namespace {

/// A writer goes first, or busy threads could put a fork off for ever.
constexpr pthread_rwlock_t unlocked = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

pthread_rwlock_t lock = unlocked;
thread_local int depth = 0;

// The child cannot unlock, as its thread has another id than the one that locked.
[[maybe_unused]] const int registration = pthread_atfork(
    [] { pthread_rwlock_wrlock(&lock); }, [] { pthread_rwlock_unlock(&lock); }, [] { lock = unlocked; });

}  // namespace

ForkGuard::ForkGuard() {
  if (depth++ == 0) pthread_rwlock_rdlock(&lock);
}

ForkGuard::~ForkGuard() {
  if (--depth == 0) pthread_rwlock_unlock(&lock);
}

}  // namespace pf
