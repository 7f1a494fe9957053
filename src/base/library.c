/* A library stays loaded until the program ends. A failure is not remembered, since it may have been for want
 * of a descriptor. */
#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool find_functions(const struct library *library) {
    void *handle = dlopen(library->file, RTLD_LAZY);
    char *next = library->functions;
    for (const char *name = library->names; handle && *name; name += strlen(name) + 1) {
        void *function = dlsym(handle, name);
        if (!function)
            return false;
        next = mempcpy(next, &function, sizeof function);
    }
    return handle;
}

manygrep_status library_load(struct library *library, const char *format) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (library->is_loaded)
        return MANYGREP_OK;
    pthread_mutex_lock(&lock);
    const bool is_loaded = atomic_load(&library->is_loaded) || find_functions(library);
    library->is_loaded = is_loaded;
    pthread_mutex_unlock(&lock);
    return is_loaded ? MANYGREP_OK
                     : FAIL(MANYGREP_ERROR_DATA, "%s data needs a library that cannot be loaded (%s)", format,
                            dlerror());
}
