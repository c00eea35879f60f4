#include <sys/types.h>

int app_main(int argc, char** argv);
int store_open(const char* path);
int store_write(int fd, off_t offset);
void store_remove(char* path);
void store_fail(void);

static inline const char* header_name(void) { return __FILE__; }
