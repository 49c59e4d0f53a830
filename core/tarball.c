/* The stream decompresses, not libarchive, which neither checks gzip's checksum nor limits the memory of xz. */
#include "tarball.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib.h>

enum { MOST_PADDING = 16 << 20 };

struct RoostTarball {
    RoostStream *stream;
    struct archive *reader;
    bool ended, damaged;
};

static la_ssize_t next_block(struct archive *reader, void *stream, const void **bytes) {
    (void)reader;
    size_t size = 0;
    *bytes = roost_stream_peek(stream, &size);
    roost_stream_skip(stream, size);
    return roost_stream_error(stream) != NULL ? ARCHIVE_FATAL : (la_ssize_t)size;
}

RoostTarball *roost_tarball_open(RoostStream *stream) {
    RoostTarball *tarball = g_try_new0(RoostTarball, 1);
    struct archive *reader = archive_read_new();
    if (tarball == NULL || reader == NULL || archive_read_support_format_tar(reader) != ARCHIVE_OK) {
        archive_read_free(reader);
        g_free(tarball);
        return NULL;
    }
    tarball->stream = stream;
    tarball->reader = reader;
    tarball->damaged = archive_read_open(reader, stream, NULL, next_block, NULL) != ARCHIVE_OK;
    return tarball;
}

void roost_tarball_free(RoostTarball *tarball) {
    archive_read_free(tarball->reader);
    roost_stream_free(tarball->stream);
    g_free(tarball);
}

/* The checksum of the compressed data comes after the tar file's own end. */
static void read_padding(RoostStream *stream) {
    size_t size = 1;
    for (size_t total = 0; size > 0 && total < MOST_PADDING; total += size) {
        roost_stream_peek(stream, &size);
        roost_stream_skip(stream, size);
    }
}

static RoostMember member_of(struct archive_entry *entry) {
    const char *path = archive_entry_pathname(entry);
    RoostMember member = {path != NULL ? path : "", "other", NULL, archive_entry_size(entry)};
    if (archive_entry_hardlink(entry) != NULL) {
        member.type = "hard link";
        member.target = archive_entry_hardlink(entry);
    } else if (archive_entry_symlink(entry) != NULL) {
        member.type = "link";
        member.target = archive_entry_symlink(entry);
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
        member.type = "file";
    } else if (archive_entry_filetype(entry) == AE_IFDIR) {
        member.type = "folder";
    }
    return member;
}

bool roost_tarball_next(RoostTarball *tarball, RoostMember *member) {
    if (tarball->ended || tarball->damaged)
        return false;
    struct archive_entry *entry = NULL;
    int status = archive_read_next_header(tarball->reader, &entry);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) { /* it warns of a name that the locale cannot spell */
        *member = member_of(entry);
        return true;
    }
    tarball->ended = status == ARCHIVE_EOF;
    tarball->damaged = !tarball->ended;
    read_padding(tarball->stream);
    return false;
}

size_t roost_tarball_read(RoostTarball *tarball, char *bytes, size_t room) {
    if (tarball->ended || tarball->damaged)
        return 0;
    la_ssize_t size = archive_read_data(tarball->reader, bytes, room);
    tarball->damaged = size < 0;
    return tarball->damaged ? 0 : (size_t)size;
}

const char *roost_tarball_error(const RoostTarball *tarball) {
    const char *error = roost_stream_error(tarball->stream);
    return error == NULL && tarball->damaged ? "the tar data is damaged or cut short" : error;
}
