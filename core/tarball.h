/* The members of a tar file, one after the other, as libarchive reads them from a stream. */
#ifndef ROOST_TARBALL_H
#define ROOST_TARBALL_H

#include <stdbool.h>
#include <stdint.h>

#include "stream.h"

typedef struct RoostTarball RoostTarball;

/* Its strings last until the next member is asked for. */
typedef struct {
    const char *path;
    const char *type;   /* "file", "folder", "link", "hard link" or "other" */
    const char *target; /* of a link, else NULL */
    int64_t size;
} RoostMember;

/* Takes the stream over, unless it gives NULL for lack of memory. */
RoostTarball *roost_tarball_open(RoostStream *stream);
void roost_tarball_free(RoostTarball *tarball);

/* False at the end, and after a failure. */
bool roost_tarball_next(RoostTarball *tarball, RoostMember *member);

/* Reads on in the current member. Gives how many bytes it read: none at the member's end, and after a failure. */
size_t roost_tarball_read(RoostTarball *tarball, char *bytes, size_t room);

/* Why it ended early, or NULL. */
const char *roost_tarball_error(const RoostTarball *tarball);

#endif
