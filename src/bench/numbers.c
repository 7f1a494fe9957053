/* A whole number is decimal digits and perhaps one letter for a unit, with no sign and no blank. */
#include "bench/numbers.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

manygrep_status parse_whole_number(const char *flag, const char *text, const char *units, uint64_t most,
                                   uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, *end) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (*text < '0' || *text > '9' || end[unit != NULL] != '\0')
        return REFUSE("%s=%s: expected a whole number%s", flag, text,
                      *units ? ", perhaps with K, M or G" : "");
    if (errno || *number > most >> shift)
        return FAIL(MANYGREP_ERROR_LIMIT, "%s=%s: the most is %" PRIu64, flag, text, most);
    *number <<= shift;
    return MANYGREP_OK;
}
