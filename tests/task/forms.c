// The macros as strict C11.
#include "parts/forms.h"
#include "check.h"

TEST(every_form_compiles_and_runs)
{
    CHECK(forms_work());
}
