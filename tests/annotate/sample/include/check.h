#define CHECK(ok)         \
  do {                    \
    if (!(ok)) return -1; \
  } while (0)
