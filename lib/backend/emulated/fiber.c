#include "backend/emulated/fiber.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/lifetime.h"
#include "base/space.h"

// swapcontext makes a system call, and an emulated shuffle switches 64 times.
#if defined(__x86_64__)
typedef void *fiber_context;

// Pushes the registers that a call preserves, and pops those of the other stack.
__attribute__((naked, noinline)) static void switch_context(__attribute__((unused))
                                                            fiber_context *from,
                                                            __attribute__((unused))
                                                            fiber_context *to) {
    __asm__("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
            "mov %rsp, (%rdi); mov (%rsi), %rsp\n"
            "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}

static void make_context(fiber_context *context, char *stack, size_t bytes, void (*start)(void)) {
    enum { SAVED_REGISTERS = 6, FRAME_WORDS = SAVED_REGISTERS + 2 }; // And two return addresses.
    uintptr_t *frame = (uintptr_t *)(void *)(stack + bytes) - FRAME_WORDS;
    for (int word = 0; word < FRAME_WORDS; word++)
        frame[word] = word == SAVED_REGISTERS ? (uintptr_t)start : 0;
    *context = frame;
}
#else
#include <ucontext.h>
typedef ucontext_t fiber_context;

static void switch_context(fiber_context *from, fiber_context *to) { swapcontext(from, to); }

static void make_context(fiber_context *context, char *stack, size_t bytes, void (*start)(void)) {
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    makecontext(context, start, 0);
}
#endif

// AddressSanitizer must be told when the stack changes. These are NULL without it.
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **fake_stack, const void *bottom,
                                                          size_t bytes);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *fake_stack, const void **bottom,
                                                           size_t *bytes);
// NOLINTEND(bugprone-reserved-identifier)

enum { FIBER_MAPPING = 512 << 10, FIBER_HEADER = 8 << 10 };

// Lies at the top of its own mapping, above the stack; the lowest page is a guard.
struct ferry_impl_fiber {
    fiber_context own, resumer;
    const void *resumer_stack;
    size_t resumer_stack_bytes;
    void (*run)(void *);
    void *context;
    bool has_returned;
    ferry_impl_fiber *next;
};

static pthread_mutex_t spare_fibers_lock = PTHREAD_MUTEX_INITIALIZER;
static ferry_impl_fiber *spare_fibers;
static _Thread_local ferry_impl_fiber *starting_fiber;

static char *mapping_of(ferry_impl_fiber *fiber) {
    return (char *)fiber + FIBER_HEADER - FIBER_MAPPING;
}

bool ferry_impl_fiber_holds(ferry_impl_fiber *fiber, const void *address) {
    return (uintptr_t)address - (uintptr_t)mapping_of(fiber) < FIBER_MAPPING;
}

static void unmap_spare_fibers(void) {
    pthread_mutex_lock(&spare_fibers_lock);
    while (spare_fibers) {
        ferry_impl_fiber *fiber = spare_fibers;
        spare_fibers = fiber->next;
        munmap(mapping_of(fiber), FIBER_MAPPING);
    }
    pthread_mutex_unlock(&spare_fibers_lock);
}

void ferry_impl_fiber_yield(ferry_impl_fiber *self) {
    void *fake_stack = NULL;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&fake_stack, self->resumer_stack, self->resumer_stack_bytes);
    switch_context(&self->own, &self->resumer);
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, &self->resumer_stack,
                                        &self->resumer_stack_bytes);
}

// A fiber never ends: between calls it waits in the list of spares, for any thread.
static void serve_calls(void) {
    ferry_impl_fiber *self = starting_fiber;
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(NULL, &self->resumer_stack, &self->resumer_stack_bytes);
    for (;;) {
        self->run(self->context);
        self->has_returned = true;
        ferry_impl_fiber_yield(self);
    }
}

static ferry_impl_fiber *map_fiber(void) {
    char *mapping = mmap(NULL, FIBER_MAPPING, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) return NULL;
    mprotect(mapping, (size_t)sysconf(_SC_PAGESIZE), PROT_NONE);
    ferry_impl_fiber *fiber = (void *)(mapping + FIBER_MAPPING - FIBER_HEADER);
    make_context(&fiber->own, mapping, FIBER_MAPPING - FIBER_HEADER, serve_calls);
    ferry_impl_at_finalize(unmap_spare_fibers);
    return fiber;
}

ferry_impl_fiber *ferry_impl_fiber_create(void (*run)(void *), void *context) {
    pthread_mutex_lock(&spare_fibers_lock);
    ferry_impl_fiber *fiber = spare_fibers;
    if (fiber) spare_fibers = fiber->next;
    pthread_mutex_unlock(&spare_fibers_lock);
    if (!fiber) fiber = map_fiber();
    if (!fiber) return NULL;
    fiber->run = run;
    fiber->context = context;
    fiber->has_returned = false;
    return fiber;
}

void ferry_impl_fiber_resume(ferry_impl_fiber *fiber) {
    void *fake_stack = NULL;
    starting_fiber = fiber;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&fake_stack, mapping_of(fiber),
                                       FIBER_MAPPING - FIBER_HEADER);
    switch_context(&fiber->resumer, &fiber->own);
    if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
    if (!fiber->has_returned) return;
    pthread_mutex_lock(&spare_fibers_lock);
    fiber->next = spare_fibers;
    spare_fibers = fiber;
    pthread_mutex_unlock(&spare_fibers_lock);
}
