// A main that needs the C++ library, for g++.
#include <iostream>

extern "C" {
#include "kernels.h"
}

int main() {
    const int status = run_kernels();
    std::cout.flush();
    return status;
}
