#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include <dftracer/dftracer.h>

static int save_greeting(void) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  const int file = open("greeting.txt", O_WRONLY | O_CREAT | O_TRUNC, 0644);
  const int saved = file >= 0 && write(file, "hello\n", 6) == 6 && close(file) == 0;
  if (!saved) perror("greeting.txt");
  DFTRACER_C_FUNCTION_END();
  return saved;
}

int main(void) {
  DFTRACER_C_INIT(NULL, NULL, NULL);
  const int saved = save_greeting();
  DFTRACER_C_FINI();
  return saved ? 0 : 1;
}
