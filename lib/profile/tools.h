// Profilers that are loaded into the process. Each call does nothing unless its tool is there.
#ifndef FERRY_LIB_PROFILE_TOOLS_H
#define FERRY_LIB_PROFILE_TOOLS_H

#include "base/observer.h"

// Starts the tool that KOKKOS_TOOLS_LIBS names, if any.
ferry_status ferry_impl_kokkos_start(bool *is_loaded);
void ferry_impl_kokkos_stop(void);

// Returns the ticket that ends the event.
uint64_t ferry_impl_kokkos_begin(const ferry_impl_event *event);
void ferry_impl_kokkos_end(uint64_t ticket);
void ferry_impl_kokkos_memory(ferry_impl_storage storage, uint64_t bytes, bool is_acquired);

// Connects to the tool that listens to NVTX, such as Nsight, and tells whether there is one.
bool ferry_impl_nvtx_start(void);
void ferry_impl_nvtx_push(const char *name);
void ferry_impl_nvtx_pop(void);

#endif
