#include "files.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

void complain(const char *path, const char *trouble)
{
    fputs(isatty(STDERR_FILENO) ? "\r\033[Kpack: " : "pack: ", stderr); // Over any progress line.
    for (size_t left = strlen(path), n; left; left -= n, path += n) {
        wchar_t letter;
        n = mbrtowc(&letter, path, left, &(mbstate_t){0});
        if (n <= left && iswprint((wint_t)letter) && letter != L'\\') {
            fwrite(path, 1, n, stderr);
        } else {
            fprintf(stderr, "\\x%02x", (unsigned char)*path);
            n = 1;
        }
    }
    fprintf(stderr, ": %s\n", trouble);
}

void file_fail(struct file *file, const char *trouble)
{
    complain(file->path, trouble);
    file->failed = true;
}

// Returns 0, or an errno.
static int add(file_list *files, const FTSENT *entry)
{
    if (files->count == files->capacity) {
        size_t capacity = 2 * files->capacity + 64;
        struct file *items = reallocarray(files->items, capacity, sizeof *items);
        if (!items)
            return ENOMEM;
        files->items = items;
        files->capacity = capacity;
    }
    char *path = strdup(entry->fts_path);
    if (!path)
        return ENOMEM;
    files->items[files->count++] = (struct file){path, (uint64_t)entry->fts_statp->st_size, false};
    return 0;
}

// Returns 0, or an errno.
static int visit(file_list *files, const FTSENT *entry)
{
    switch (entry->fts_info) {
    case FTS_F:
        return add(files, entry);
    case FTS_D:
    case FTS_DP:
        return 0;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        return entry->fts_errno;
    default:
        if (entry->fts_level == FTS_ROOTLEVEL) // A dangling link or a device is a mistyped DIR.
            return ENOTDIR;
        files->skipped++;
        return 0;
    }
}

static void note(file_list *files, const char *path, int error)
{
    if (error) {
        complain(path, strerror(error));
        files->unlisted++;
    }
}

file_list files_find(char *root)
{
    file_list files = {0};
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        note(&files, entry->fts_path, visit(&files, entry));
    note(&files, root, errno); // At the end of a whole walk, fts_read sets it to 0.
    if (walk)
        fts_close(walk);
    return files;
}

void files_free(file_list *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].path);
    free(files->items);
}
