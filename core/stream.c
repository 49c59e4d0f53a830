#include "stream.h"

#include <bzlib.h>
#include <errno.h>
#include <glib.h>
#include <lzma.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum { BLOCK_SIZE = 64 * 1024, MIB = 1024 * 1024, XZ_MEMORY = 128 * MIB /* twice what `xz -9` needs */ };

typedef struct {
    char *next;
    size_t size;
} Span;

typedef enum { DECODE_MORE, DECODE_END, DECODE_DAMAGED, DECODE_NO_MEMORY } Progress;

typedef union {
    z_stream gzip;
    bz_stream bzip2;
    lzma_stream xz;
} Decoder;

typedef struct {
    const char *name, *magic;
    bool (*start)(Decoder *decoder);
    Progress (*decode)(Decoder *decoder, Span *in, Span *out);
    void (*finish)(Decoder *decoder);
} Codec;

struct RoostStream {
    FILE *file;
    const Codec *codec; /* NULL for a plain file */
    Decoder decoder;
    bool begun, decoding;
    size_t limit, decompressed_limit, bytes_in, bytes_out;
    Span raw, unread;
    char error[128];
    char raw_block[BLOCK_SIZE], block[BLOCK_SIZE];
};

static void leave(Span *span, size_t size) {
    span->next += span->size - size;
    span->size = size;
}

static bool gzip_start(Decoder *decoder) {
    return inflateInit2(&decoder->gzip, MAX_WBITS + 16 /* with a gzip header */) == Z_OK;
}

static Progress gzip_decode(Decoder *decoder, Span *in, Span *out) {
    z_stream *gzip = &decoder->gzip;
    gzip->next_in = (Bytef *)in->next;
    gzip->avail_in = (uInt)in->size;
    gzip->next_out = (Bytef *)out->next;
    gzip->avail_out = (uInt)out->size;
    int status = inflate(gzip, Z_NO_FLUSH);
    leave(in, gzip->avail_in);
    leave(out, gzip->avail_out);
    if (status == Z_OK || status == Z_BUF_ERROR)
        return DECODE_MORE;
    return status == Z_STREAM_END ? DECODE_END : status == Z_MEM_ERROR ? DECODE_NO_MEMORY : DECODE_DAMAGED;
}

static void gzip_finish(Decoder *decoder) {
    inflateEnd(&decoder->gzip);
}

static bool bzip2_start(Decoder *decoder) {
    return BZ2_bzDecompressInit(&decoder->bzip2, 0, 0) == BZ_OK;
}

static Progress bzip2_decode(Decoder *decoder, Span *in, Span *out) {
    bz_stream *bzip2 = &decoder->bzip2;
    bzip2->next_in = in->next;
    bzip2->avail_in = (unsigned)in->size;
    bzip2->next_out = out->next;
    bzip2->avail_out = (unsigned)out->size;
    int status = BZ2_bzDecompress(bzip2);
    leave(in, bzip2->avail_in);
    leave(out, bzip2->avail_out);
    if (status == BZ_OK)
        return DECODE_MORE;
    return status == BZ_STREAM_END ? DECODE_END : status == BZ_MEM_ERROR ? DECODE_NO_MEMORY : DECODE_DAMAGED;
}

static void bzip2_finish(Decoder *decoder) {
    BZ2_bzDecompressEnd(&decoder->bzip2);
}

static bool xz_start(Decoder *decoder) {
    return lzma_stream_decoder(&decoder->xz, XZ_MEMORY, 0) == LZMA_OK;
}

static Progress xz_decode(Decoder *decoder, Span *in, Span *out) {
    lzma_stream *xz = &decoder->xz;
    xz->next_in = (uint8_t *)in->next;
    xz->avail_in = in->size;
    xz->next_out = (uint8_t *)out->next;
    xz->avail_out = out->size;
    lzma_ret status = lzma_code(xz, LZMA_RUN);
    leave(in, xz->avail_in);
    leave(out, xz->avail_out);
    if (status == LZMA_OK || status == LZMA_BUF_ERROR)
        return DECODE_MORE;
    if (status == LZMA_MEM_ERROR || status == LZMA_MEMLIMIT_ERROR)
        return DECODE_NO_MEMORY;
    return status == LZMA_STREAM_END ? DECODE_END : DECODE_DAMAGED;
}

static void xz_finish(Decoder *decoder) {
    lzma_end(&decoder->xz);
}

static const Codec CODECS[] = {
    {"gzip", "\x1f\x8b", gzip_start, gzip_decode, gzip_finish},
    {"bzip2", "BZh", bzip2_start, bzip2_decode, bzip2_finish},
    {"xz", "\3757zXZ", xz_start, xz_decode, xz_finish},
};

static const Codec *codec_of(Span head) {
    for (size_t i = 0; i < G_N_ELEMENTS(CODECS); i++) {
        size_t size = strlen(CODECS[i].magic);
        if (head.size >= size && memcmp(head.next, CODECS[i].magic, size) == 0)
            return &CODECS[i];
    }
    return NULL;
}

static void count(RoostStream *stream, size_t *total, size_t size) {
    *total += size;
    size_t limit = stream->codec != NULL ? stream->decompressed_limit : stream->limit;
    if (*total <= limit)
        return;
    bool round = limit % MIB == 0;
    g_snprintf(stream->error, sizeof stream->error, "larger than the limit of %zu %s%s", round ? limit / MIB : limit,
               round ? "MiB" : "bytes", stream->codec != NULL ? " once decompressed" : "");
}

static void read_raw(RoostStream *stream) {
    size_t size = feof(stream->file) ? 0 : fread(stream->raw_block, 1, BLOCK_SIZE, stream->file);
    stream->raw = (Span){stream->raw_block, size};
    if (ferror(stream->file))
        g_strlcpy(stream->error, g_strerror(errno), sizeof stream->error);
    count(stream, &stream->bytes_in, size);
}

static void stop_decoding(RoostStream *stream) {
    if (stream->decoding)
        stream->codec->finish(&stream->decoder);
    stream->decoding = false;
    memset(&stream->decoder, 0, sizeof stream->decoder);
}

/* A file may hold several compressed members in a row, as parallel compressors write it. */
static void decode_some(RoostStream *stream, Span *out) {
    const Codec *codec = stream->codec;
    size_t given = stream->raw.size, room = out->size;
    stream->decoding = stream->decoding || codec->start(&stream->decoder);
    Progress progress = stream->decoding ? codec->decode(&stream->decoder, &stream->raw, out) : DECODE_NO_MEMORY;
    if (progress == DECODE_END)
        stop_decoding(stream);
    else if (progress == DECODE_NO_MEMORY)
        g_snprintf(stream->error, sizeof stream->error, "the %s data needs too much memory", codec->name);
    else if (progress == DECODE_DAMAGED)
        g_snprintf(stream->error, sizeof stream->error, "the %s data is damaged", codec->name);
    else if (given == 0 && out->size == room)
        g_snprintf(stream->error, sizeof stream->error, "the %s data is cut short", codec->name);
}

/* Tapes and block devices fill a file up with zeros, and no compressed member starts with one. */
static void skip_padding(Span *raw) {
    while (raw->size > 0 && *raw->next == '\0')
        leave(raw, raw->size - 1);
}

static Span decode_block(RoostStream *stream) {
    Span out = {stream->block, BLOCK_SIZE};
    while (out.size > 0 && roost_stream_error(stream) == NULL) {
        if (stream->raw.size == 0)
            read_raw(stream);
        if (roost_stream_error(stream) != NULL || (stream->raw.size == 0 && !stream->decoding))
            break;
        if (!stream->decoding && *stream->raw.next == '\0')
            skip_padding(&stream->raw);
        else
            decode_some(stream, &out);
    }
    count(stream, &stream->bytes_out, BLOCK_SIZE - out.size);
    return (Span){stream->block, BLOCK_SIZE - out.size};
}

static Span next_block(RoostStream *stream) {
    if (stream->codec == NULL)
        read_raw(stream);
    if (!stream->begun)
        stream->codec = codec_of(stream->raw);
    stream->begun = true;
    return stream->codec != NULL ? decode_block(stream) : stream->raw;
}

static void close_file(FILE *file) {
    if (file != stdin)
        (void)fclose(file); /* nothing was written, so nothing can be lost */
}

static RoostStream *stream_of(FILE *file, size_t limit) {
    if (file == NULL)
        return NULL;
    RoostStream *stream = g_try_new0(RoostStream, 1);
    if (stream == NULL) {
        close_file(file);
        errno = ENOMEM;
        return NULL;
    }
    stream->file = file;
    roost_stream_limit(stream, limit);
    stream->unread.next = stream->block;
    return stream;
}

RoostStream *roost_stream_open(const char *path, size_t limit) {
    return stream_of(path != NULL ? fopen(path, "rbe") : stdin, limit);
}

RoostStream *roost_stream_over(const char *bytes, size_t size, size_t limit) {
    return stream_of(fmemopen((void *)bytes, size, "rb"), limit);
}

void roost_stream_limit(RoostStream *stream, size_t limit) {
    stream->limit = stream->decompressed_limit = limit;
}

void roost_stream_limit_decompressed(RoostStream *stream, size_t limit) {
    stream->decompressed_limit = limit;
}

void roost_stream_free(RoostStream *stream) {
    stop_decoding(stream);
    close_file(stream->file);
    g_free(stream);
}

const char *roost_stream_peek(RoostStream *stream, size_t *size) {
    if (stream->unread.size == 0 && roost_stream_error(stream) == NULL)
        stream->unread = next_block(stream);
    if (roost_stream_error(stream) != NULL)
        stream->unread.size = 0;
    *size = stream->unread.size;
    return stream->unread.next;
}

void roost_stream_skip(RoostStream *stream, size_t size) {
    leave(&stream->unread, stream->unread.size - MIN(size, stream->unread.size));
}

const char *roost_stream_error(const RoostStream *stream) {
    return stream->error[0] != '\0' ? stream->error : NULL;
}
