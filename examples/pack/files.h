// The files under a directory.
#ifndef PACK_FILES_H
#define PACK_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct file {
    char *path;
    uint64_t size;
    bool failed; // Already named on stderr, and left out from then on.
};

typedef struct {
    struct file *items;
    size_t count, capacity;
    size_t skipped;  // Symbolic links, pipes, sockets and devices.
    size_t unlisted; // Paths that could not be looked into. Each was named on stderr.
} file_list;

// Lists the regular files under `root`, following no symbolic link but `root` itself.
file_list files_find(char *root);

void files_free(file_list *files);

// Names a path and its trouble on stderr, escaping what a terminal would not show as text.
void complain(const char *path, const char *trouble);

// Complains of a file, and marks it as failed.
void file_fail(struct file *file, const char *trouble);

#endif
