// Results from the logs that LAMMPS and miniMD distribute.
#ifndef MD_PUBLISHED_H
#define MD_PUBLISHED_H

#include "md/md.h"

typedef struct {
    md_recipe recipe;
    int64_t cells;
    double temperature;
    int64_t steps;
} md_problem;

typedef enum { MD_UNPUBLISHED, MD_AGREES, MD_DISAGREES } md_verdict;

/// Compares the last step's values with the published ones, and prints those that differ.
md_verdict md_verify(md_problem problem, md_thermo last);

#endif
