/* A program whose call tree is known. Usage: known SCENE [NUMBER [RANK RANKS]] */
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <dftracer/dftracer.h>

static char block[4096];

static void compute(void) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "cpu");
  usleep(1000);
  DFTRACER_C_FUNCTION_END();
}

static void save(void) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  const int file = open("data", O_WRONLY | O_CREAT, 0600);
  compute();
  for (int count = 0; count < 4; ++count) {
    if (write(file, block, sizeof block) < 0) abort();
  }
  close(file);
  DFTRACER_C_FUNCTION_END();
}

static void load(void) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  FILE* file = fopen("data", "r");
  if (fread(block, 8, 100, file) != 100) abort();
  fclose(file);
  DFTRACER_C_FUNCTION_END();
}

static void* worker(void* unused) {
  DFTRACER_C_FUNCTION_START();
  for (int count = 0; count < 5; ++count) compute();
  DFTRACER_C_FUNCTION_END();
  return unused;
}

static void team(void) {
  DFTRACER_C_FUNCTION_START();
#pragma omp parallel num_threads(3)
  worker(NULL);
  DFTRACER_C_FUNCTION_END();
}

static void descend(long depth) {
  DFTRACER_C_FUNCTION_START();
  if (depth > 1) {
    descend(depth - 1);
  } else {
    compute();
  }
  DFTRACER_C_FUNCTION_END();
}

static void fill(long seed) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "mem");
  memset(block, (int)seed, 64);
  DFTRACER_C_FUNCTION_END();
}

static void transfer(int file, off_t offset) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");
  DFTRACER_C_FUNCTION_UPDATE_INT("offset", (int)offset);
  if (pwrite(file, block, 64, offset) < 0) abort();
  DFTRACER_C_FUNCTION_END();
}

static void tag_with(const char* text) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_STR("comp", text);
  usleep(1000);
  DFTRACER_C_FUNCTION_END();
}

static void play(const char* scene, long number) {
  if (strcmp(scene, "tree") == 0) {
    pthread_t threads[2];
    for (int at = 0; at < 2; ++at) pthread_create(&threads[at], NULL, worker, NULL);
    for (long count = 0; count < number; ++count) save();
    load();
    for (int at = 0; at < 2; ++at) pthread_join(threads[at], NULL);
    return;
  }
  const int file = open("data", O_WRONLY | O_CREAT, 0600);
  if (strcmp(scene, "team") == 0) team();
  if (strcmp(scene, "deep") == 0) descend(number);
  if (strcmp(scene, "far") == 0) transfer(file, (off_t)number << 30);
  if (strcmp(scene, "tag") == 0) tag_with(getenv("TAG"));
  if (strcmp(scene, "exec") == 0) {
    if (fork() == 0) _Exit(execl("/bin/true", "true", (char*)NULL));
    wait(NULL);
  }
  if (strcmp(scene, "child") == 0) {
    if (fork() == 0) {
      DFTRACER_C_FINI();
      _Exit(0);
    }
    wait(NULL);
  }
  if (strcmp(scene, "unended") == 0) {
    initialize_region("forgotten", "C_APP", DF_DATA_EVENT);
    compute();
  }
  for (long count = 0; strcmp(scene, "busy") == 0 && count < number; count += 3) {
    fill(count);
    transfer(file, count * 7919 % 65536);
  }
  for (long count = 0; strcmp(scene, "files") == 0 && count < number; ++count) {
    char path[32];
    snprintf(path, sizeof path, "absent.%ld", count);
    if (access(path, F_OK) == 0) abort();
  }
  close(file);
}

int main(int argc, char** argv) {
  DFTRACER_C_INIT(NULL, NULL, NULL);
  if (argc > 4) {
    DFTRACER_C_METADATA(rank, "rank", argv[3]);
    DFTRACER_C_METADATA(ranks, "ranks", argv[4]);
  }
  DFTRACER_C_FUNCTION_START();
  play(argv[1], argc > 2 ? atol(argv[2]) : 3);
  if (getenv("QUIT") != NULL) exit(0);
  DFTRACER_C_FUNCTION_END();
  unlink("data");
  if (getenv("DIE") != NULL) _Exit(0);
  DFTRACER_C_FINI();
  return 0;
}
