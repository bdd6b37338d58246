#ifndef SIM_FILES_H
#define SIM_FILES_H

/* The whole file and a zero byte, to be freed; or NULL. */
void *read_whole_file(const char *path);

#endif
