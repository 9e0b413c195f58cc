// Prints each setting that the library knows, with its value.
#include "base/settings.h"

#include <stdio.h>

int main(void)
{
    tarn_settings settings = tarn_settings_get();
    char value[TARN_SETTING_TEXT];
    const char *name;
    for (size_t i = 0; (name = tarn_setting_show(&settings, i, value)); i++)
        printf("%s %s\n", name, value);
    return 0;
}
