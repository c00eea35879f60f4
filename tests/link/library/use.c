#include <store.h>

int main(void) {
  store_open();
  const int saved = store_save_twice();
  store_close();
  return saved ? 0 : 1;
}
