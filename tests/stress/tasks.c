#include "stress/tasks.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"

enum { N = TASK_LENGTH, ROWS = 6, COLUMNS = N / ROWS };

static _Thread_local ferry_status kept_status;

static void keep_status(ferry_status status, const char *message, void *context) {
    (void)message, (void)context;
    kept_status = status;
}

void keep_launch_errors(void) { ferry_set_error_handler(keep_status, NULL); }

ferry_status launch_status(void) {
    const ferry_status status = kept_status;
    kept_status = FERRY_OK;
    return status;
}

static integers wrapped(int64_t *elements) {
    integers view = {0};
    FERRY_VIEW_WRAP(&view, ferry_host_space(), elements, N);
    return view;
}

static integers slice(integers whole, int64_t begin, int64_t end, int64_t step) {
    integers part = {0};
    FERRY_SUBVIEW(&part, whole, FERRY_SLICE(begin, end, step));
    return part;
}

static ferry_status create_random(integers *view, ferry_space where, random_state *random) {
    int64_t elements[N];
    for (int i = 0; i < N; i++) elements[i] = random_between(random, 0, TASK_KEYS - 1);
    FERRY_TRY(FERRY_VIEW_CREATE(view, where, "task", N, FERRY_UNINITIALIZED));
    const integers source = wrapped(elements);
    return FERRY_COPY(*view, source);
}

ferry_status task_data_create(task_data *data, ferry_space where, uint64_t seed) {
    random_state random = {seed};
    *data = (task_data){.space = where, .answer = -1};
    FERRY_TRY(create_random(&data->in, where, &random));
    return create_random(&data->out, where, &random);
}

void task_data_destroy(task_data *data) {
    FERRY_VIEW_DESTROY(&data->in);
    FERRY_VIEW_DESTROY(&data->out);
}

static uint64_t mix_in(uint64_t digest, integers view) {
    int64_t elements[N];
    const integers copy = wrapped(elements);
    if (FERRY_COPY(copy, view) != FERRY_OK) return 0;
    for (int i = 0; i < N; i++)
        digest = random_bits(&(random_state){digest + (uint64_t)elements[i]});
    return digest;
}

uint64_t task_data_digest(const task_data *data) {
    return mix_in(mix_in((uint64_t)data->answer << 32, data->in), data->out);
}

uint64_t task_outcome(const task *which, ferry_space where, uint64_t seed) {
    task_data data;
    const bool has_run =
        task_data_create(&data, where, seed) == FERRY_OK && which->run(&data) == FERRY_OK;
    if (!has_run) fprintf(stderr, "%s: %s\n", which->name, ferry_last_error());
    const uint64_t digest = has_run ? task_data_digest(&data) : 0;
    task_data_destroy(&data);
    return digest;
}

uint64_t expected_outcome(const task *which, uint64_t seed) {
    ferry_space serial = NULL;
    const uint64_t digest =
        ferry_space_find("serial", &serial) == FERRY_OK ? task_outcome(which, serial, seed) : 0;
    if (digest == 0) abort();
    return digest;
}

static void launch_loop(const task_data *data, ferry_queue queue, integers out) {
    const integers in = data->in;
    FERRY_PARALLEL_FOR(data->space, FERRY_RANGE(i, 0, ROWS), FERRY_RANGE(j, 0, COLUMNS),
                       FERRY_QUEUE(queue)) {
        FERRY_AT(out, i * COLUMNS + j) += FERRY_AT(in, j * ROWS + i);
    }
}

static ferry_status loop(task_data *data) {
    launch_loop(data, NULL, data->out);
    return launch_status();
}

static ferry_status reduction(task_data *data) {
    const integers in = data->in;
    int64_t sum = 0, counts[4] = {0};
    FERRY_PARALLEL_REDUCE(data->space, FERRY_RANGE(i, 0, N), FERRY_SUM(sum),
                          FERRY_ARRAY(FERRY_SUM(counts), 4)) {
        sum += FERRY_AT(in, i);
        counts[FERRY_AT(in, i) % 4]++;
    }
    data->answer += sum + counts[1] * counts[3];
    return launch_status();
}

static ferry_status scan(task_data *data) {
    const integers in = data->in, out = data->out;
    int64_t total = data->answer;
    FERRY_PARALLEL_SCAN(data->space, FERRY_RANGE(i, 0, N), FERRY_SUM(total), FERRY_FINAL(final)) {
        if (final) FERRY_AT(out, i) = total;
        total += FERRY_AT(in, i);
    }
    data->answer = total;
    return launch_status();
}

static ferry_status teams(task_data *data) {
    const integers in = data->in, out = data->out;
    FERRY_PARALLEL_TEAMS(data->space, FERRY_RANGE(row, 0, ROWS), FERRY_TEAM(team),
                         FERRY_TEAM_SIZE(128), FERRY_SCRATCH(int64_t, near, COLUMNS),
                         FERRY_GLOBAL_SCRATCH(int64_t, far, COLUMNS)) {
        FERRY_TEAM_FOR(team, FERRY_RANGE(j, 0, COLUMNS)) {
            FERRY_AT(near, j) = FERRY_AT(far, j) = FERRY_AT(in, row * COLUMNS + j);
        }
        ferry_team_barrier(team);
        FERRY_TEAM_FOR(team, FERRY_RANGE(j, 0, COLUMNS)) {
            FERRY_AT(out, row * COLUMNS + j) =
                FERRY_AT(near, COLUMNS - 1 - j) - FERRY_AT(far, j / 2);
        }
    }
    return launch_status();
}

static ferry_status fused(task_data *data) {
    const integers in = data->in, out = data->out;
    FERRY_FUSED(data->space, FERRY_TEAM(all), FERRY_TEAM_SIZE(1024)) {
        int64_t sum = 0;
        FERRY_TEAM_REDUCE(all, FERRY_RANGE(i, 0, N), FERRY_SUM(sum)) {
            sum += FERRY_AT(out, i) = FERRY_AT(in, i);
        }
        FERRY_TEAM_FOR(all, FERRY_RANGE(i, 0, N)) {
            FERRY_AT(in, i) = FERRY_AT(out, N - 1 - i) + sum;
        }
    }
    return launch_status();
}

// The second queue waits for the first. Once a step has failed, the later ones must not run.
static ferry_status use_queues(task_data *data, integers sums, ferry_queue first,
                               ferry_queue second) {
    for (int step = 0; step < 3; step++) launch_loop(data, first, sums);
    FERRY_TRY(ferry_queue_after(second, ferry_queue_event(first)));
    FERRY_TRY(FERRY_COPY(data->out, sums, FERRY_QUEUE(second)));
    return ferry_queue_wait(second);
}

static ferry_status queues(task_data *data) {
    integers sums = {0};
    ferry_queue first = NULL, second = NULL;
    ferry_status status = FERRY_VIEW_CREATE(&sums, data->space, "sums", N);
    if (status == FERRY_OK) status = ferry_queue_create(&first);
    if (status == FERRY_OK) status = ferry_queue_create(&second);
    if (status == FERRY_OK) status = use_queues(data, sums, first, second);
    ferry_queue_destroy(&second);
    ferry_queue_destroy(&first);
    FERRY_VIEW_DESTROY(&sums);
    return status;
}

static ferry_status resize(task_data *data) {
    integers grown = {0};
    FERRY_TRY(FERRY_VIEW_CREATE(&grown, data->space, "grown", N / 2));
    const integers half = slice(data->in, 0, N / 2, 1);
    ferry_status status = FERRY_COPY(grown, half);
    if (status == FERRY_OK) status = FERRY_VIEW_RESIZE(&grown, N);
    if (status == FERRY_OK) status = FERRY_COPY(data->out, grown);
    FERRY_VIEW_DESTROY(&grown);
    return status;
}

static ferry_status pair(task_data *data) {
    FERRY_PAIR(int64_t, 1) both;
    FERRY_TRY(FERRY_PAIR_CREATE(&both, data->space, "pair", 10, FERRY_PINNED));
    FERRY_AT(both.host, 3) = 7;
    ferry_status status = FERRY_PAIR_CHANGED(both, FERRY_HOST_SIDE);
    if (status == FERRY_OK) status = FERRY_PAIR_RESIZE(&both, N);
    if (status == FERRY_OK) status = FERRY_PAIR_SYNC(both, FERRY_DEVICE_SIDE);
    if (status == FERRY_OK) status = FERRY_COPY(data->out, both.device);
    FERRY_PAIR_DESTROY(&both);
    return status;
}

static ferry_status strided_copy(task_data *data) {
    int16_t narrow[N];
    for (int i = 0; i < N; i++) narrow[i] = (int16_t)-i;
    FERRY_VIEW(int16_t, 1) from;
    FERRY_TRY(FERRY_VIEW_WRAP(&from, ferry_host_space(), narrow, N / 2, FERRY_STRIDES(2)));
    const integers to = slice(data->out, 0, N, 2);
    return FERRY_COPY(to, from);
}

static ferry_status overlapping_copy(task_data *data) {
    const integers to = slice(data->out, 0, N, 2), from = slice(data->out, 1, N / 2 + 1, 1);
    return FERRY_COPY(to, from);
}

static ferry_status fill(task_data *data) {
    const integers thirds = slice(data->out, 0, N, 3);
    return FERRY_FILL(thirds, -5);
}

static ferry_status sort_by_key(task_data *data) { return FERRY_SORT_BY_KEY(data->in, data->out); }

FERRY_BEGIN_DEVICE_CODE
static bool is_greater(const int64_t *a, const int64_t *b) { return *a > *b; }
FERRY_END_DEVICE_CODE

static ferry_status sort_with(task_data *data) { return FERRY_SORT_WITH(data->in, is_greater); }

static ferry_status bin_sort(task_data *data) {
    const integers order = slice(data->out, 0, N / 2, 1), starts = slice(data->out, N / 2, N, 1);
    const integers bins = slice(data->in, 0, N / 2, 1);
    return FERRY_BIN_SORT(order, starts, bins);
}

static ferry_status histogram(task_data *data) {
    const integers counts = slice(data->out, 0, 10, 1);
    return FERRY_HISTOGRAM(counts, data->in, 0, TASK_KEYS);
}

static ferry_status partition(task_data *data) {
    return FERRY_PARTITION(data->in, &data->answer, data->in, x, x % 3 == 0);
}

static ferry_status reduce_by_key(task_data *data) {
    return FERRY_REDUCE_BY_KEY(data->out, data->in, &data->answer, data->in, data->out, FERRY_SUM);
}

static ferry_status gather(task_data *data) { return FERRY_GATHER(data->out, data->out, data->in); }

static ferry_status reverse(task_data *data) { return FERRY_REVERSE(data->in, data->in); }

static ferry_status hash_map(task_data *data) {
    const integers in = data->in;
    ferry_hash_map map;
    FERRY_TRY(ferry_hash_map_create(&map, data->space, "map", TASK_KEYS));
    FERRY_PARALLEL_FOR(data->space, FERRY_RANGE(i, 0, N / 4)) {
        ferry_hash_map_insert(map, (uint64_t)FERRY_AT(in, i), NULL);
    }
    ferry_status status = launch_status();
    if (status == FERRY_OK) status = ferry_hash_map_size(map, &data->answer);
    ferry_hash_map_destroy(&map);
    return status;
}

static ferry_status scattering(task_data *data) {
    const integers in = data->in, out = data->out;
    FERRY_SCATTERING(data->space, out) {
        FERRY_PARALLEL_FOR(data->space, FERRY_RANGE(i, 0, N)) {
            FERRY_SCATTER_ADD(out, i, FERRY_AT(in, i));
        }
    }
    return launch_status();
}

static ferry_status npy_file(task_data *data) {
    char path[64];
    snprintf(path, sizeof path, "/tmp/ferry-stress-%d-%d.npy", (int)getpid(), (int)gettid());
    integers loaded = {0};
    ferry_status status = FERRY_NPY_SAVE(path, data->in);
    if (status == FERRY_OK) status = FERRY_NPY_LOAD(&loaded, data->space, path);
    if (status == FERRY_OK) status = FERRY_COPY(data->out, loaded);
    FERRY_VIEW_DESTROY(&loaded);
    unlink(path);
    return status;
}

static ferry_status region(task_data *data) {
    ferry_profile_push("region");
    const ferry_status status = loop(data);
    FERRY_TRY(ferry_profile_pop());
    return status;
}

static ferry_status trim(task_data *data) {
    FERRY_TRY(ferry_pool_trim(data->space));
    return reverse(data);
}

static ferry_status machine(task_data *data) {
    const ferry_machine *description = NULL;
    FERRY_TRY(ferry_machine_create(&description, NULL, 2));
    data->answer = description->cores + description->rank_count;
    return ferry_machine_destroy(&description);
}

#define TASK(name) {#name, name}

const task tasks[TASK_COUNT] = {
    TASK(loop),          TASK(reduction),        TASK(scan),      TASK(teams),
    TASK(fused),         TASK(queues),           TASK(resize),    TASK(pair),
    TASK(strided_copy),  TASK(overlapping_copy), TASK(fill),      TASK(sort_by_key),
    TASK(sort_with),     TASK(bin_sort),         TASK(histogram), TASK(partition),
    TASK(reduce_by_key), TASK(gather),           TASK(reverse),   TASK(hash_map),
    TASK(scattering),    TASK(npy_file),         TASK(region),    TASK(trim),
    TASK(machine),
};
