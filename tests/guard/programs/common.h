// What the guard's C programs share. Include it first.
#pragma once
#define _GNU_SOURCE

#include <dftracer/dftracer.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// Ends the program if a call fails, and otherwise gives its result.
#define MUST(call) must((long)(call), #call)

// Prints a call's result and the errno that it leaves, for comparison with the untraced run.
#define SHOW(call) (errno = EDOM, show((long)(call), #call))

static const char zeros[1 << 16] = {0};

static inline long must(long result, const char* call) {
  if (result >= 0) return result;
  perror(call);
  _exit(70);
}

static inline long show(long result, const char* call) {
  int error = errno;
  printf("%s = %ld, errno %d\n", call, result, error);
  fflush(stdout);
  return result;
}

static inline int create(const char* path) {
  return MUST(open(path, O_CREAT | O_RDWR | O_APPEND, 0644));
}

// Appends to a file. It is safe in a signal handler.
static inline void put(const char* path, size_t size) {
  int fd = create(path);
  MUST(write(fd, zeros, size));
  close(fd);
}

static inline int status_of(pid_t child) {
  int status = 0;
  MUST(waitpid(child, &status, 0));
  return status;
}

// Runs `work` in a child, and gives its wait status.
static inline int in_child(void (*work)(void)) {
  pid_t child = MUST(fork());
  if (child != 0) return status_of(child);
  work();
  exit(0);
}

static inline void in_threads(void* (*work)(void*)) {
  pthread_t threads[4];
  for (size_t i = 0; i < COUNT(threads); i++) pthread_create(&threads[i], NULL, work, (void*)i);
  for (size_t i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
}

// Sends one SIGALRM. A repeating timer could leave a busy machine no time outside the handler.
static inline void alarm_in(long microseconds) {
  struct itimerval timer = {.it_value = {0, microseconds}};
  MUST(setitimer(ITIMER_REAL, &timer, NULL));
}

struct Case {
  const char* name;
  void (*run)(void);
};

#define CASE(function) \
  { #function, function }

// The arguments after the case's name.
static char** arguments __attribute__((unused));

// The body of a `main` that runs the case that its first argument names, inside a span called
// "main".
static inline int run_case(const struct Case* cases, size_t count, char** argv) {
  arguments = argv + 2;
  for (size_t i = 0; i < count; i++) {
    if (strcmp(cases[i].name, argv[1]) != 0) continue;
    DFTRACER_C_INIT(NULL, NULL, NULL);
    DFTRACER_C_REGION_START(main);
    put("first", 100);
    cases[i].run();
    put("last", 200);
    DFTRACER_C_REGION_END(main);
    DFTRACER_C_FINI();
    return 0;
  }
  return 2;
}
