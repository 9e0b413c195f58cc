// Name lookup.
#include "request.h"

static void drop_addresses(void *addresses)
{
    uv_freeaddrinfo(addresses);
}

static void on_resolved(uv_getaddrinfo_t *uv, int status, struct addrinfo *addresses)
{
    request *self = uv->data;
    tarn_impl_uv_finish(self, status < 0 ? tarn_impl_uv_outcome(self, status)
                                         : tarn_ok_owned(addresses, drop_addresses));
}

tarn_task tarn_uv_resolve(const char *host, const char *service, const struct addrinfo *hints)
{
    uv_loop_t *loop = tarn_uv_loop();
    if (!loop)
        return failed(TARN_INVALID);
    request *self = tarn_impl_uv_request(NULL);
    if (!self)
        return failed(TARN_NO_MEMORY);
    int status = uv_getaddrinfo(loop, &self->uv.resolve, on_resolved, host, service, hints);
    return tarn_impl_uv_submitted(self, status, tarn_impl_uv_unqueue);
}
