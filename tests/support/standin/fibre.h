// Fibres: stacks that take turns on one host thread.
#ifndef STANDIN_FIBRE_H
#define STANDIN_FIBRE_H

#include <cstddef>

#ifndef __x86_64__
#include <ucontext.h>
#endif

// For a function that a fibre never returns from, which would leave a sanitizer's trace of it behind.
// ThreadSanitizer needs no more than that: to it, all the fibres of a host thread are that thread.
#define UNSANITIZED __attribute__((no_sanitize("address", "thread")))

namespace standin {

// As constructed, it stands for the host thread's own stack.
class Fibre {
  public:
    Fibre() = default;
    Fibre(const Fibre &) = delete;
    Fibre &operator=(const Fibre &) = delete;

    // The next switch to this fibre calls `entry` on a stack of its own, which is kept for good.
    // `entry` is UNSANITIZED, calls `arrive` first, and ends with a switch.
    void restart(void (*entry)());
    UNSANITIZED void arrive();

    // Called on the running fibre. Returns when another switches back to it.
    UNSANITIZED void switch_to(Fibre &next);

  private:
    char *stack = nullptr;
#ifdef __x86_64__
    void *stack_pointer = nullptr;
#else
    ucontext_t context;
#endif
#ifdef __SANITIZE_ADDRESS__
    Fibre *previous = nullptr;
    void *fake_stack = nullptr;
    const void *stack_bottom = nullptr;
    size_t stack_size = 0;
#endif
};

} // namespace standin

#endif
