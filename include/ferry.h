/** @file
 *  Ferry: write a loop once, and run it on a GPU or on the host's cores. */
#ifndef FERRY_IMPL_PUBLIC_H
#define FERRY_IMPL_PUBLIC_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <stdio.h>

#include <ferry/algorithms.h>
#include <ferry/async.h>
#include <ferry/atomic.h>
#include <ferry/copy.h>
#include <ferry/debug.h>
#include <ferry/exact.h>
#include <ferry/fortran.h>
#include <ferry/hash_map.h>
#include <ferry/machine.h>
#include <ferry/memory.h>
#include <ferry/module.h>
#include <ferry/npy.h>
#include <ferry/pair.h>
#include <ferry/parallel.h>
#include <ferry/pipeline.h>
#include <ferry/print.h>
#include <ferry/profile.h>
#include <ferry/queue.h>
#include <ferry/random.h>
#include <ferry/reducers.h>
#include <ferry/scatter_add.h>
#include <ferry/space.h>
#include <ferry/status.h>
#include <ferry/subview.h>
#include <ferry/team.h>
#include <ferry/version.h>
#include <ferry/view.h>

#endif
