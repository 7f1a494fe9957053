# The workload generator, described in docs/workloads.md.
all: $(BUILD)/manygrep-generate

$(BUILD)/manygrep-generate: $(call objects,$(wildcard data/generator/*.c src/base/*.c))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lz -pthread $(LDLIBS)
