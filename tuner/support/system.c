#include "system.h"

#include "toolchain.h"
#include "tools.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { COMMAND_SECONDS = 1800, GATHERING_NS = 1000000 };
static const double CANCELLATION_SECONDS = 0.1;

static atomic_bool commands_cancelled;

const char *target_name(void) {
    return MXFP4_TARGET;
}

bool target_is_host(void) {
    return strcmp(target_name(), "cpu") == 0;
}

const char *source_root(void) {
    return find_tool(TOOL_SOURCE_ROOT);
}

static char executable[PATH_MAX];

static void find_executable(void) {
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) <= 0)
        fatal("cannot read /proc/self/exe: %s", strerror(errno));
}

const char *executable_path(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_executable);
    return executable;
}

char *beside_executable(const char *name) {
    const char *path = executable_path();
    return format_string("%.*s/%s", (int)(strrchr(path, '/') - path), path, name);
}

int processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

bool compiler_is_unvetted(void) {
    const char *value = getenv("MXFP4_UNVETTED_COMPILER");
    return value && strcmp(value, "1") == 0;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool read_file(const char *path, size_t most_bytes, text *contents, failure *why) {
    text_add(contents, "", 0);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return refuse(why, "cannot read %s: %s", path, strerror(errno));
    char block[16384];
    ssize_t count = 0;
    while (contents->count <= most_bytes && (count = read(file, block, sizeof block)) > 0)
        text_add(contents, block, (size_t)count);
    int error = errno;
    close(file);
    if (count < 0)
        return refuse(why, "cannot read %s: %s", path, strerror(error));
    return contents->count <= most_bytes ||
           refuse(why, "%s is larger than the limit of %zu MiB", path, most_bytes >> 20);
}

bool write_all(int descriptor, const void *bytes, size_t count) {
    for (size_t done = 0; done < count;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, count - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

void make_folders(const char *path) {
    char *prefix = format_string("%s/", path);
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!file_exists(prefix) && mkdir(prefix, 0777) != 0 && errno != EEXIST)
            fatal("cannot make the folder %s: %s", prefix, strerror(errno));
        *slash = '/';
    }
    free(prefix);
}

char *temporary_name(const char *path) {
    unsigned long long bits = 0;
    if (getrandom(&bits, sizeof bits, 0) != sizeof bits)
        fatal("getrandom: %s", strerror(errno));
    return format_string("%s.%016llx.tmp", path, bits);
}

static bool already_holds(const char *path, const text *contents) {
    text old = {0};
    failure ignored;
    bool same = read_file(path, contents->count, &old, &ignored) && old.count == contents->count &&
                memcmp(old.items, contents->items, old.count) == 0;
    free(old.items);
    return same;
}

void replace_file(const char *path, const text *contents) {
    struct stat existing;
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        fatal("cannot write %s: it is not a regular file", path);
    if (already_holds(path, contents))
        return;
    char *temporary = temporary_name(path);
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 || !write_all(file, contents->items, contents->count) || fsync(file) != 0 ||
        close(file) != 0 || rename(temporary, path) != 0) {
        int error = errno;
        unlink(temporary);
        fatal("cannot write %s: %s", path, strerror(error));
    }
    free(temporary);
}

void append_to_log(int log, const char *path, const text *lines) {
    if (!write_all(log, lines->items, lines->count))
        fatal("cannot write %s: %s; the same command resumes once that is put right", path, strerror(errno));
}

int open_log(const char *path, const text *header) {
    int log = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    off_t whole = log < 0 ? -1 : lseek(log, 0, SEEK_END);
    for (char last = 0; whole > 0 && pread(log, &last, 1, whole - 1) == 1 && last != '\n';)
        whole--;
    if (whole < 0 || ftruncate(log, whole) != 0)
        fatal("cannot write %s: %s", path, strerror(errno));
    if (whole == 0)
        append_to_log(log, path, header);
    return log;
}

void lock_folder(const char *folder) {
    make_folders(folder);
    char *path = format_string("%s/tune.lock", folder);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        fatal("cannot write %s: %s", path, strerror(errno));
    if (flock(file, LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK)
            fatal("another mxfp4-tune is writing to %s: wait for it, or use another --out and merge", folder);
        fatal("cannot lock %s: %s", path, strerror(errno));
    }
    free(path);
}

pid_t start_process(char *const arguments[], int input, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    pid_t process = -1;
    int error = posix_spawnp(&process, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return error ? -1 : process;
}

bool finish_process(pid_t process, failure *why) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0)
        if (errno != EINTR)
            return refuse(why, "was lost: %s", strerror(errno));
    if (WIFSIGNALED(status))
        return refuse(why, "died of signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    refuse(why, "exited with status %d", WEXITSTATUS(status));
    return WEXITSTATUS(status) == 0;
}

bool wait_readable(int descriptor, double deadline) {
    for (;;) {
        double left = fmax(deadline - seconds_now(), 0);
        struct pollfd watched = {.fd = descriptor, .events = POLLIN};
        if (poll(&watched, 1, (int)ceil(fmin(left, 60) * 1000)) > 0)
            return true;
        if (left == 0)
            return false;
    }
}

void cancel_commands(void) {
    commands_cancelled = true;
}

static bool collect_output(int descriptor, text *output) {
    double deadline = seconds_now() + COMMAND_SECONDS;
    char block[65536];
    while (!commands_cancelled && seconds_now() < deadline) {
        if (!wait_readable(descriptor, seconds_now() + CANCELLATION_SECONDS))
            continue;
        ssize_t count = read(descriptor, block, sizeof block);
        if (count <= 0)
            return true;
        text_add(output, block, (size_t)count);
        /* llvm-objdump writes line by line, and waking for each line costs more than disassembling it. */
        if ((size_t)count < sizeof block / 2)
            nanosleep(&(struct timespec){.tv_nsec = GATHERING_NS}, NULL);
    }
    return false;
}

bool run_command(const strings *command, text *output, failure *why) {
    const char *program = command->items[0];
    text_add(output, "", 0);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return refuse(why, "cannot run %s: %s", program, strerror(errno));
    char **arguments = allocate(command->count + 1, sizeof(char *));
    memcpy(arguments, command->items, command->count * sizeof(char *));
    pid_t process = start_process(arguments, -1, ends[1]);
    int error = errno;
    free(arguments);
    close(ends[1]);
    if (process >= 0 && !collect_output(ends[0], output))
        kill(process, commands_cancelled ? SIGTERM : SIGKILL); /* the first lets it remove its own files */
    close(ends[0]);
    if (process < 0)
        return refuse(why, "cannot run %s: %s", program, strerror(error));
    failure ending;
    return finish_process(process, &ending) || refuse(why, "%s %s", program, ending.message);
}

pthread_t start_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    int error = pthread_create(&thread, NULL, body, argument);
    if (error)
        fatal("cannot start a thread: %s", strerror(error));
    return thread;
}
