// Loads plug-ins by name. With -DPLUGIN it is a plug-in, which can load others by its own search
// path.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#ifndef LOAD_FLAGS
#define LOAD_FLAGS 0
#endif

// Loads names[0], and has it load the rest.
static void load(char** names) {
  if (!*names) return;
  void* plugin = dlopen(*names, RTLD_NOW | LOAD_FLAGS);
  printf("%s: %s\n", *names, plugin ? "loaded" : dlerror());
  if (plugin) ((void (*)(char**))dlsym(plugin, "enter"))(names + 1);
}

#ifdef PLUGIN
void enter(char** names) {
  FILE* file = fopen("from_plugin", "a");
  fputs("plug-in\n", file);
  fclose(file);
  int fd = open("from_plugin_directly", O_CREAT | O_WRONLY | O_APPEND, 0644);
  if (write(fd, "plug-in\n", 8) != 8) perror("write");
  close(fd);
  load(names);
}
#else
#include <dftracer/dftracer.h>

int main(int argc, char** argv) {
  DFTRACER_C_INIT(NULL, NULL, NULL);
  printf("pending error: %d\n", dlerror() != NULL);
  load(argv + (argc > 0));
  printf("next puts is libc's: %d\n",
         dlsym(RTLD_NEXT, "puts") == dlsym(dlopen("libc.so.6", RTLD_NOW), "puts"));
  DFTRACER_C_FINI();
  return 0;
}
#endif
