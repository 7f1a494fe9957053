// Switches stacks. swapcontext makes a system call each time, so it serves only where no faster way is
// written.
#include "fibre.h"

#include <standin.h>

#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

#ifdef __x86_64__
// Pushes the callee-saved registers, trades stack pointers, and pops those of the other side.
extern "C" void standin_switch_stacks(void **save, void *load);
asm(R"(
    .pushsection .text
    .globl standin_switch_stacks
    .type standin_switch_stacks, @function
standin_switch_stacks:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret
    .size standin_switch_stacks, . - standin_switch_stacks
    .popsection
)");
#endif

namespace standin {
namespace {

constexpr size_t STACK_SIZE = 256 << 10;
constexpr size_t GUARD_SIZE = 64 << 10; // whole pages on every system

char *map_stack() {
    void *mapping = mmap(nullptr, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping, GUARD_SIZE, PROT_NONE) != 0)
        misuse("no memory for a fibre's stack");
    return static_cast<char *>(mapping) + GUARD_SIZE;
}

} // namespace

void Fibre::restart(void (*entry)()) {
    if (!stack)
        stack = map_stack();
#ifdef __SANITIZE_ADDRESS__
    stack_bottom = stack;
    stack_size = STACK_SIZE;
#endif
#ifdef __x86_64__
    // Stacks that all began at one offset in a page would compete for a few sets of the cache.
    size_t stagger = size_t{64} * random_below(48);
    constexpr int SAVED_REGISTERS = 6;
    void **top = reinterpret_cast<void **>(stack + STACK_SIZE - stagger);
    *--top = nullptr; // where a call would have left its return address
    *--top = reinterpret_cast<void *>(entry);
    for (int i = 0; i < SAVED_REGISTERS; i++)
        *--top = nullptr;
    stack_pointer = top;
#else
    getcontext(&context);
    context.uc_stack.ss_sp = stack;
    context.uc_stack.ss_size = STACK_SIZE;
    context.uc_link = nullptr;
    makecontext(&context, entry, 0);
#endif
}

void Fibre::arrive() {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(fake_stack, &previous->stack_bottom, &previous->stack_size);
#endif
}

void Fibre::switch_to(Fibre &next) {
#ifdef __SANITIZE_ADDRESS__
    next.previous = this;
    __sanitizer_start_switch_fiber(&fake_stack, next.stack_bottom, next.stack_size);
#endif
#ifdef __x86_64__
    standin_switch_stacks(&stack_pointer, next.stack_pointer);
#else
    swapcontext(&context, &next.context);
#endif
    arrive();
}

} // namespace standin
