// Usage: impostor DIRECTORY FILE
// Stands in for a tracker, and answers every request with what the file then holds.
#define CHECK_NO_MAIN
#include "check.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 3);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/%d", argv[1], getpid());
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(listener >= 0 && !bind(listener, (struct sockaddr *)&address, sizeof address));
    CHECK(!listen(listener, 4));
    puts("ready");
    fflush(stdout);

    struct pollfd watched[] = {{STDIN_FILENO, POLLIN, 0}, {listener, POLLIN, 0}};
    while (poll(watched, 2, -1) > 0 && !watched[0].revents) {
        static char bytes[1 << 16];
        int viewer = accept(listener, NULL, NULL);
        FILE *file = fopen(argv[2], "r");
        CHECK(viewer >= 0 && file);
        if (read(viewer, bytes, 1) == 1)
            send(viewer, bytes, fread(bytes, 1, sizeof bytes, file), MSG_NOSIGNAL);
        fclose(file);
        close(viewer);
    }
    return 0;
}
