#pragma once

#include <set>

#include <spillway/harness/support/context.hpp>
#include <spillway/python/bindings/python.hpp>

namespace spillway {

// The threads of one call that are in a user's Python code, so that even a hook that never returns can be
// stopped. The interpreter's lock guards it.
class HookThreads {
 public:
  // Holds the lock for a batch of hooks, since taking it for each would cost more than they do.
  class Scope {
   public:
    explicit Scope(HookThreads& threads) : threads_(threads) {
      if (threads.is_interrupted_) throw Cancelled{};
      threads.running_.insert(id_);
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      threads_.running_.erase(id_);
      if (threads_.is_interrupted_) PyThreadState_SetAsyncExc(id_, nullptr);
    }

   private:
    nb::gil_scoped_acquire lock_;
    HookThreads& threads_;
    unsigned long id_ = PyThread_get_thread_ident();
  };

  void interrupt() {
    is_interrupted_ = true;
    for (const unsigned long id : running_) PyThreadState_SetAsyncExc(id, PyExc_KeyboardInterrupt);
  }

 private:
  std::set<unsigned long> running_;
  bool is_interrupted_ = false;
};

}  // namespace spillway
