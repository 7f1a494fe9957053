/* A feed is a list of indicators as it is published: with comments, as a hosts file or adblock rules, and
 * "defanged" so that nobody clicks on it, as in hxxp://bad[.]example. Entries are cut out of it where it
 * lies. docs/lists.md has the rules. */
#ifndef LOAD_FEED_H
#define LOAD_FEED_H

#include "load/table.h"

/* Makes entries of a file's contents, which lie in the draft's bytes from `start` on. The notes start as all
 * zeros. Adblock rules that give no entry are added to `*skipped_rules`. */
manygrep_status feed_split(struct draft *draft, size_t start, struct table_notes *notes,
                           uint64_t *skipped_rules);

/* Restores the draft's entries from `first` on, if they are defanged. */
void feed_restore_entries(struct draft *draft, size_t first);

/* Whether the bytes of a list that is not read as a feed look like one. */
bool looks_like_feed(const uint8_t *bytes, size_t size);

#endif
