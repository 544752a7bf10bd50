// Turns the host's touch of an emulated device's memory from a crash into an error.
#ifndef FERRY_LIB_HOST_FAULTS_H
#define FERRY_LIB_HOST_FAULTS_H

// Any other fault goes to the handler that the process had before.
void ferry_impl_catch_host_faults(void);

#endif
