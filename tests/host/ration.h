/* An allocator that runs out when it is told to. */
#include <glib.h>
#include <stdlib.h>

/* Lua collects garbage and asks again when it is refused, so from the chosen allocation on, all fail. */
typedef struct {
    long allowed; /* negative for no limit */
    gboolean refused;
} Ration;

static void *allocate(void *data, void *block, size_t old_size, size_t new_size) {
    Ration *ration = data;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    if (block == NULL || new_size > old_size) {
        ration->refused |= ration->allowed == 0;
        if (ration->allowed == 0)
            return NULL;
        ration->allowed -= ration->allowed > 0;
    }
    return realloc(block, new_size);
}
