// The loops of a program that uses Ferry from outside its checkout.
#ifndef KERNELS_H
#define KERNELS_H

// Runs a loop, a reduction and a scan on the default space, checks them, and prints where they
// ran. Returns an exit status.
int run_kernels(void);

#endif
