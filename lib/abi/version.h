// The Clang whose records this build of the library reads, and what that Clang can do.
#ifndef FERRY_LIB_ABI_VERSION_H
#define FERRY_LIB_ABI_VERSION_H

// No other compiler builds the library with GPU code.
#if defined(__clang__) && __clang_major__ == 22
#define FERRY_IMPL_CLANG 22
#define FERRY_IMPL_CLANG_TEXT "22"
#else
#define FERRY_IMPL_CLANG 19
#define FERRY_IMPL_CLANG_TEXT "19"
#endif

// The last NVIDIA architecture whose code libomptarget recognises.
enum { FERRY_IMPL_NEWEST_SM = FERRY_IMPL_CLANG == 19 ? 90 : __INT_MAX__ };

// A Clang that can build Ferry for the architecture: this build's if possible, and 0 if none can.
int ferry_impl_clang_for(const char *architecture);

#endif
