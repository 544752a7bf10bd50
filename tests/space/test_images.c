// Judging device images, the disk cache, and AMD's driver, each by itself.
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>

#include "backend/code/image.h"
#include "backend/tables.h"
#include "base/cache.h"
#include "space/scene.h"

// An image behind the wrapper that LLVM gives it.
typedef struct {
    uint32_t magic, version;
    uint64_t size, entry_offset, entry_size;
    uint64_t kinds, string_offset, string_count, image_offset, image_size;
    uint64_t strings[4];
    char triple_key[8], triple[24], arch_key[8], arch[16];
    char image[64];
} wrapped_image;

static const ferry_impl_offload_entry kernels[] = {
    {.address = (void *)kernels, .name = "__omp_offloading_1_a_step_l5"},
    {.address = (void *)kernels, .name = "__omp_offloading_1_b_solve_l9"},
};

enum { PORTABLE = 0, CUDA12 = 7, CUDA13 = 8 };

// The image holds the first of the kernels; the module lists `kernel_count` of them.
static ferry_status judge(const char *built_for, int form, int kernel_count, const char *gpu) {
#define AT(member) offsetof(wrapped_image, member)
    wrapped_image wrapped = {0xAD10FF10,
                             1,
                             0,
                             AT(kinds),
                             0,
                             0,
                             AT(strings),
                             2,
                             AT(image),
                             0,
                             {AT(triple_key), AT(triple), AT(arch_key), AT(arch)},
                             "triple",
                             "",
                             "arch",
                             "",
                             ELFMAG};
#undef AT
    snprintf(wrapped.triple, sizeof wrapped.triple, built_for[0] == 's' ? "nvptx64-" : "amdgcn-");
    snprintf(wrapped.arch, sizeof wrapped.arch, "%s", built_for);
    snprintf(wrapped.image + EI_NIDENT, sizeof wrapped.image - EI_NIDENT, "%s", kernels[0].name);
    wrapped.image[EI_ABIVERSION] = (char)form;
    if (form == PORTABLE) wrapped.image[0] = 'B';

    const ferry_impl_offload_image image = {wrapped.image, wrapped.image + sizeof wrapped.image,
                                            kernels, kernels + kernel_count};
    const ferry_impl_offload_descriptor descriptor = {1, &image, kernels, kernels + kernel_count};
    const ferry_impl_image_target target = {
        gpu[0] == 's' ? &ferry_impl_cuda_backend : &ferry_impl_amd_backend, gpu, NULL};
    const ferry_impl_offload_image *chosen = NULL;
    return ferry_impl_choose_image(&(ferry_impl_binary){"libsolver.so", false, &descriptor, NULL},
                                   &target, &chosen);
}

static void images_suit_the_right_gpus(void **state) {
    (void)state;
    assert_ok(judge("sm_80", CUDA12, 1, "sm_86"));
    assert_ok(judge("sm_80", PORTABLE, 1, "sm_120"));
    assert_ok(judge("gfx90a:xnack-", CUDA12, 1, "gfx90a"));
    assert_fails(judge("sm_80", CUDA12, 1, "sm_90"), FERRY_ERR_SPACE,
                 "libsolver.so has no image for sm_90, only for sm_80; build it with "
                 "--offload-arch=sm_90");
    assert_fails(judge("sm_86", CUDA12, 1, "sm_80"), FERRY_ERR_SPACE, "no image");
    assert_fails(judge("sm_90", PORTABLE, 1, "sm_80"), FERRY_ERR_SPACE, "no image");
    assert_fails(judge("gfx90a", PORTABLE, 1, "gfx942"), FERRY_ERR_SPACE, "no image for gfx942");
    if (FERRY_IMPL_CLANG == 19)
        assert_fails(judge("sm_90", CUDA13, 1, "sm_90"), FERRY_ERR_SPACE, "CUDA 13 image");
    else
        assert_ok(judge("sm_90", CUDA13, 1, "sm_90"));
    assert_fails(judge("sm_90", CUDA12, 2, "sm_90"), FERRY_ERR_SPACE, "solve_l9");
}

static char folder[32];

static int make_cache_folder(void **state) {
    clear_scene(state);
    snprintf(folder, sizeof folder, "/tmp/ferry-test-XXXXXX");
    return !mkdtemp(folder) || setenv("FERRY_CACHE_DIR", folder, 1);
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts, (void)type, (void)place;
    return remove(path);
}

static int remove_cache_folder(void **state) {
    (void)state;
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static bool is_cached(const ferry_impl_cache *cache, const char *key) {
    ferry_impl_bytes bytes = {0};
    const bool found = ferry_impl_cache_load(cache, key, &bytes);
    if (found) assert_string_equal(bytes.data, "code");
    free(bytes.data);
    return found;
}

static void a_damaged_entry_is_a_miss(void **state) {
    (void)state;
    ferry_impl_cache cache;
    assert_ok(ferry_impl_cache_open(&cache));
    assert_false(is_cached(&cache, "a"));
    assert_ok(ferry_impl_cache_store(&cache, "a", (ferry_impl_bytes){"code", 4}));
    assert_true(is_cached(&cache, "a"));
    const int file = openat(cache.folder, "a.ferry-cache", O_WRONLY);
    assert_int_equal(write(file, "m", 1), 1);
    assert_false(is_cached(&cache, "a"));
    assert_int_equal(ftruncate(file, 3), 0);
    assert_false(is_cached(&cache, "a"));
    close(file);
    ferry_impl_cache_close(&cache);
}

static void the_cache_is_bounded_and_removes_only_its_own(void **state) {
    (void)state;
    ferry_impl_cache cache;
    assert_ok(ferry_impl_cache_open(&cache));
    cache.capacity = 50; // Two entries and their checksums.
    close(openat(cache.folder, "notes.txt", O_WRONLY | O_CREAT, 0600));
    assert_ok(ferry_impl_cache_store(&cache, "a", (ferry_impl_bytes){"code", 4}));
    assert_ok(ferry_impl_cache_store(&cache, "b", (ferry_impl_bytes){"code", 4}));
    const struct timespec long_ago[2] = {{1, 0}, {1, 0}};
    assert_int_equal(utimensat(cache.folder, "b.ferry-cache", long_ago, 0), 0);
    assert_ok(ferry_impl_cache_store(&cache, "c", (ferry_impl_bytes){"code", 4}));
    assert_true(is_cached(&cache, "a") && !is_cached(&cache, "b") && is_cached(&cache, "c"));
    assert_int_equal(faccessat(cache.folder, "notes.txt", F_OK, 0), 0);
    ferry_impl_cache_close(&cache);
}

static void a_folder_that_others_can_write_is_refused(void **state) {
    (void)state;
    ferry_impl_cache cache;
    assert_int_equal(chmod(folder, 0770), 0);
    assert_fails(ferry_impl_cache_open(&cache), FERRY_ERR_IO, "others can write");
}

static void amd_ir_becomes_a_code_object(void **state) {
    (void)state;
    ferry_impl_bytes file = {0}, code = {0};
    if (!HAS_OFFLOAD) skip_because("this build has no offload");
    assert_true(ferry_impl_read_file(build_path("test/space/plugin_gfx906.so"), &file));
    const ferry_impl_image_target target = {&ferry_impl_amd_backend, "gfx906", NULL};
    ferry_impl_offload_image image;
    assert_true(ferry_impl_find_image(file.data, file.data + file.size, &image));
    const ferry_status status = ferry_impl_build_image(&image, &target, &code);
    free(file.data);
    if (status != FERRY_OK && strstr(ferry_last_error(), "needs ld.lld"))
        skip_because("it needs ld.lld");
    assert_ok(status);
    const Elf64_Ehdr *header = (const void *)code.data;
    assert_true(header->e_machine == EM_AMDGPU && header->e_type == ET_DYN);
    assert_non_null(memmem(code.data, code.size, "plugin_square", strlen("plugin_square")));
    free(code.data);
}

static void the_amd_driver_is_read(void **state) {
    (void)state;
    const ferry_impl_backend *driver = &ferry_impl_amd_backend;
    if (dlopen(driver->library, RTLD_LAZY | RTLD_NOLOAD)) skip_because("the real driver is loaded");
    assert_non_null(dlopen(build_path("test/space/fake_hsa.driver"), RTLD_NOW));
    int count = 0;
    ferry_impl_gpu_facts facts = {0};
    assert_ok(driver->start(&count));
    assert_int_equal(count, 2);
    driver->describe(1, &facts);
    assert_string_equal(facts.architecture, "gfx90a");
    assert_string_equal(facts.pci, "0001:c1:02.0");
    assert_true(facts.multiprocessors == 110 && facts.warp_width == 64 && facts.clock_mhz == 1700);
    assert_int_equal(facts.memory, (size_t)64 << 30);
    const struct ferry_impl_space first = {.ordinal = 0}, second = {.ordinal = 1};
    assert_int_equal(driver->free_memory(&second), 12345);
    assert_int_equal(driver->owner_of(&second, "gpu"), FERRY_IMPL_OWN_MEMORY);
    assert_int_equal(driver->owner_of(&first, "gpu"), FERRY_IMPL_OTHER_DEVICE);
    assert_int_equal(driver->owner_of(&second, "host"), FERRY_IMPL_OUT_OF_REACH);
}

#define cache_test(test) \
    cmocka_unit_test_setup_teardown(test, make_cache_folder, remove_cache_folder)

SUITE_MAIN(cmocka_unit_test(images_suit_the_right_gpus), cache_test(a_damaged_entry_is_a_miss),
           cache_test(the_cache_is_bounded_and_removes_only_its_own),
           cache_test(a_folder_that_others_can_write_is_refused),
           cache_test(amd_ir_becomes_a_code_object), scene_test(the_amd_driver_is_read))
