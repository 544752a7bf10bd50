#include "abi/version.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// Clang 19 builds only what it has a device runtime for. Each name has a space on both sides.
static const char built_by_both[] =
    " sm_70 sm_72 sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 gfx700 gfx701 gfx801 gfx803 gfx900 gfx902"
    " gfx906 gfx908 gfx90a gfx90c gfx942 gfx1010 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035"
    " gfx1036 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 ";
static const char built_by_19[] = " gfx940 gfx941 ";
static const char built_by_22[] =
    " sm_88 sm_100 sm_101 sm_103 sm_110 sm_120 sm_121 gfx904 gfx909 gfx950 gfx1011 gfx1012 gfx1013"
    " gfx1153 gfx1200 gfx1201 gfx1250 gfx1251 ";

static bool lists_architecture(const char *list, const char *architecture) {
    char word[72];
    snprintf(word, sizeof word, " %s ", architecture);
    return strstr(list, word) != NULL;
}

int ferry_impl_clang_for(const char *architecture) {
    if (lists_architecture(built_by_both, architecture)) return FERRY_IMPL_CLANG;
    if (lists_architecture(built_by_19, architecture)) return 19;
    return lists_architecture(built_by_22, architecture) ? 22 : 0;
}
