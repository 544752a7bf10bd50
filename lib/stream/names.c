#include "stream/names.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

// More than a driver's queue holds. Were a tag reused too soon, only a message would be wrong.
enum { REMEMBERED_NAMES = 2048, LABEL_CAPACITY = 120, FULL_NAME_CAPACITY = 640 };

typedef struct {
    const ferry_impl_kernel *kernel;
    ferry_impl_site site;
    char label[LABEL_CAPACITY];
} launch_name;

static pthread_mutex_t launch_names_lock = PTHREAD_MUTEX_INITIALIZER;
static launch_name launch_names[REMEMBERED_NAMES + 1]; // By tag.
static _Thread_local char blamed_name[FULL_NAME_CAPACITY];

uint16_t ferry_impl_tag_launch(const ferry_impl_launch *launch, ferry_impl_kernel *kernel) {
    static uint16_t newest;
    const char *label = launch->label ? launch->label : "";
    pthread_mutex_lock(&launch_names_lock);
    launch_name *name = &launch_names[kernel->last_tag];
    if (name->kernel != kernel || strncmp(name->label, label, LABEL_CAPACITY - 1) != 0) {
        kernel->last_tag = newest = newest % REMEMBERED_NAMES + 1;
        name = &launch_names[newest];
        name->kernel = kernel;
        name->site = launch->site;
        snprintf(name->label, sizeof name->label, "%s", label);
    }
    const uint16_t tag = kernel->last_tag;
    pthread_mutex_unlock(&launch_names_lock);
    return tag;
}

static void spell_name(ferry_impl_site site, const char *label, char text[FULL_NAME_CAPACITY]) {
    static const char *const patterns[] = {
        [FERRY_IMPL_PATTERN_FOR] = "FERRY_PARALLEL_FOR",
        [FERRY_IMPL_PATTERN_REDUCE] = "FERRY_PARALLEL_REDUCE",
        [FERRY_IMPL_PATTERN_SCAN] = "FERRY_PARALLEL_SCAN",
        [FERRY_IMPL_PATTERN_TEAMS] = "FERRY_PARALLEL_TEAMS",
        [FERRY_IMPL_PATTERN_FUSED] = "FERRY_FUSED",
        [FERRY_IMPL_PATTERN_KERNEL] = "kernel",
    };
    const bool has_label = label && label[0];
    snprintf(text, FULL_NAME_CAPACITY, "%s:%d: %s%s%s%s", site.file, site.line,
             patterns[site.pattern], has_label ? " '" : "", has_label ? label : "",
             has_label ? "'" : "");
}

static void blame(ferry_impl_site site, const char *label) {
    const size_t length = strlen(blamed_name);
    if (length > 0 && strncmp(ferry_last_error(), blamed_name, length) == 0) return;
    spell_name(site, label, blamed_name);
    ferry_impl_set_error("%s: %s", blamed_name, ferry_last_error());
}

static launch_name name_of_tag(uint16_t tag) {
    pthread_mutex_lock(&launch_names_lock);
    const launch_name name = launch_names[tag <= REMEMBERED_NAMES ? tag : 0];
    pthread_mutex_unlock(&launch_names_lock);
    return name;
}

void ferry_impl_blame_launch(const ferry_impl_launch *launch) {
    blame(launch->site, launch->label);
}

void ferry_impl_blame_tag(uint16_t tag) {
    const launch_name name = name_of_tag(tag);
    if (!name.kernel) return;
    if (name.kernel->traits.recurses && name.kernel->code->space->backend->is_gpu)
        ferry_impl_set_error("%s. It recurses, so it may have overflowed its stack; recurse less "
                             "deeply, or set LIBOMPTARGET_STACK_SIZE to more bytes",
                             ferry_last_error());
    blame(name.site, name.label);
}

void ferry_impl_also_suspect(uint16_t tag) {
    const launch_name name = name_of_tag(tag);
    char text[FULL_NAME_CAPACITY];
    if (!name.kernel) return;
    spell_name(name.site, name.label, text);
    ferry_impl_set_error("%s. The cause may also be %s, on another stream", ferry_last_error(),
                         text);
}
