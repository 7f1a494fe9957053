/* Entries as hosts: each matches as what it is. The engines find keys, and each hit is then confirmed by
 * what stands round it.
 *
 *     entry            keys                          a hit is confirmed if
 *     bad.example      bad.example                   no label goes on at either end
 *     192.0.2.0/23     192.0.2.  192.0.3.            an address starts there, and a range holds it
 *     2001:db8::/32    2001:db8:  2001:0db8:         the same
 *     /index.php       /index.php                    no word goes on at either end
 *
 * The keys of a range only say where to look. Which entries match is told by the table of all ranges.
 * For src/query alone. */
#ifndef QUERY_HOSTS_H
#define QUERY_HOSTS_H

#include "query/confirm.h"
#include "query/ranges.h"

enum host_kind {
    HOST_OTHER,
    HOST_NAME,
    HOST_SUBDOMAINS, /* *.NAME or .NAME */
    HOST_ADDRESSES
};

/* What a hit of a key may be. */
struct host_key {
    uint32_t entry : 30; /* whose whole text the key is, if it `has_entry` */
    uint32_t has_entry : 1;
    uint32_t starts_address : 1;
};

struct hosts {
    uint8_t *kinds; /* enum host_kind, for each entry */
    struct range_table ranges;
    unsigned widest_with_three; /* the length from which an IPv4 range's keys have three numbers */
    struct host_key *keys;
};

/* The steps of building, in this order. Entries that mean the same become repeated ones. */

/* Sets the query's `hosts`, once it has its entries. */
manygrep_status hosts_classify(struct query *query, unsigned threads);

/* Narrows an entry to its one key. An entry of HOST_ADDRESSES has several instead: the second function sets
 * `text` to them, with a space between two. */
void hosts_narrow_to_key(enum host_kind kind, const uint8_t **bytes, size_t *size);
manygrep_status hosts_spell_starts(const struct hosts *hosts, const uint8_t *bytes, size_t size,
                                   struct buffer *text);

/* Once it has its keys, with their `first_equal`. */
manygrep_status hosts_link_keys(struct query *query);

/* Sets `matches` to those that start at the hits. Of equal ones the narrowest range comes first. */
manygrep_status hosts_confirm(const struct query *query, const struct hits *hits, struct buffer *matches);

void hosts_free(struct query *query);

#endif
