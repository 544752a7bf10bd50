// The back ends by name. Only this folder and the tests of it may tell them apart.
#ifndef FERRY_LIB_BACKEND_TABLES_H
#define FERRY_LIB_BACKEND_TABLES_H

#include "backend/backend.h"

extern const ferry_impl_backend ferry_impl_cuda_backend, ferry_impl_amd_backend,
    ferry_impl_emulated_backend;

#endif
