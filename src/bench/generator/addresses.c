/* This workload searches a firewall's log for addresses of one private network, 10.0.0.0/8. All entries start
 * alike, and so do the two addresses of every line. Nothing is planted: an address matches by chance. */
#include "bench/generator/generator.h"

enum {
    NETWORK = 10 << 24,
    NETWORK_SIZE = 1 << 24,
    USUAL_FLOW = 96,
    LONGEST_FLOW = 128
};

static char *put_address_entry(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    const uint32_t host = shuffled(job->seed, FOR_PRIVATE_ADDRESS, NETWORK_SIZE, (uint32_t)index);
    return put_string(put_ipv4(out, NETWORK + host), "\n");
}

manygrep_status write_address_list(struct job *job, const char *path, uint32_t scale) {
    return write_items(job, path, scale, sizeof "10.255.255.255", put_address_entry, NULL);
}

static char *put_flow(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    static const char *const services[] = {":443 tcp", ":80 tcp", ":22 tcp", ":53 udp"};
    struct random random = random_for(job->seed, FOR_FLOW, index);
    out = put_string(put_time(out, index), random_below(&random, 8) ? "accept" : "drop");
    out = put_ipv4(put_string(out, " src="), NETWORK + random_below(&random, NETWORK_SIZE));
    out = put_digits(put_string(out, ":"), 32768 + random_below(&random, 32768), 5);
    out = put_ipv4(put_string(out, " dst="), NETWORK + random_below(&random, NETWORK_SIZE));
    out = put_string(out, services[random_below(&random, COUNT_OF(services))]);
    out = put_digits(put_string(out, " bytes="), 1000 + random_below(&random, 9000), 4);
    return put_string(out, "\n");
}

manygrep_status write_flows(struct job *job, const char *path) {
    uint64_t lines;
    return write_lines(job, path, USUAL_FLOW, LONGEST_FLOW, put_flow, NULL, &lines);
}
