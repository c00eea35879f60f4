#ifndef JOURNAL_H
#define JOURNAL_H

#ifdef __cplusplus
extern "C" {
#endif

/* Adds `text` to the end of the file. Returns 0, or -1 with errno set. */
int journal_append(const char* path, const char* text);

#ifdef __cplusplus
}
#endif

#endif
