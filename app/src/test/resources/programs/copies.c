// A process with several copies of MPI, NCCL and CUDA's runtime. Each copy answers with its number.
//
//   -DCOPY=N   the libraries      -DUSER   a module that calls them
//   otherwise  a program that loads its arguments, those after a + globally, and runs each module
#include <dlfcn.h>
#include <stdio.h>

int MPI_Barrier(long), ncclGroupEnd(void), cudaDeviceSynchronize(void);

#if defined COPY
int MPI_Barrier(long communicator) { return COPY; }
int ncclGroupEnd(void) { return COPY; }
int cudaDeviceSynchronize(void) { return COPY; }
#elif defined USER
void run(void) { printf("%d%d%d ", MPI_Barrier(0), ncclGroupEnd(), cudaDeviceSynchronize()); }
#else
int main(int argc, char **argv) {
  void *loaded[argc];
  for (int i = 1; i < argc; i++) {
    int global = *argv[i] == '+';
    if (!(loaded[i] = dlopen(argv[i] + global, RTLD_NOW | (global ? RTLD_GLOBAL : RTLD_LOCAL)))) return puts(dlerror());
  }
  for (int i = 1; i < argc; i++) {
    void (*run)(void) = dlsym(loaded[i], "run");
    if (run) run();
  }
}
#endif
