/* Linux takes an empty range, and qemu 7 refuses it. The emulated tests are linked with --wrap=mprotect. */
#include <stddef.h>

int __real_mprotect(void *address, size_t size, int protection);
int __wrap_mprotect(void *address, size_t size, int protection);

int __wrap_mprotect(void *address, size_t size, int protection) {
    return size ? __real_mprotect(address, size, protection) : 0;
}
