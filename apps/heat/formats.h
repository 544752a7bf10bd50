// The final fields as a picture, and as data for ParaView or VisIt.
#ifndef HEAT_FORMATS_H
#define HEAT_FORMATS_H

#include "common/save.h"
#include "heat/deck.h"

/// The whole mesh on the host, row by row from ymin.
typedef struct {
    const heat_deck *deck;
    const double *temperature, *density;
} heat_snapshot;

/// Each takes a heat_snapshot.
app_writer heat_write_png, heat_write_vtk;

#endif
