// The libraries and objects that the linker reads for a module.
#ifndef FERRY_LIB_MODULE_LINKED_H
#define FERRY_LIB_MODULE_LINKED_H

#include "module/compile.h"

// If the user's options can bring in such files, has the linker list them in `folder`.
void ferry_impl_ask_for_linked_files(const ferry_impl_request *request, const char *folder,
                                     ferry_impl_words *command);

// Adds them to the compilation, with the names under which a new file could hide one.
ferry_status ferry_impl_list_linked_files(const ferry_impl_request *request, const char *folder,
                                          ferry_impl_compilation *compilation);

#endif
