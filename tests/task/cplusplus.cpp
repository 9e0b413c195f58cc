// The macros as C++20, in namespaces too.
#include "check.h"

namespace game::scripts
{
#include "parts/forms.h"
}

namespace
{
struct point {
    int x, y;
};

enum class axis { x, y };

TARN_ASYNC(component, (point, of), (axis, along))
{
    TARN_BEGIN(point copy;);
    self->copy = of;
    TARN_TRY(tarn_until([](void *) { return true; }, nullptr));
    TARN_TRY(tarn_yield());
    TARN_RETURN(tarn_ok_int(along == axis::x ? self->copy.x : of.y));
    TARN_END;
}
} // namespace

TEST(every_form_compiles_and_runs_in_a_namespace)
{
    CHECK(game::scripts::forms_work());
}

TEST(parameters_may_have_cplusplus_types)
{
    CHECK_EQ(tarn_wait(component({3, 4}, axis::x)).value.i, 3);
    CHECK_EQ(tarn_wait(component({3, 4}, axis::y)).value.i, 4);
}
