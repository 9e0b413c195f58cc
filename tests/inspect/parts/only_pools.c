// Only pools, and never names the tracker. It runs until its input ends.
#include <stdio.h>
#include <tarn/pool.h>

TARN_POOL(numbers, int);

int main(void)
{
    int *number = numbers_get();
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        ;
    numbers_put(number);
    return 0;
}
