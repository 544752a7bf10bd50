// Stands in for MPI's header, of which Ferry's need only this name.
typedef struct communicator *MPI_Comm;
