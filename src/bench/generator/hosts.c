/* These workloads sweep the logs of a web server, a resolver and a firewall for host names and address
 * ranges.
 *
 * Only planted lines match. Names are split in two classes as in logs.c. Ranges lie anywhere, so a map marks
 * the blocks that they touch, and the addresses of other lines are drawn until they miss those. */
#include "bench/generator/generator.h"

#include <arpa/inet.h>
#include <stdlib.h>

enum {
    NAMES = 1000000,
    IPV6_PERIOD = 10,       /* among ranges, and among the addresses in the logs */
    HIT_PERIOD = 2000,      /* of even lines for a name, and of odd ones for an address */
    PLANTED_NAMES = 100000, /* the first ones, which every list has */
    PLANTED_RANGES = 5000,
    BLOCKS = 1 << 24,
    USUAL_LINE = 160,
    LONGEST_LINE = 512
};

/* An address and how many of its first bits count. IPv4 takes the top half of `bits`. Of IPv6 these are the
 * first 64, which no range goes beyond. */
struct range {
    uint64_t bits;
    uint32_t length;
    bool ipv6;
};

/* A public unicast address. */
static struct range draw_address(struct random *random) {
    static const uint16_t registries[] = {0x2001, 0x2400, 0x2409, 0x2600, 0x2607, 0x2804, 0x2a00, 0x2a02};
    uint64_t bits = random_next(random);
    if (random_below(random, IPV6_PERIOD) == 0)
        return (struct range){(uint64_t)registries[bits % COUNT_OF(registries)] << 48 | bits >> 16, 64, true};
    uint64_t first = 11 + random_below(random, 212);
    return (struct range){(first + (first >= 127)) << 56 | bits >> 8, 32, false};
}

/* Of the IPv4 ranges, seven in ten are /24, one is wider and two are narrower. */
static struct range listed_range(const struct job *job, uint64_t index) {
    struct random random = random_for(job->seed, FOR_RANGE, index);
    struct range range = draw_address(&random);
    uint32_t kind = random_below(&random, 10), step = random_below(&random, 8);
    if (range.ipv6)
        range.length = 32 + 4 * random_below(&random, 9);
    else
        range.length = kind == 0 ? 16 + step : kind <= 2 ? 25 + step : 24;
    range.bits &= UINT64_MAX << (64 - range.length);
    return range;
}

/* A block is a /24 of IPv4 or a /32 of IPv6. Those that share a number are avoided together. */
static uint32_t block_of(struct range range) {
    return (uint32_t)(range.bits >> (range.ipv6 ? 32 : 40)) % BLOCKS;
}

/* `host` is the second half of an IPv6 address. */
static char *put_ip(char *out, struct range address, uint64_t host) {
    if (!address.ipv6)
        return put_ipv4(out, (uint32_t)(address.bits >> 32));
    const uint64_t halves[2] = {htobe64(address.bits), htobe64(host)};
    return out + strlen(inet_ntop(AF_INET6, halves, out, INET6_ADDRSTRLEN));
}

/* In IPv6, half are servers with short numbers, which are spelt with "::". */
static char *put_machine(char *out, struct range address, struct random *random) {
    uint64_t host = random_next(random);
    return put_ip(out, address, host % 2 ? host : host >> 56);
}

char *put_listed_range(const struct job *job, char *out, uint64_t index) {
    struct range range = listed_range(job, index);
    return put_digits(put_string(put_ip(out, range, 0), "/"), range.length, 2);
}

char *put_address_in_range(const struct job *job, char *out, uint64_t index, struct random *random) {
    struct range range = listed_range(job, index);
    range.bits |= random_next(random) >> 1 >> (range.length - 1);
    return put_machine(out, range, random);
}

char *put_listed_name(const struct job *job, char *out, uint64_t index) {
    struct random random = random_for(job->seed, FOR_NAME, index);
    return put_host(job, out, &random, true);
}

static char *put_entry(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    out = index < NAMES ? put_listed_name(job, out, index) : put_listed_range(job, out, index - NAMES);
    return put_string(out, "\n");
}

manygrep_status write_host_list(struct job *job, const char *path, uint32_t scale) {
    TRY(load_words(job));
    return write_items(job, path, NAMES + scale, USUAL_LINE, put_entry, NULL);
}

/* What one line of the logs is made from. */
struct event {
    const struct job *job;
    const uint8_t *listed_blocks; /* a bit for each */
    struct random random;
    bool name_hit, address_hit;
};

static char *put_name(char *out, struct event *event) {
    static const char *const labels[] = {"", "", "www.", "www.", "mail.", "api.", "cdn.", "static.eu-1."};
    out = put_string(out, labels[random_below(&event->random, COUNT_OF(labels))]);
    return event->name_hit ? put_listed_name(event->job, out, random_below(&event->random, PLANTED_NAMES))
                           : put_host(event->job, out, &event->random, false);
}

static char *put_outsider(char *out, struct event *event) {
    struct random *random = &event->random;
    if (event->address_hit)
        return put_address_in_range(event->job, out, random_below(random, PLANTED_RANGES), random);
    struct range address;
    do
        address = draw_address(random);
    while (event->listed_blocks[block_of(address) / 8] >> block_of(address) % 8 & 1);
    return put_machine(out, address, random);
}

static char *put_insider(char *out, struct event *event) {
    out = put_ipv4(out, 10 << 24 | random_below(&event->random, 1 << 20));
    return put_digits(put_string(out, ":"), 32768 + random_below(&event->random, 28000), 5);
}

static char *put_request(char *out, struct event *event) {
    out = put_outsider(put_string(out, "nginx: "), event);
    out = put_word(event->job, put_string(out, " \"GET /"), &event->random);
    out = put_string(out, ".html HTTP/1.1\" 200 ");
    out = put_digits(out, 1000 + random_below(&event->random, 9000), 4);
    out = put_name(put_string(out, " \"https://"), event);
    out = put_word(event->job, put_string(out, "/"), &event->random);
    return put_string(out, "\" \"Mozilla/5.0 (X11; Linux x86_64) Chrome/120.0.6099.109 Safari/537.36\"\n");
}

static char *put_lookup(char *out, struct event *event) {
    out = put_insider(put_string(out, "resolver: client "), event);
    out = put_name(put_string(out, " query "), event);
    out = put_outsider(put_string(out, " answer "), event);
    return put_string(out, " ttl 300 NOERROR\n");
}

static char *put_connection(char *out, struct event *event) {
    out = put_insider(put_string(out, "firewall: action=allow proto=tcp src="), event);
    out = put_outsider(put_string(out, " dst="), event);
    out = put_name(put_string(out, " dport=443 sni="), event);
    return put_string(put_hex(put_string(out, " session="), &event->random, 16), "\n");
}

static char *put_event(const struct job *job, const void *context, uint64_t index, char *out) {
    static char *(*const kinds[])(char *, struct event *) = {put_request, put_lookup, put_connection};
    struct event event = {job, context, random_for(job->seed, FOR_EVENT, index),
                          index % 2 == 0 && is_planted(job->seed, FOR_NAME_HITS, HIT_PERIOD, index / 2),
                          index % 2 == 1 && is_planted(job->seed, FOR_RANGE_HITS, HIT_PERIOD, index / 2)};
    return kinds[random_below(&event.random, COUNT_OF(kinds))](put_time(out, index), &event);
}

manygrep_status write_traffic(struct job *job, const char *path) {
    TRY(load_words(job));
    uint8_t *listed_blocks = calloc(BLOCKS / 8, 1);
    if (!listed_blocks)
        return FAIL_MEMORY();
    for (uint32_t i = 0; i < RANGES; i++) {
        struct range range = listed_range(job, i);
        uint32_t first = block_of(range), count = 1U << (24 - SMALLER(range.length, 24));
        for (uint32_t block = first; block < first + count; block++)
            listed_blocks[block / 8] |= (uint8_t)(1 << block % 8);
    }
    manygrep_status status =
        write_lines(job, path, USUAL_LINE, LONGEST_LINE, put_event, listed_blocks, &job->events);
    free(listed_blocks);
    return status;
}

uint64_t name_hits(const struct job *job) {
    return planted_before(job->seed, FOR_NAME_HITS, HIT_PERIOD, (job->events + 1) / 2);
}

uint64_t host_hits(const struct job *job) {
    return name_hits(job) + planted_before(job->seed, FOR_RANGE_HITS, HIT_PERIOD, job->events / 2);
}
