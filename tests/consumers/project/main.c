#include "kernels.h"

int main(void) { return run_kernels(); }
