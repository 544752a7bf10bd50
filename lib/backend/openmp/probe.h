// The kernel that proves that a device runs code. A device count proves nothing: with offload
// disabled, libomptarget still counts GPUs and runs their kernels on the host.
#ifndef FERRY_LIB_PROBE_H
#define FERRY_LIB_PROBE_H

#include "base/space.h"

// Fails unless a kernel sent to `device` runs as code for `kind`.
ferry_status ferry_impl_run_probe(int device, ferry_impl_space_kind kind);

#endif
