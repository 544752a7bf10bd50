// FERRY_HISTOGRAM. Each team counts one part of the samples in scratch, if the bins fit there, and
// then adds its counts to the result.
#include <math.h>

#include "words.h"

enum {
    HISTOGRAM_TEAM = 256,
    HISTOGRAM_BATCH = FERRY_IMPL_PACKED_WORDS, // Samples that a thread loads at once.
    HISTOGRAM_PARTS = 4, // For each multiprocessor.
    MOST_SCRATCH_BINS = 11 * 1024,
    SAMPLES_PER_SCRATCH_BIN = 16, // In one part, or adding up the parts would take longer.
    LONGEST_HISTOGRAM_PART = 1 << 30, // For 32-bit counters.
};

__extension__ typedef unsigned __int128 double_word;

// Narrow integers span at most 2^32, and small ones also have at most four bytes.
typedef enum { SMALL_INTEGERS, NARROW_INTEGERS, WIDE_INTEGERS, REAL_NUMBERS } binning_rule;

// Integers take the bin floor(offset * bins / width). That ratio is `whole` + `fraction` / 2^64,
// rounded up, which is exact for a width of at most 2^32 and otherwise at most one bin too high.
typedef struct {
    int64_t rule, bins;
    uint64_t sign; // The sign bit of a signed sample. Flipping it makes the order unsigned.
    uint64_t least, last_offset; // The samples that count, after that flip.
    uint64_t skipped; // The offset of `least` from the lower bound.
    uint64_t width_less_one, whole, fraction;
    double lower, upper;
    double unit; // A power of two that keeps the next three within a double's range.
    double origin, width, scale;
    int64_t last_negative_bin;
} binning;

FERRY_IMPL_INLINE bool bin_narrow_integer(const binning *rule, uint64_t bits, bool is_small,
                                          int64_t *bin) {
    const uint64_t offset = (bits ^ rule->sign) - rule->least;
    const uint64_t narrow = (uint32_t)offset + (uint32_t)rule->skipped;
    const uint64_t carry = narrow * (uint32_t)rule->fraction >> 32;
    *bin = (uint32_t)narrow * (uint32_t)rule->whole +
           (uint32_t)((narrow * (rule->fraction >> 32) + carry) >> 32);
    return is_small ? (uint32_t)offset <= (uint32_t)rule->last_offset : offset <= rule->last_offset;
}

FERRY_IMPL_INLINE bool bin_wide_integer(const binning *rule, uint64_t bits, int64_t *bin) {
    const uint64_t counted = (bits ^ rule->sign) - rule->least, offset = counted + rule->skipped;
    const uint64_t guess =
        offset * rule->whole + (uint64_t)((double_word)offset * rule->fraction >> 64);
    const bool is_high = (double_word)guess * rule->width_less_one + guess >
                         (double_word)offset * (uint64_t)rule->bins;
    *bin = (int64_t)(guess - is_high);
    return counted <= rule->last_offset;
}

// The scale is rounded up too, so a sample on an edge is never put in the bin below.
FERRY_IMPL_INLINE bool bin_real_number(const binning *rule, double sample, int64_t *bin) {
    const bool is_inside = sample >= rule->lower && sample < rule->upper;
    const double offset = is_inside ? sample * rule->unit - rule->origin : 0,
                 bins = (double)rule->bins;
    const double guess = __builtin_floor(offset * rule->scale);
    // Between wide bounds, a small negative sample's offset is rounded to that of zero.
    const int64_t last = sample < 0 ? rule->last_negative_bin : rule->bins - 1;
    *bin = ferry_impl_least((int64_t)guess - (guess * rule->width > offset * bins), last);
    return is_inside;
}

FERRY_IMPL_INLINE double sample_as_double(ferry_impl_sequence samples, uint64_t bits,
                                          uint64_t sign) {
    if (samples.kind != 'f') return sign ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
    const union {
        uint64_t bits;
        float single;
        double full;
    } sample = {bits};
    return samples.size == 4 ? (double)sample.single : sample.full;
}

FERRY_IMPL_INLINE void add_to_count(ferry_impl_sequence counts, int64_t bin, uint32_t amount) {
    void *count = ferry_impl_item_at(counts, bin);
    if (counts.size == 4)
        FERRY_ATOMIC_ADD((uint32_t *)count, amount);
    else
        FERRY_ATOMIC_ADD((uint64_t *)count, amount);
}

typedef struct {
    ferry_impl_sequence counts, samples;
    binning rule;
    int64_t part_length, scratch_bins;
} histogram_job;

FERRY_IMPL_INLINE void count_batch(const histogram_job *job, uint32_t *counters,
                                   const uint64_t *bits, int present, binning_rule rule,
                                   bool in_scratch) {
    FERRY_IMPL_UNROLL_ON_GPU
    for (int n = 0; n < HISTOGRAM_BATCH; n++) {
        int64_t bin = 0;
        const bool counts =
            rule <= NARROW_INTEGERS
                ? bin_narrow_integer(&job->rule, bits[n], rule == SMALL_INTEGERS, &bin)
            : rule == WIDE_INTEGERS
                ? bin_wide_integer(&job->rule, bits[n], &bin)
                : bin_real_number(&job->rule,
                                  sample_as_double(job->samples, bits[n], job->rule.sign), &bin);
        if (in_scratch) // One more counter takes the rest, which spares a branch.
            ferry_impl_tally(
                &counters[counts && n < present ? (uint32_t)bin : (uint32_t)job->scratch_bins]);
        else if (counts && n < present)
            add_to_count(job->counts, bin, 1);
    }
}

FERRY_IMPL_INLINE void count_part(const histogram_job *job, ferry_team team, int64_t part,
                                  uint32_t *counters, binning_rule rule, bool in_scratch) {
    const int threads = FERRY_IMPL_GPU_PASS ? HISTOGRAM_TEAM : 1;
    const int64_t begin = part * job->part_length;
    const int64_t end = ferry_impl_least(begin + job->part_length, job->samples.length);
    int64_t next = begin;
    if (FERRY_IMPL_GPU_PASS && in_scratch && ferry_impl_can_load_packed(job->samples)) {
        for (; next + HISTOGRAM_BATCH * threads <= end; next += HISTOGRAM_BATCH * threads) {
            uint64_t bits[HISTOGRAM_BATCH];
            ferry_impl_load_packed(bits, job->samples, next, ferry_team_rank(team), threads);
            count_batch(job, counters, bits, HISTOGRAM_BATCH, rule, in_scratch);
        }
    }
    for (int64_t first = next + ferry_team_rank(team); first < end;
         first += HISTOGRAM_BATCH * threads) {
        const ferry_impl_strided_words words =
            ferry_impl_words_of(job->samples, first, end, threads, HISTOGRAM_BATCH);
        uint64_t bits[HISTOGRAM_BATCH];
        ferry_impl_load_words(bits, HISTOGRAM_BATCH, words, (int)job->samples.size);
        count_batch(job, counters, bits, words.present, rule, in_scratch);
    }
}

static void launch_histogram(ferry_impl_call *call, const histogram_job job) {
    FERRY_PARALLEL_TEAMS(
        call->space,
        FERRY_RANGE(part, 0, ferry_impl_divide_up(job.samples.length, job.part_length)),
        FERRY_TEAM(team), FERRY_TEAM_SIZE(HISTOGRAM_TEAM),
        FERRY_SCRATCH(uint32_t, counters, job.scratch_bins + 1), FERRY_IMPL_PART_OF(call)) {
        FERRY_TEAM_FOR(team, FERRY_RANGE(bin, 0, job.scratch_bins)) {
            counters.data[bin] = 0;
        }
        ferry_team_barrier(team);
        if (job.scratch_bins == 0)
            count_part(&job, team, part, NULL, (binning_rule)job.rule.rule, false);
        else if (job.rule.rule == SMALL_INTEGERS)
            count_part(&job, team, part, counters.data, SMALL_INTEGERS, true);
        else if (job.rule.rule == NARROW_INTEGERS)
            count_part(&job, team, part, counters.data, NARROW_INTEGERS, true);
        else if (job.rule.rule == WIDE_INTEGERS)
            count_part(&job, team, part, counters.data, WIDE_INTEGERS, true);
        else
            count_part(&job, team, part, counters.data, REAL_NUMBERS, true);
        ferry_team_barrier(team);
        FERRY_TEAM_FOR(team, FERRY_RANGE(bin, 0, job.scratch_bins)) {
            if (counters.data[bin] > 0) add_to_count(job.counts, bin, counters.data[bin]);
        }
    }
}

// Returns false if no value of the samples' type lies between the bounds.
static bool plan_integer_bins(binning *rule, int size, long double lower, long double upper) {
    const long double lowest = -(long double)rule->sign, highest = lowest + ldexpl(1, 8 * size) - 1;
    const long double least = fmaxl(lower, lowest), greatest = fminl(upper - 1, highest);
    if (least > greatest) return false;
    rule->least = (uint64_t)(least - lowest);
    rule->last_offset = (uint64_t)(greatest - least);
    rule->skipped = (uint64_t)(least - lower);
    rule->width_less_one = (uint64_t)(upper - 1 - lower);
    const double_word width = (double_word)rule->width_less_one + 1, bins = (uint64_t)rule->bins;
    rule->whole = (uint64_t)(bins / width);
    rule->fraction = (uint64_t)(((bins % width << 64) + width - 1) / width);
    rule->rule = (rule->width_less_one | (uint64_t)rule->bins) >> 32 ? WIDE_INTEGERS
                 : size > 4                                          ? NARROW_INTEGERS
                                                                     : SMALL_INTEGERS;
    return true;
}

static void plan_real_bins(binning *rule) {
    const double span = rule->upper - rule->lower, bins = (double)rule->bins;
    rule->unit = span > 0x1p900 ? 0x1p-200 : span < 0x1p-900 ? 0x1p200 : 1;
    rule->origin = rule->lower * rule->unit;
    rule->width = rule->upper * rule->unit - rule->origin;
    rule->scale = bins / rule->width * (1 + 0x1p-50);
    const long double zero_edge = ceill(-(long double)rule->origin * bins / rule->width);
    rule->last_negative_bin = (int64_t)fminl(fmaxl(zero_edge, 1), bins) - 1;
}

// Returns false if no sample can be counted.
static bool plan_bins(ferry_impl_call *call, histogram_job *job, long double lower,
                      long double upper) {
    const ferry_impl_sequence samples = job->samples;
    binning *rule = &job->rule;
    *rule = (binning){.rule = REAL_NUMBERS,
                      .bins = job->counts.length,
                      .sign = samples.kind == 'i' ? UINT64_C(1) << (8 * samples.size - 1) : 0,
                      .lower = (double)lower,
                      .upper = (double)upper};
    const bool has_whole_bounds = floorl(lower) == lower && floorl(upper) == upper &&
                                  fmaxl(-lower, upper) <= 0x1p64L && upper - 1 - lower < 0x1p64L;
    if (samples.kind != 'f' && has_whole_bounds && lower < upper)
        return plan_integer_bins(rule, (int)samples.size, lower, upper);
    if (!(rule->lower < rule->upper) || !isfinite(rule->lower) || !isfinite(rule->upper))
        ferry_impl_call_fail(
            call, FERRY_ERR_ARGUMENT,
            "cannot divide [%Lg, %Lg) into bins; give finite bounds, the lower first", lower,
            upper);
    else
        plan_real_bins(rule);
    return call->status == FERRY_OK;
}

static void plan_histogram_parts(const ferry_impl_call *call, histogram_job *job) {
    const int64_t batch = HISTOGRAM_BATCH * HISTOGRAM_TEAM, length = job->samples.length;
    job->scratch_bins = job->counts.length <= MOST_SCRATCH_BINS ? job->counts.length : 0;
    const int64_t parts = ferry_impl_call_parts(
        call, length, 2 * batch + SAMPLES_PER_SCRATCH_BIN * job->scratch_bins, HISTOGRAM_PARTS);
    job->part_length = ferry_impl_least(ferry_impl_divide_up(length, parts * batch) * batch,
                                        LONGEST_HISTOGRAM_PART);
}

ferry_status ferry_impl_histogram(ferry_impl_sequence counts, ferry_impl_sequence samples,
                                  long double lower, long double upper) {
    ferry_impl_call call = ferry_impl_call_begin("FERRY_HISTOGRAM");
    histogram_job job = {.counts = ferry_impl_call_writes(&call, counts)};
    job.samples = ferry_impl_call_reads(&call, samples);
    ferry_impl_call_spans(&call, counts, 0, samples.length);
    if (counts.length == 0)
        ferry_impl_call_fail(&call, FERRY_ERR_SHAPE,
                             "'%s' is empty; give it an element for each bin",
                             ferry_impl_label_of(counts));
    const bool can_count =
        call.status == FERRY_OK && plan_bins(&call, &job, lower, upper) && samples.length > 0;
    if (can_count) {
        plan_histogram_parts(&call, &job);
        ferry_impl_call_expect_scratch(&call, (job.scratch_bins + 1) * (int64_t)sizeof(uint32_t));
    }
    ferry_impl_call_zero(&call, counts);
    if (can_count && call.status == FERRY_OK) launch_histogram(&call, job);
    return ferry_impl_call_end(&call);
}
