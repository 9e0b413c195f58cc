#define CHECK_NO_MAIN
#include "server_process.h"

#include "check.h"
#include "host.h"
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static server_process spawn(const char *const *words)
{
    int ends[2];
    CHECK_EQ(pipe2(ends, O_CLOEXEC), 0);
    pid_t id = fork();
    CHECK(id >= 0);
    if (id == 0) {
        struct rlimit limit;
        CHECK_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
        limit.rlim_cur = 1024;
        CHECK_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
        CHECK_EQ(prctl(PR_SET_PDEATHSIG, SIGKILL), 0);
        CHECK(dup2(ends[1], STDOUT_FILENO) >= 0 && dup2(ends[1], STDERR_FILENO) >= 0);
        union {
            const char *const *given;
            char *const *taken;
        } argv = {words};
        execvp(words[0], argv.taken);
        check_failed(__FILE__, __LINE__, "the program can be run");
    }
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    CHECK(output);
    return (server_process){.id = id, .output = output};
}

static int finish(server_process *process, char *output, size_t size)
{
    output[fread(output, 1, size - 1, process->output)] = '\0';
    (void)fclose(process->output);
    int status = 0;
    CHECK_EQ(waitpid(process->id, &status, 0), process->id);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int run_program(const char *const *words, char *output, size_t size)
{
    server_process process = spawn(words);
    return finish(&process, output, size);
}

server_process server_start(const char *timeout)
{
    static const char banner[] = "listening on http://127.0.0.1:";
    server_process server = spawn((const char *[]){HTTP_SERVER, "--timeout", timeout, "0", NULL});
    char line[128];
    CHECK(fgets(line, sizeof line, server.output));
    CHECK_EQ(strncmp(line, banner, strlen(banner)), 0);
    server.port = (int)strtol(line + strlen(banner), NULL, 10);
    CHECK(server.port > 0);
    server.descriptors = descriptors_of(server.id);
    return server;
}

void server_await_clients(const server_process *server, size_t count)
{
    for (int tries = 0; descriptors_of(server->id) != server->descriptors + count; tries++) {
        CHECK_LE(tries, 6000);
        uv_sleep(5);
    }
}

void server_await_exit(server_process *server)
{
    char output[8192];
    int status = finish(server, output, sizeof output);
    if (status != 0 || strcmp(output, "stopped with 0 objects in use\n") != 0) {
        (void)fprintf(stderr, "status %d:\n%s", status, output);
        check_failed(__FILE__, __LINE__, "the server stopped cleanly");
    }
}

void server_stop(server_process *server)
{
    CHECK_EQ(kill(server->id, SIGTERM), 0);
    server_await_exit(server);
}
