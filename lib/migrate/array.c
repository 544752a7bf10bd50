#include "migrate/array.h"

#include <stdlib.h>

#include "base/space.h"
#include "memory/buffers.h"
#include "memory/memory.h"
#include "migrate/merge.h"

enum { SOURCE_CHANGED = 1, TARGET_CHANGED = 2, BOTH_CHANGED = 3 };
enum { MAX_CHUNK = FERRY_IMPL_CHUNK_UNITS * WORD, CHUNKS_PER_THREAD = 128 };

// The buffers through which the host reads a part and its digests.
typedef struct {
    part *piece;
    void *in_space, *on_host; // The same, unless the space is a device.
    ferry_impl_buffer *borrowed;
} staging;

// Even when it fails, the caller must staging_close().
static ferry_status staging_open(staging *buffers, part *piece) {
    *buffers = (staging){.piece = piece};
    FERRY_TRY(
        ferry_impl_staging_borrow(&buffers->borrowed, piece->space, false, &buffers->in_space));
    buffers->on_host = buffers->in_space;
    if (!ferry_impl_is_device(piece->space)) return FERRY_OK;
    return ferry_impl_staging_borrow(&buffers->borrowed, piece->space, true, &buffers->on_host);
}

static ferry_status staging_close(const staging *buffers, ferry_status status) {
    ferry_impl_buffers_return(buffers->borrowed);
    return status;
}

// The chunks from `first` up to `end`.
typedef struct {
    size_t first, end;
} chunk_range;

// The part's chunks, `length` at a time.
#define FOR_EACH_RANGE(range, piece, length)                                            \
    for (chunk_range range = range_from(piece, 0, length); (range).first < (range).end; \
         (range) = range_from(piece, (range).end, length))

static chunk_range range_from(const part *piece, size_t first, size_t length) {
    const size_t chunks = part_chunks(piece);
    return (chunk_range){first, chunks - first < length ? chunks : first + length};
}

enum { DIGESTS_AT_ONCE = FERRY_IMPL_STAGING_BYTES / sizeof(ferry_impl_digest) };

static size_t chunks_at_once(const part *piece) {
    return FERRY_IMPL_STAGING_BYTES / part_chunk_size(piece);
}

static size_t offset_of(const part *piece, size_t chunk) { return chunk * part_chunk_size(piece); }

static size_t bytes_in(const part *piece, chunk_range range) {
    const size_t end = offset_of(piece, range.end);
    return (end < piece->size ? end : piece->size) - offset_of(piece, range.first);
}

static size_t chunk_bytes(const part *piece, size_t chunk) {
    return bytes_in(piece, (chunk_range){chunk, chunk + 1});
}

static char *original(const part *piece, size_t chunk) {
    return (char *)(uintptr_t)piece->objects->host + offset_of(piece, chunk);
}

static ferry_impl_digest digest_of(const part *piece, size_t chunk, const char *bytes) {
    return ferry_impl_digest_chunk(bytes, chunk_bytes(piece, chunk), piece->unit);
}

static int threads_for(chunk_range range) {
    const size_t useful = (range.end - range.first) / CHUNKS_PER_THREAD + 1;
    const int threads = ferry_host_space()->threads;
    return useful < (size_t)threads ? (int)useful : threads;
}

// Leaves the digests of the copy's chunks in `on_host`.
static ferry_status read_digests(const staging *buffers, chunk_range range) {
    const part *piece = buffers->piece;
    FERRY_TRY(ferry_impl_digest_array(piece->space, piece->base + offset_of(piece, range.first),
                                      bytes_in(piece, range), piece->unit, buffers->in_space));
    if (buffers->on_host == buffers->in_space) return FERRY_OK;
    return ferry_impl_transfer(ferry_host_space(), buffers->on_host, piece->space,
                               buffers->in_space,
                               (range.end - range.first) * sizeof(ferry_impl_digest));
}

// Where the host works on the copy's chunks: in the buffer, or in place if it can.
static char *staged(const staging *buffers, chunk_range range, size_t chunk) {
    const part *piece = buffers->piece;
    if (!ferry_impl_is_device(piece->space)) return piece->base + offset_of(piece, chunk);
    return (char *)buffers->on_host + offset_of(piece, chunk - range.first);
}

static ferry_status stage(const staging *buffers, chunk_range range, direction way) {
    const part *piece = buffers->piece;
    const size_t offset = offset_of(piece, range.first), bytes = bytes_in(piece, range);
    if (!ferry_impl_is_device(piece->space)) return FERRY_OK;
    return way == TO_HOST ? part_download(piece, offset, buffers->on_host, bytes)
                          : part_upload(piece, offset, buffers->on_host, bytes);
}

// Gaussian elimination over GF(2). Each row is the sum of the differences that `units` selects.
typedef struct {
    struct {
        ferry_impl_digest sum;
        uint64_t units;
    } rows[FERRY_IMPL_CHUNK_UNITS];
    size_t count;
} linear_system;

// No later row has the lowest bit of an earlier one, so one pass removes all that can be.
static void eliminate(const linear_system *system, ferry_impl_digest *sum, uint64_t *units) {
    for (size_t r = 0; r < system->count; r++) {
        const ferry_impl_digest row = system->rows[r].sum;
        if (!(*sum & row & -row)) continue;
        *sum ^= row;
        *units ^= system->rows[r].units;
    }
}

// If no unit was changed by both sides, each unit of the baseline is still held by one of them.
// This finds the choice that gives the baseline's digest, and fails if there is none.
static bool recover_baseline(const part *piece, size_t chunk, const char *a, const char *b,
                             char *baseline) {
    const size_t bytes = chunk_bytes(piece, chunk), unit = piece->unit;
    linear_system system;
    system.count = 0;
    for (size_t u = 0; u * unit < bytes; u++) {
        ferry_impl_digest sum =
            ferry_impl_digest_term(ferry_impl_digest_unit(a, bytes, unit, u), u) ^
            ferry_impl_digest_term(ferry_impl_digest_unit(b, bytes, unit, u), u);
        if (!sum) continue;
        uint64_t units = UINT64_C(1) << u;
        eliminate(&system, &sum, &units);
        if (!sum) return false;
        system.rows[system.count].sum = sum;
        system.rows[system.count++].units = units;
    }
    ferry_impl_digest rest = piece->digests[chunk] ^ digest_of(piece, chunk, a);
    uint64_t held_by_b = 0;
    eliminate(&system, &rest, &held_by_b);
    for (size_t at = 0; at < bytes; at += unit)
        memcpy(baseline + at, (held_by_b >> at / unit & 1 ? b : a) + at,
               bytes - at < unit ? bytes - at : unit);
    return rest == 0;
}

// A chunk's two sides. The baseline is not yet set.
static merge sides_of(const array_plan *plan, size_t chunk, char *copy) {
    char *host = original(plan->piece, chunk);
    return (merge){.object = plan->piece->objects,
                   .offset = offset_of(plan->piece, chunk),
                   .size = chunk_bytes(plan->piece, chunk),
                   .source = plan->way == TO_HOST ? copy : host,
                   .target = plan->way == TO_HOST ? host : copy};
}

// A fetch reads only those chunks of the original that kernels have changed.
static uint8_t classify(const array_plan *plan, size_t chunk, ferry_impl_digest copy) {
    const ferry_impl_digest baseline = plan->piece->digests[chunk];
    if (plan->way == TO_HOST && copy == baseline) return 0;
    const ferry_impl_digest host = digest_of(plan->piece, chunk, original(plan->piece, chunk));
    const ferry_impl_digest source = plan->way == TO_HOST ? copy : host;
    const ferry_impl_digest target = plan->way == TO_HOST ? host : copy;
    return (source != baseline ? SOURCE_CHANGED : 0) |
           (target != baseline && target != source ? TARGET_CHANGED : 0);
}

// Narrows a range to the chunks that have all of the `wanted` changes.
static chunk_range trim(const array_plan *plan, chunk_range range, int wanted) {
    while (range.first < range.end && (plan->changes[range.first] & wanted) != wanted)
        range.first++;
    while (range.first < range.end && (plan->changes[range.end - 1] & wanted) != wanted)
        range.end--;
    return range;
}

static bool any_has(const array_plan *plan, chunk_range range, int wanted) {
    range = trim(plan, range, wanted);
    return range.first < range.end;
}

static bool find_conflict(const array_plan *plan, size_t chunk, char *copy, size_t *offset,
                          bool *is_exact) {
    char baseline[MAX_CHUNK];
    merge versions = sides_of(plan, chunk, copy);
    versions.baseline = baseline;
    *is_exact = recover_baseline(plan->piece, chunk, versions.source, versions.target, baseline);
    if (*is_exact) return merge_find_conflict(&versions, offset);
    size_t at = 0;
    while (at + 1 < versions.size && versions.source[at] == versions.target[at]) at++;
    *offset = versions.offset + at - at % plan->piece->unit;
    return true;
}

static ferry_status check_merges(array_plan *plan, const staging *buffers, chunk_range range) {
    FERRY_TRY(stage(buffers, range, TO_HOST));
    size_t first = range.end;
#pragma omp parallel for num_threads(threads_for(range)) reduction(min : first)
    for (size_t c = range.first; c < range.end; c++) {
        size_t offset;
        bool is_exact;
        if (c < first && plan->changes[c] == BOTH_CHANGED &&
            find_conflict(plan, c, staged(buffers, range, c), &offset, &is_exact))
            first = c;
    }
    plan->has_conflict =
        first < range.end && find_conflict(plan, first, staged(buffers, range, first),
                                           &plan->conflict, &plan->conflict_is_exact);
    return FERRY_OK;
}

static ferry_status compare_sides(array_plan *plan, const staging *buffers) {
    const part *piece = plan->piece;
    const ferry_impl_digest *digests = buffers->on_host;
    FOR_EACH_RANGE(range, piece, DIGESTS_AT_ONCE) {
        FERRY_TRY(read_digests(buffers, range));
#pragma omp parallel for num_threads(threads_for(range))
        for (size_t c = range.first; c < range.end; c++)
            plan->changes[c] = classify(plan, c, digests[c - range.first]);
        plan->source_has_changed |= any_has(plan, range, SOURCE_CHANGED);
    }
    FOR_EACH_RANGE(range, piece, chunks_at_once(piece)) {
        const size_t length = range.end - range.first;
        if (!plan->has_conflict && memchr(plan->changes + range.first, BOTH_CHANGED, length))
            FERRY_TRY(check_merges(plan, buffers, trim(plan, range, BOTH_CHANGED)));
    }
    return FERRY_OK;
}

ferry_status array_plan_make(array_plan *plan, part *piece, direction way) {
    *plan = (array_plan){.piece = piece, .way = way, .changes = malloc(part_chunks(piece))};
    if (!plan->changes) return out_of_memory();
    staging buffers;
    const ferry_status status = staging_open(&buffers, piece);
    return staging_close(&buffers, status == FERRY_OK ? compare_sides(plan, &buffers) : status);
}

// Without a list of changes, every chunk is new.
static int changes_of(const array_plan *plan, size_t chunk) {
    return plan->changes ? plan->changes[chunk] : SOURCE_CHANGED;
}

static void merge_chunk(const array_plan *plan, size_t chunk, merge versions) {
    char baseline[MAX_CHUNK];
    versions.baseline = baseline;
    if (!recover_baseline(plan->piece, chunk, versions.source, versions.target, baseline)) return;
    merge_apply(&versions);
    plan->piece->digests[chunk] = digest_of(plan->piece, chunk, versions.source);
}

// Copies runs of chunks at once, which lets memcpy() use its fastest way.
static void move_chunks(const array_plan *plan, chunk_range range, char *copy, bool fills_gaps) {
    for (size_t c = range.first, end; c < range.end; c = end) {
        const merge versions = sides_of(plan, c, copy + offset_of(plan->piece, c - range.first));
        const int changes = changes_of(plan, c);
        end = c + 1;
        if (changes == BOTH_CHANGED) merge_chunk(plan, c, versions);
        if (changes != SOURCE_CHANGED && !fills_gaps) continue;
        while (end < range.end && changes_of(plan, end) == changes) end++;
        memcpy(versions.target, versions.source, bytes_in(plan->piece, (chunk_range){c, end}));
    }
}

// Threads fill or empty a pinned buffer faster than a driver reads or writes pageable memory.
static ferry_status move_range(const array_plan *plan, const staging *buffers, chunk_range range) {
    const bool reads_copy =
        plan->way == TO_HOST || (plan->changes && any_has(plan, range, TARGET_CHANGED));
    const bool fills_gaps = !reads_copy && ferry_impl_is_device(plan->piece->space);
    if (reads_copy) FERRY_TRY(stage(buffers, range, TO_HOST));
    const int threads = threads_for(range);
    const size_t length = range.end - range.first;
#pragma omp parallel for num_threads(threads)
    for (int t = 0; t < threads; t++) {
        const chunk_range share = {range.first + length * t / threads,
                                   range.first + length * (t + 1) / threads};
        move_chunks(plan, share, staged(buffers, range, share.first), fills_gaps);
    }
    return plan->way == TO_SPACE ? stage(buffers, range, TO_SPACE) : FERRY_OK;
}

// The sides now agree on the chunks that were copied, and the space digests them faster.
static ferry_status update_baseline(const array_plan *plan, const staging *buffers,
                                    chunk_range range) {
    const ferry_impl_digest *digests = buffers->on_host;
    FERRY_TRY(read_digests(buffers, range));
#pragma omp parallel for num_threads(threads_for(range))
    for (size_t c = range.first; c < range.end; c++)
        if (changes_of(plan, c) == SOURCE_CHANGED)
            plan->piece->digests[c] = digests[c - range.first];
    return FERRY_OK;
}

static ferry_status move_changes(const array_plan *plan, const staging *buffers) {
    const part *piece = plan->piece;
    FOR_EACH_RANGE(whole, piece, chunks_at_once(piece)) {
        const chunk_range range = plan->changes ? trim(plan, whole, SOURCE_CHANGED) : whole;
        if (range.first < range.end) FERRY_TRY(move_range(plan, buffers, range));
    }
    FOR_EACH_RANGE(whole, piece, piece->digests ? DIGESTS_AT_ONCE : 0) {
        const chunk_range range = plan->changes ? trim(plan, whole, SOURCE_CHANGED) : whole;
        if (range.first < range.end) FERRY_TRY(update_baseline(plan, buffers, range));
    }
    return FERRY_OK;
}

ferry_status array_plan_run(const array_plan *plan) {
    if (!plan->source_has_changed) return FERRY_OK;
    staging buffers;
    const ferry_status status = staging_open(&buffers, plan->piece);
    return staging_close(&buffers, status == FERRY_OK ? move_changes(plan, &buffers) : status);
}

ferry_status array_send(part *piece) {
    return array_plan_run(
        &(array_plan){.piece = piece, .way = TO_SPACE, .source_has_changed = true});
}

static ferry_status compare_digests(const staging *buffers, bool *has_changed) {
    const part *piece = buffers->piece;
    FOR_EACH_RANGE(range, piece, DIGESTS_AT_ONCE) {
        FERRY_TRY(read_digests(buffers, range));
        *has_changed |= memcmp(buffers->on_host, piece->digests + range.first,
                               (range.end - range.first) * sizeof *piece->digests) != 0;
    }
    return FERRY_OK;
}

ferry_status array_has_changed(part *piece, bool *has_changed) {
    staging buffers;
    *has_changed = false;
    const ferry_status status = staging_open(&buffers, piece);
    return staging_close(&buffers,
                         status == FERRY_OK ? compare_digests(&buffers, has_changed) : status);
}
