/* Some tables do say how they are written: by a line such as sep=; for Excel, or by the lines that Zeek puts
 * around its logs and feeds. This part recognises those lines. */
#ifndef LOAD_DIRECTIVES_H
#define LOAD_DIRECTIVES_H

#include "load/cells.h"

/* The separator that the line at the cursor declares, or 0 if it is no sep= line. It is NO_SEPARATOR if the
 * line names none that can be used. */
uint32_t declared_separator(const struct row_cursor *line);

/* If the line is Zeek's #fields, moves to its first name, and sets the cursor up for such a table. */
bool enter_zeek_fields(struct row_cursor *line);

/* Whether the line is that, or any other that Zeek puts around its rows. */
bool is_zeek_directive(const struct row_cursor *line);

/* Whether the cell is what Zeek writes where there is no value. */
bool is_zeek_unset(struct cell cell);

#endif
