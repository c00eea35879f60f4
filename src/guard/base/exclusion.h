// Scopes that keep out other threads, or this thread's signal handlers.
#pragma once

#include <pthread.h>
#include <sys/syscall.h>

#include <csignal>
#include <cstdint>

#include "guard/base/clock.h"
#include "guard/base/interpose.h"

namespace dft::guard {

class Lock {
 public:
  explicit Lock(pthread_mutex_t& mutex) : mutex_(mutex) { pthread_mutex_lock(&mutex_); }
  ~Lock() { pthread_mutex_unlock(&mutex_); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  pthread_mutex_t& mutex_;
};

// A set of signals as the kernel takes it.
using SignalSet = std::uint64_t;

constexpr SignalSet set_of(int signal) { return SignalSet{1} << (signal - 1); }

inline void block_signals(SignalSet set) {
  raw_syscall(SYS_rt_sigprocmask, SIG_BLOCK, &set, nullptr, sizeof set);
}
inline void unblock_signals(SignalSet set) {
  raw_syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &set, nullptr, sizeof set);
}

// While this lives, no signal handler runs on the thread.
class BlockedSignals {
 public:
  BlockedSignals() {
    const SignalSet all = ~SignalSet{0};
    raw_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before_, sizeof all);
    // ThreadSanitizer keeps the signals that have arrived, and runs their handlers in the next call
    // that it intercepts, whatever the mask. Reading the clock is such a call.
    coarse_now();
  }
  ~BlockedSignals() {
    raw_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before_, nullptr, sizeof before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  SignalSet before_ = 0;
};

}  // namespace dft::guard
