// tarn-top: the pools and tasks of a running program.
#include "model.h"
#include "screen.h"
#include "watch.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <tarn/tarn.h>
#include <unistd.h>

// Past this, parsing would take gigabytes, so only the tracker's end mark shows that it is whole.
enum { LONGEST_CHECKED_JSON = 32 << 20 };

static const char usage[] =
    "usage: tarn-top                      list the programs that can be watched\n"
    "       tarn-top [--interval MS] PID  watch one (every 1000 ms)\n"
    "       tarn-top --once PID           print a table\n"
    "       tarn-top --json PID           print the whole snapshot\n"
    "Start the program with TARN_TRACKER=1.\n";

__attribute__((noreturn)) static void refuse_usage(void)
{
    fputs(usage, stderr);
    exit(2);
}

static int64_t positive(const char *text)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (*end || number < 1 || number > INT_MAX)
        refuse_usage();
    return number;
}

// Prints lines that came from another program, which it overwrites, with nothing that a terminal
// would obey.
static void print_lines(char *text)
{
    for (char *line; text && *text;) {
        line = strsep(&text, "\n");
        size_t size = 4 * strlen(line) + 16;
        char *safe = tarn_array_rent(size);
        if (!safe)
            screen_die(tarn_last_error());
        puts(tarn_name_printable(safe, size, line));
        tarn_array_return(safe, size);
    }
}

static void list_program(uint64_t process, void *count)
{
    char path[64];
    char name[32] = "";
    snprintf(path, sizeof path, "/proc/%" PRIu64 "/comm", process);
    FILE *file = fopen(path, "r");
    if (file) {
        size_t length = fread(name, 1, sizeof name, file);
        name[length ? length - 1 : 0] = '\0';
        fclose(file);
    }
    if (!(*(size_t *)count)++)
        printf("%7s  PROGRAM\n", "PID");
    printf("%7" PRIu64 "  %s\n", process, tarn_name_printable((char[128]){0}, 128, name));
}

static void list_programs(void)
{
    size_t count = 0;
    tarn_trackers_visit(list_program, &count);
    if (!count)
        fputs("tarn-top: nothing to watch; start a program with TARN_TRACKER=1\n", stderr);
}

static void print_snapshot(uint64_t process, tarn_format format)
{
    tarn_buffer *text = tarn_buffer_get();
    int64_t patience = format == TARN_FORMAT_JSON ? 6 * PATIENCE : PATIENCE;
    if (!text || !tarn_tracker_fetch(process, format, patience, text))
        screen_die(tarn_last_error());
    if (format == TARN_FORMAT_JSON && text->size <= LONGEST_CHECKED_JSON &&
        !model_accepts(text->data))
        screen_die(GARBLED);
    print_lines(text->data);
    tarn_buffer_put(text);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"once", no_argument, NULL, 'o'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"interval", required_argument, NULL, 'i'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    // It may be exported for the whole shell, but is not meant for the viewer.
    unsetenv("TARN_TRACKER");
    tarn_settings_parse("TARN_WORKERS", "1");
    setlocale(LC_CTYPE, "");

    int mode = 0;
    int64_t interval = TARN_SECONDS(1);
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'i')
            interval = TARN_MS(positive(optarg));
        else if (option == '?' || mode)
            refuse_usage();
        else
            mode = option;
    }

    if (mode == 'h')
        fputs(usage, stdout);
    else if (argc == 1)
        list_programs();
    else if (optind != argc - 1)
        refuse_usage();
    else if (mode)
        print_snapshot((uint64_t)positive(argv[optind]),
                       mode == 'j' ? TARN_FORMAT_JSON : TARN_FORMAT_TABLE);
    else if (positive(argv[optind]) && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
        watch((uint64_t)positive(argv[optind]), interval);
    else
        screen_die("watching needs a terminal; try --once or --json");

    if (fflush(stdout) != 0 || ferror(stdout))
        screen_die(strerror(errno));
    return 0;
}
