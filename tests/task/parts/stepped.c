// What debugger.sh steps through. It finds the lines by their comments.
#include <tarn/tarn.h>

static TARN_ASYNC(stepped, (int, turns))
{
    TARN_BEGIN(int sum;);
    self->sum = turns;                     // first
    TARN_TRY(tarn_ready(tarn_ok_int(4)));  // ready
    self->sum += (int)TARN_RESULT.value.i; // added
    TARN_TRY(tarn_next_frame());           // parks
    self->sum *= 2;                        // resumed
    self->sum += turns;                    // last
    TARN_RETURN(tarn_ok_int(self->sum));   // returns
    TARN_FINALLY;
    self->sum = 0; // cleans
    TARN_END;
}

int main(void)
{
    tarn_task task = stepped(3);
    tarn_tick();
    return tarn_take(task).value.i != 17;
}
