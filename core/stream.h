/* The bytes of a file, block by block, decompressed if they are gzip, bzip2 or xz. */
#ifndef ROOST_STREAM_H
#define ROOST_STREAM_H

#include <stddef.h>

typedef struct RoostStream RoostStream;

/* Both give NULL and set errno on failure. A stream that yields more than `limit` bytes fails. */
RoostStream *roost_stream_open(const char *path, size_t limit);               /* a NULL path is standard input */
RoostStream *roost_stream_over(const char *bytes, size_t size, size_t limit); /* borrows the bytes */
void roost_stream_free(RoostStream *stream);

/* A new limit, whether or not the data is compressed. */
void roost_stream_limit(RoostStream *stream, size_t limit);

/* Another limit, which holds instead if the data turns out to be compressed. */
void roost_stream_limit_decompressed(RoostStream *stream, size_t limit);

/* The unread bytes of the current block; none at the end or after a failure. Only the last block is short. */
const char *roost_stream_peek(RoostStream *stream, size_t *size);

/* Passes over at most as many bytes as the last peek gave. */
void roost_stream_skip(RoostStream *stream, size_t size);

/* Why the stream ended early, or NULL. */
const char *roost_stream_error(const RoostStream *stream);

#endif
