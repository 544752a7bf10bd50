/** @file
 *  Kernels that are compiled while the program runs, and cached on disk. */
#ifndef FERRY_IMPL_PUBLIC_MODULE_H
#define FERRY_IMPL_PUBLIC_MODULE_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/space.h>

/** Compiled C that shares the program's spaces and views. It stays loaded for the life of the
 *  process. */
typedef const struct ferry_impl_loaded_module *ferry_module;

/** What to compile. Zero every field that you do not set. */
typedef struct {
    const char *text; /**< The source, or NULL to read the file at `path`. */
    const char *path; /**< With `text`, only a name for messages, and it may be NULL. */
    const char *const *options; /**< Compiler arguments, one each, ending in NULL; or NULL. */
} ferry_source;

/** A generic function type. Cast it to the function's own type to call it. */
typedef void ferry_function(void);

/** Compiles @p source, unless the cache has it, and loads it. A module for a device runs on every
 *  space; one for the host or serial space compiles faster, and runs on those two. Loading the same
 *  code again gives the same module.
 *  @retval FERRY_ERR_COMPILE The compiler rejected it; ferry_module_log() has all that it said.
 *  @retval FERRY_ERR_STATE It has to be compiled, and this machine lacks the tools.
 *  @retval FERRY_ERR_IO The source cannot be read, or the cache's folder is refused. */
FERRY_IMPL_API ferry_status ferry_module_load(ferry_module *module, ferry_space space,
                                              const ferry_source *source);

/** Looks up a function that @p module defines and that is not `static`.
 *  @retval FERRY_ERR_ARGUMENT There is none of that name. */
FERRY_IMPL_API ferry_status ferry_module_find(ferry_module module, const char *name,
                                              ferry_function **function);

/** Fills the cache, so that ferry_module_load() needs no compiler on a machine with
 *  @p architecture: "host", "emulated", or a GPU architecture such as "sm_90" or "gfx90a". For a
 *  machine with different GPUs, list them all, as in "sm_80,sm_90". It needs neither the GPU nor
 *  ferry_init(). It fails as ferry_module_load() does, and also when the cache cannot keep the
 *  result.
 *  @retval FERRY_ERR_SPACE This build of Ferry cannot run on that architecture. */
FERRY_IMPL_API ferry_status ferry_module_precompile(const char *architecture,
                                                    const ferry_source *source);

/** The compiler's errors and warnings from this thread's latest ferry_module_load() or
 *  ferry_module_precompile(), or NULL if that ran no compiler. The text is valid until the thread's
 *  next such call. */
FERRY_IMPL_API const char *ferry_module_log(void);

#endif
