/** @file
 *  Ferry: write a loop once, and run it on a GPU or on the host's cores. */
#ifndef FERRY_H
#define FERRY_H

#include <stdio.h>

#include <ferry/space.h>
#include <ferry/status.h>

#endif
