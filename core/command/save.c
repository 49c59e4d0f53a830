/* Writes a file whole or not at all, and leaves nothing beside it. */
#define _GNU_SOURCE /* NOLINT: for O_TMPFILE */
#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <lauxlib.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

typedef struct {
    const char *path, *text;
    size_t size;
    mode_t mode;            /* at its creation, before the umask */
    const struct stat *old; /* of the file that it replaces, if any */
} Output;

static bool write_text(int file, const Output *output) {
    for (size_t done = 0; done < output->size;) {
        ssize_t written = write(file, output->text + done, output->size - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

/* Only root may give a file away. If not even the group can be kept, the new one gets no more than anybody has. */
static bool keep_access(int file, const Output *output) {
    const struct stat *old = output->old;
    mode_t mode = old->st_mode & ACCESSPERMS;
    bool keeps_group = fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, (uid_t)-1, old->st_gid) == 0;
    if (!keeps_group) {
        mode_t denied_to_others = ~mode & S_IRWXO;
        mode &= ~(denied_to_others << 3);
    }

    char list[1 << 16];
    ssize_t size = getxattr(output->path, ACCESS_LIST, list, sizeof list);
    if (size < 0)
        fremovexattr(file, ACCESS_LIST); /* the folder may have handed one down */
    else if (fsetxattr(file, ACCESS_LIST, list, (size_t)size, 0) != 0)
        return false;
    return fchmod(file, mode) == 0 || errno == EPERM; /* some file systems have no modes */
}

static bool fill(int file, const Output *output) {
    return file >= 0 && write_text(file, output) && (output->old == NULL || keep_access(file, output)) &&
           fsync(file) == 0;
}

static bool give_name(int file, const char *name) {
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", file);
    return linkat(AT_FDCWD, handle, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* The text goes into a file without a name, which ends with the process however that ends. Where the file system has
 * no such files it needs a name from the start. While it has a name that is not its last, signals wait. */
static bool replace(const Output *output) {
    g_autofree char *folder = g_path_get_dirname(output->path), *unique = g_uuid_string_random();
    g_autofree char *draft = g_strdup_printf("%s/.roost-%s", folder, unique);
    int file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, output->mode);
    bool is_whole = fill(file, output);

    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    if (!is_whole || !give_name(file, draft)) {
        if (file >= 0)
            close(file);
        file = open(draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, output->mode);
        is_whole = fill(file, output);
    }
    bool is_replaced = is_whole && rename(draft, output->path) == 0;
    int reason = errno;
    if (!is_replaced)
        unlink(draft);
    if (file >= 0)
        close(file);
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = reason;
    return is_replaced;
}

static bool write_in_place(const Output *output) {
    FILE *file = fopen(output->path, "wbe");
    if (file == NULL)
        return false;
    bool written = fwrite(output->text, 1, output->size, file) == output->size;
    return fclose(file) == 0 && written;
}

/* Only a plain file is ever replaced: never a link to it, a device or a pipe. */
int roost_write_file(lua_State *L) {
    const mode_t private_mode = S_IRUSR | S_IWUSR;
    Output output = {.path = luaL_checkstring(L, 1), .mode = lua_toboolean(L, 3) ? private_mode : DEFFILEMODE};
    output.text = luaL_checklstring(L, 2, &output.size);
    struct stat status;
    if (lstat(output.path, &status) != 0)
        return luaL_fileresult(L, errno == ENOENT && replace(&output), NULL);
    if (stat(output.path, &status) == 0 && !S_ISREG(status.st_mode))
        return luaL_fileresult(L, write_in_place(&output), NULL);
    char resolved[PATH_MAX];
    output.path = realpath(output.path, resolved);
    output.mode = private_mode;
    output.old = &status;
    return luaL_fileresult(L, output.path != NULL && replace(&output), NULL);
}
