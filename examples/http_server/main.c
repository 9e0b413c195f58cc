// An HTTP/1.1 server on tarn and libuv: its command line and its signals.
#include "server.h"

#include <err.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <tarn/tarn.h>

enum { EXIT_USAGE = 2, MOST_SECONDS = 86400 };

static const char usage[] =
    "usage: http_server [--host ADDRESS] [--timeout SECONDS] PORT\n"
    "Serves HTTP/1.1 until SIGTERM or SIGINT. PORT 0 picks a free one.\n"
    "\n"
    "  --host ADDRESS     the IPv4 or IPv6 address to listen on (127.0.0.1)\n"
    "  --timeout SECONDS  how long a client may idle, send one request, or stall a write (10)\n";

typedef struct options {
    address at;
    int64_t timeout;
} options;

static int64_t read_timeout(const char *text)
{
    char *end = NULL;
    double seconds = strtod(text, &end);
    if (*end || !(seconds >= 0.001 && seconds <= MOST_SECONDS))
        errx(EXIT_USAGE, "--timeout must be from 0.001 to %d seconds", MOST_SECONDS);
    return TARN_SECONDS(seconds);
}

static address read_address(const char *host, const char *port_text)
{
    unsigned long port = strtoul(port_text, NULL, 10);
    if (!*port_text || port_text[strspn(port_text, "0123456789")] || port > UINT16_MAX)
        errx(EXIT_USAGE, "PORT must be a number from 0 to %d", UINT16_MAX);
    address at;
    if (uv_ip4_addr(host, (int)port, &at.v4) != 0 && uv_ip6_addr(host, (int)port, &at.v6) != 0)
        errx(EXIT_USAGE, "--host must be an IPv4 or IPv6 address");
    return at;
}

static options read_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"host", required_argument, NULL, 'a'},
        {"timeout", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *host = "127.0.0.1";
    int64_t timeout = TARN_SECONDS(10);
    int letter;
    while ((letter = getopt_long(argc, argv, "h", known, NULL)) == 'a' || letter == 't') {
        if (letter == 'a')
            host = optarg;
        else
            timeout = read_timeout(optarg);
    }
    if (letter != -1 || optind != argc - 1) {
        (void)fputs(usage, letter == 'h' ? stdout : stderr);
        exit(letter == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
    }
    return (options){read_address(host, argv[optind]), timeout};
}

// As HOST:PORT. The text lasts until the next call.
static const char *address_text(const address *at)
{
    static char text[INET6_ADDRSTRLEN + sizeof "[]:65535"];
    char host[INET6_ADDRSTRLEN];
    uv_ip_name(&at->any, host, sizeof host);
    if (at->any.sa_family == AF_INET6)
        (void)snprintf(text, sizeof text, "[%s]:%d", host, ntohs(at->v6.sin6_port));
    else
        (void)snprintf(text, sizeof text, "%s:%d", host, ntohs(at->v4.sin_port));
    return text;
}

// The usual soft limit would stop it near a thousand connections.
static void allow_all_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        (void)setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static void must(int error)
{
    if (error)
        errx(EXIT_FAILURE, "cannot start: %s", tarn_uv_strerror(error));
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    tarn_cancel(*(tarn_task *)handle->data);
}

static void cancel_on_signal(uv_signal_t *handle, int number, tarn_task *task)
{
    must(uv_signal_init(tarn_uv_loop(), handle));
    handle->data = task;
    must(uv_signal_start(handle, on_signal, number));
}

int main(int argc, char **argv)
{
    options chosen = read_options(argc, argv);
    allow_all_descriptors();
    uv_loop_t loop;
    must(uv_loop_init(&loop));
    must(tarn_uv_attach(&loop));

    tarn_task serving = serve(&chosen.at, chosen.timeout);
    uv_signal_t terminate, interrupt;
    cancel_on_signal(&terminate, SIGTERM, &serving);
    cancel_on_signal(&interrupt, SIGINT, &serving);
    if (!tarn_done(serving)) {
        printf("listening on http://%s\n", address_text(&chosen.at));
        (void)fflush(stdout);
    }
    int error = tarn_uv_wait(serving).error;
    // Closing the handles restores the default action, and some supervisors send a signal twice.
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);

    uv_close((uv_handle_t *)&terminate, NULL);
    uv_close((uv_handle_t *)&interrupt, NULL);
    tarn_uv_detach();
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    size_t left = tarn_shutdown();
    if (error && error != TARN_CANCELLED)
        errx(EXIT_FAILURE, "cannot listen on %s: %s", address_text(&chosen.at),
             tarn_uv_strerror(error));
    printf("stopped with %zu objects in use\n", left);
    return left ? EXIT_FAILURE : EXIT_SUCCESS;
}
