#include <unistd.h>

static int mode(void) { return F_OK; }

int look_up(void) { return access("grid.dat", mode()); }
