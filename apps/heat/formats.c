#include "heat/formats.h"

#include <endian.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "common/app.h"

enum { SHADES = 256 };

// Black through red and yellow to white, as a body glows.
static void fill_palette(png_byte palette[SHADES][3]) {
    for (int shade = 0; shade < SHADES; shade++)
        for (int channel = 0; channel < 3; channel++)
            palette[shade][channel] = (png_byte)fmin(fmax(3 * shade - 255 * channel, 0), 255);
}

// The scale is logarithmic, over six decades at most: a hot spot would hide all else on a linear
// one.
static void shade_cells(png_byte *shades, const double *u, size_t count) {
    double coldest = INFINITY, hottest = 0;
    for (size_t n = 0; n < count; n++) coldest = fmin(coldest, u[n]), hottest = fmax(hottest, u[n]);
    coldest = fmax(coldest, 1e-6 * hottest);
    if (hottest <= coldest) return;
    double scale = (SHADES - 1) / log(hottest / coldest);
    for (size_t n = 0; n < count; n++)
        shades[n] = (png_byte)lround(scale * log(fmax(u[n] / coldest, 1)));
}

const char *heat_write_png(FILE *file, const void *content) {
    const heat_snapshot *snapshot = content;
    static png_image image; // It holds the message that is returned.
    image = (png_image){.version = PNG_IMAGE_VERSION,
                        .width = (png_uint_32)snapshot->deck->nx,
                        .height = (png_uint_32)snapshot->deck->ny,
                        .format = PNG_FORMAT_RGB_COLORMAP,
                        .colormap_entries = SHADES};
    size_t count = (size_t)image.width * image.height;
    png_byte palette[SHADES][3], *shades = app_allocate(count, 1);
    fill_palette(palette);
    shade_cells(shades, snapshot->temperature, count);
    png_int_32 upwards = -(png_int_32)image.width;
    bool written = png_image_write_to_stdio(&image, file, 0, shades, upwards, palette);
    free(shades);
    return written ? NULL : image.message;
}

// Writes `values`, each divided by its divisor if there are any. Legacy VTK is big-endian.
static void write_array(FILE *file, const char *name, int64_t count, const double *values,
                        const double *divisors) {
    fprintf(file, "%s 1 %lld double\n", name, (long long)count);
    for (int64_t n = 0; n < count; n++) {
        double value = divisors ? values[n] / divisors[n] : values[n];
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        bits = htobe64(bits);
        fwrite_unlocked(&bits, sizeof bits, 1, file);
    }
    fputc('\n', file);
}

const char *heat_write_vtk(FILE *file, const void *content) {
    const heat_snapshot *snapshot = content;
    const heat_deck *deck = snapshot->deck;
    long long nx = deck->nx, ny = deck->ny;
    fprintf(file,
            "# vtk DataFile Version 3.0\nferry-heat after %lld steps\nBINARY\n"
            "DATASET STRUCTURED_POINTS\nDIMENSIONS %lld %lld 1\nORIGIN %.17g %.17g 0\n"
            "SPACING %.17g %.17g 1\nCELL_DATA %lld\nFIELD fields 3\n",
            (long long)deck->steps, nx + 1, ny + 1, deck->xmin, deck->ymin, heat_dx(deck),
            heat_dy(deck), nx * ny);
    write_array(file, "temperature", nx * ny, snapshot->temperature, NULL);
    write_array(file, "density", nx * ny, snapshot->density, NULL);
    write_array(file, "energy", nx * ny, snapshot->temperature, snapshot->density);
    return NULL;
}
