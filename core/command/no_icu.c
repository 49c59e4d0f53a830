/* libxml2 turns to ICU only for an encoding that iconv does not know, yet loading ICU and the C++ library takes a
 * quarter of a small run. So a libxml2 that is linked into the command finds these instead, which know no encoding.
 * They are hidden: a shared libxml2 keeps the real ones. */
#include <libxml/xmlversion.h>

#ifdef LIBXML_ICU_ENABLED
#define U_STATIC_IMPLEMENTATION
#include <stdlib.h>
#include <unicode/ucnv.h>

UConverter *ucnv_open(const char *name, UErrorCode *status) {
    (void)name;
    *status = U_FILE_ACCESS_ERROR;
    return NULL;
}

void ucnv_close(UConverter *converter) {
    (void)converter;
}

/* The others need a converter, so they are never called. */
static void never(void) {
    abort();
}

#define NEVER_CALLED(name) extern __typeof__(name)(name) __attribute__((alias("never")))

#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wattribute-alias"
NEVER_CALLED(ucnv_convertEx);
NEVER_CALLED(ucnv_setFromUCallBack);
NEVER_CALLED(ucnv_setToUCallBack);
NEVER_CALLED(UCNV_FROM_U_CALLBACK_STOP);
NEVER_CALLED(UCNV_TO_U_CALLBACK_STOP);
#endif
