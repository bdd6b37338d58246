/* Files, processes, and where the project's parts are. */
#ifndef TUNER_SYSTEM_H
#define TUNER_SYSTEM_H

#include "support.h"

#include <pthread.h>
#include <sys/types.h>

const char *target_name(void);
bool target_is_host(void);
const char *source_root(void);
const char *executable_path(void);
char *beside_executable(const char *name);
int processor_count(void);

/* Whether the user's compiler is one that the kernels were never checked with. */
bool compiler_is_unvetted(void);

bool file_exists(const char *path);
bool read_file(const char *path, size_t most_bytes, text *contents, failure *why);
bool write_all(int descriptor, const void *bytes, size_t count);
void make_folders(const char *path);

/* A name beside `path` that no other process or machine is using. */
char *temporary_name(const char *path);

/* Atomic and durable. A file that already holds these contents is left untouched. */
void replace_file(const char *path, const text *contents);

/* Opens a file of lines for appending. It drops a last line that was cut short, and starts an empty file
 * with `header`. */
int open_log(const char *path, const text *header);
void append_to_log(int log, const char *path, const text *lines);

/* Makes the folder, and keeps other tuners out of it until this one ends. */
void lock_folder(const char *folder);

/* Starts arguments[0], without a shell. It reads `input`, and both its outputs go to `output`.
 * Returns -1 and sets errno on failure. */
pid_t start_process(char *const arguments[], int input, int output);

/* Waits for it. Returns whether it exited with 0, and says in `why` how it ended. */
bool finish_process(pid_t process, failure *why);

/* False once the deadline, on the clock of seconds_now, has passed. */
bool wait_readable(int descriptor, double deadline);

/* Runs a command to its end, and collects what it prints. */
bool run_command(const strings *command, text *output, failure *why);

/* Ends the commands that are running, and any started later. A signal handler may call this. */
void cancel_commands(void);

pthread_t start_thread(void *(*body)(void *), void *argument);

#endif
