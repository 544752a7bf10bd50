// A launch on a device, from the call that Clang makes to the stream.
#ifndef FERRY_LIB_LAUNCH_DEVICE_H
#define FERRY_LIB_LAUNCH_DEVICE_H

#include <ferry/impl/launch.h>

#include "backend/backend.h"

// A launch that has its grid, with its kernel and what its body captured.
typedef struct {
    ferry_impl_launch *launch;
    ferry_impl_kernel *kernel;
    ferry_impl_captures captures;
} ferry_impl_device_launch;

// Whether the host has something to see or to do once the kernel has run.
bool ferry_impl_needs_host(const ferry_impl_device_launch *job);

// Gives the launch its memory, puts it on the thread's stream, and delivers its results.
ferry_status ferry_impl_run_on_device(const ferry_impl_device_launch *job);

// Has the launch's queue call the function above.
ferry_status ferry_impl_queue_launch(ferry_impl_device_launch *job);

// Fills the call's parameters, which have room for FERRY_IMPL_MOST_PARAMETERS and one more.
ferry_status ferry_impl_make_parameters(const ferry_impl_device_launch *job,
                                        ferry_impl_kernel_call *call);

// How kernels print and report faults. checked/mailbox.c sets it once a file needs that.
typedef struct {
    ferry_status (*open)(const ferry_impl_kernel *kernel);
    // After a kernel that uses the mailbox has finished. Returns `status`, or else its first fault.
    ferry_status (*close)(ferry_space space, ferry_status status);
} ferry_impl_mail_service;

extern
    __attribute__((visibility("hidden"))) _Atomic(const ferry_impl_mail_service *) ferry_impl_mail;

// Counts the launch, and begins its interval if anybody is observing.
void ferry_impl_observe_launch(ferry_impl_launch *launch);

#endif
