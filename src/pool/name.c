#include "pool/name.h"

#include <string.h>

static size_t name_bytes(const char *text)
{
    return sizeof(struct tarn_name) + strlen(text) + 1;
}

struct tarn_name *tarn_name_copy(const char *text)
{
    struct tarn_name *name = tarn_allocate(name_bytes(text), _Alignof(struct tarn_name));
    if (name) {
        name->users = 1;
        memcpy(name->text, text, strlen(text) + 1);
    }
    return name;
}

void tarn_name_release(struct tarn_name *name)
{
    if (name && !--name->users)
        tarn_release(name, name_bytes(name->text), _Alignof(struct tarn_name));
}
