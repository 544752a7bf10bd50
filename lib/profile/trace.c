#include "profile/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/replace_file.h"
#include "base/space.h"

// A viewer cannot open much more than this.
enum { MOST_TRACE_RECORDS = 1 << 21, FIRST_TRACE_RECORDS = 1 << 12 };

typedef struct {
    const ferry_impl_activity *activity; // NULL for a space's memory.
    ferry_space space;
    int64_t time, amount; // A duration, or bytes.
    pid_t thread;
} trace_record;

static struct {
    pthread_mutex_t lock;
    atomic_bool is_open;
    char path[2 * PATH_MAX];
    trace_record *records;
    size_t count, capacity, dropped;
} profile_trace = {.lock = PTHREAD_MUTEX_INITIALIZER};

// The program may change its directory before it exits.
static ferry_status place_trace(const char *path, bool has_peers) {
    char folder[PATH_MAX] = "", process[24] = "";
    if (path[0] != '/' && !getcwd(folder, sizeof folder)) return ferry_impl_write_failure(errno);
    const char *mark = strstr(path, "%p");
    const char *cut = mark ? mark : strrchr(path, '.');
    if (mark || has_peers)
        snprintf(process, sizeof process, "%s%ld", mark ? "" : ".", (long)getpid());
    const int length =
        snprintf(profile_trace.path, sizeof profile_trace.path, "%s%s%.*s%s%s", folder,
                 folder[0] ? "/" : "", (int)(cut - path), path, process, mark ? cut + 2 : cut);
    return length < PATH_MAX ? FERRY_OK : ferry_impl_write_failure(ENAMETOOLONG);
}

static ferry_status check_trace_is_writable(char *path) {
    struct stat existing;
    if (stat(path, &existing) == 0) {
        if (S_ISDIR(existing.st_mode)) return ferry_impl_write_failure(EISDIR);
        if (access(path, W_OK) != 0) return ferry_impl_write_failure(errno);
        if (!S_ISREG(existing.st_mode)) return FERRY_OK;
    }
    char *name = strrchr(path, '/') + 1;
    const char first = *name;
    *name = '\0';
    const int error = access(path, W_OK | X_OK) == 0 ? 0 : errno;
    *name = first;
    return error ? ferry_impl_write_failure(error) : FERRY_OK;
}

ferry_status ferry_impl_trace_open(const char *path, bool has_peers) {
    if (place_trace(path, has_peers) != FERRY_OK ||
        check_trace_is_writable(profile_trace.path) != FERRY_OK)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "FERRY_PROFILE: cannot write '%s': %s", path,
                          ferry_last_error());
    profile_trace.is_open = true;
    return FERRY_OK;
}

static bool make_trace_room(void) {
    if (profile_trace.count < profile_trace.capacity) return true;
    const size_t capacity = profile_trace.count ? 2 * profile_trace.count : FIRST_TRACE_RECORDS;
    trace_record *records = capacity <= MOST_TRACE_RECORDS
                                ? realloc(profile_trace.records, capacity * sizeof *records)
                                : NULL;
    if (!records) return false;
    profile_trace.records = records;
    profile_trace.capacity = capacity;
    return true;
}

static void add_trace_record(trace_record record) {
    static _Thread_local pid_t thread;
    if (!profile_trace.is_open) return;
    record.thread = thread ? thread : (thread = gettid());
    pthread_mutex_lock(&profile_trace.lock);
    if (make_trace_room())
        profile_trace.records[profile_trace.count++] = record;
    else
        profile_trace.dropped++;
    pthread_mutex_unlock(&profile_trace.lock);
}

void ferry_impl_trace_interval(const ferry_impl_activity *activity, int64_t start,
                               int64_t duration) {
    add_trace_record((trace_record){activity, activity->space, start, duration, 0});
}

void ferry_impl_trace_memory(ferry_space space, int64_t time, int64_t bytes) {
    add_trace_record((trace_record){NULL, space, time, bytes, 0});
}

// The length of the well-formed UTF-8 character at `text`, or 0.
static int utf8_length(const unsigned char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80) return 1;
    if (*text < 0xc0 || *text > 0xf4) return 0;
    const int length = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    uint32_t code = *text & (0x7fU >> length);
    for (int n = 1; n < length; n++) {
        if ((text[n] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[n] & 0x3fU);
    }
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

static void write_trace_string(FILE *file, const char *string) {
    fputc('"', file);
    for (const unsigned char *text = (const unsigned char *)string; *text;) {
        const int length = utf8_length(text);
        if (length == 0 || *text < ' ')
            fprintf(file, "\\u%04x", length ? *text : 0xfffdU);
        else if (*text == '"' || *text == '\\')
            fprintf(file, "\\%c", *text);
        else
            fwrite(text, 1, (size_t)length, file);
        text += length ? length : 1;
    }
    fputc('"', file);
}

// With integers, because the program's locale may write a decimal comma.
static void write_trace_time(FILE *file, const char *key, int64_t nanoseconds) {
    fprintf(file, ",\"%s\":%" PRId64 ".%03d", key, nanoseconds / 1000, (int)(nanoseconds % 1000));
}

static void write_trace_record(FILE *file, const trace_record *record, long process) {
    static const char *const categories[] = {
        [FERRY_IMPL_EVENT_FOR] = "for",   [FERRY_IMPL_EVENT_REDUCE] = "reduce",
        [FERRY_IMPL_EVENT_SCAN] = "scan", [FERRY_IMPL_EVENT_COPY] = "copy",
        [FERRY_IMPL_EVENT_WAIT] = "wait", [FERRY_IMPL_EVENT_REGION] = "region"};
    const ferry_impl_activity *activity = record->activity;
    fprintf(file, ",\n{\"pid\":%ld,\"tid\":%ld", process, (long)record->thread);
    write_trace_time(file, "ts", record->time);
    if (!activity) {
        fprintf(file, ",\"ph\":\"C\",\"name\":\"memory on %s\",\"args\":{\"bytes\":%" PRId64 "}}",
                record->space->name, record->amount);
        return;
    }
    write_trace_time(file, "dur", record->amount);
    fprintf(file, ",\"ph\":\"X\",\"cat\":\"%s\",\"name\":", categories[activity->kind]);
    write_trace_string(file, activity->name);
    fputs(",\"args\":{", file);
    if (record->space) fprintf(file, "\"space\":\"%s\"", record->space->name);
    if (activity->source_space) fprintf(file, ",\"from\":\"%s\"", activity->source_space->name);
    fputs("}}", file);
}

static ferry_status write_trace(FILE *file, void *context) {
    (void)context;
    const long process = (long)getpid();
    fprintf(file,
            "{\"traceEvents\":[\n{\"pid\":%ld,\"ph\":\"M\",\"name\":\"process_name\","
            "\"args\":{\"name\":",
            process);
    write_trace_string(file, program_invocation_short_name);
    fputs("}}", file);
    for (size_t n = 0; n < profile_trace.count; n++)
        write_trace_record(file, &profile_trace.records[n], process);
    fputs("\n]}\n", file);
    return ferror(file) ? ferry_impl_write_failure(errno) : FERRY_OK;
}

void ferry_impl_trace_close(void) {
    if (!atomic_exchange(&profile_trace.is_open, false)) return;
    pthread_mutex_lock(&profile_trace.lock);
    if (ferry_impl_replace_file(profile_trace.path, write_trace, NULL) != FERRY_OK)
        ferry_impl_warn("cannot write the trace '%s': %s", profile_trace.path, ferry_last_error());
    else if (profile_trace.dropped > 0)
        ferry_impl_warn("the trace '%s' holds the first %zu events and lacks %zu; trace a shorter "
                        "run to see them all",
                        profile_trace.path, profile_trace.count, profile_trace.dropped);
    else
        ferry_impl_warn("wrote the trace '%s'", profile_trace.path);
    pthread_mutex_unlock(&profile_trace.lock);
}
