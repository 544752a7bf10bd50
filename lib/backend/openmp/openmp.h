// A back end's memory and launches, through libomptarget. Each has finished when it returns.
#ifndef FERRY_LIB_BACKEND_OPENMP_H
#define FERRY_LIB_BACKEND_OPENMP_H

#include "backend/backend.h"

// Runs a kernel, to prove that the device runs code. A device count proves nothing: with offload
// disabled, libomptarget still counts GPUs and runs their kernels on the host.
ferry_status ferry_impl_openmp_confirm(ferry_space space);

void *ferry_impl_openmp_allocate(ferry_space space, ferry_impl_memory_kind kind, size_t bytes);
void ferry_impl_openmp_release(ferry_space space, ferry_impl_memory_kind kind, size_t bytes,
                               void *memory);
ferry_status ferry_impl_openmp_copy(const ferry_impl_device_stream *stream, ferry_space to_space,
                                    void *to, ferry_space from_space, const void *from,
                                    size_t bytes);
ferry_status ferry_impl_openmp_upload(const ferry_impl_device_stream *stream, void *to,
                                      const void *from, size_t bytes);
ferry_status ferry_impl_openmp_clear(const ferry_impl_device_stream *stream, void *memory,
                                     size_t bytes);
ferry_status ferry_impl_openmp_launch(const ferry_impl_device_stream *stream,
                                      ferry_impl_kernel_call *call);

#endif
