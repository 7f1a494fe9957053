# manygrep-bench, the generator of its workloads, and the driver that runs it over them.
# See docs/internals/benchmark.md.
.PHONY: bench bench-kit

# PCRE2= and HYPERSCAN= leave a baseline out. Each is looked for only when a recipe needs to know.
can_link = $(shell echo 'int main(void) { return 0; }' | \
    $(CC) $(CPPFLAGS) $(LDFLAGS) $(1) -x c - -x none $(2) -o /dev/null 2>/dev/null && echo yes)
PCRE2 ?= $(call can_link,-DPCRE2_CODE_UNIT_WIDTH=8 -include pcre2.h,-lpcre2-8)
HYPERSCAN ?= $(call can_link,-include hs/hs.h,-lhs)
BASELINE_CPPFLAGS = $(if $(PCRE2),-DHAVE_PCRE2) $(if $(HYPERSCAN),-DHAVE_HYPERSCAN)
BASELINE_LIBS = $(if $(PCRE2),$(if $(BENCH_STATIC),-l:libpcre2-8.a,-lpcre2-8)) \
    $(if $(HYPERSCAN),$(if $(BENCH_STATIC),-l:libhs.a -l:libstdc++.a,-lhs))

BENCH_OBJECTS := $(call objects,$(filter-out %/no_cuda.c,$(wildcard src/bench/*.c src/bench/baselines/*.c)))
BENCH_CUDA_SOURCES := $(wildcard src/bench/cuda/*.c)
BASELINE_SOURCES := $(patsubst %,src/bench/baselines/%.c,pcre2 hyperscan pcre2_expressions hyperscan_expressions)

# Rewritten only when a baseline comes or goes, or is to be linked in another way.
$(BUILD)/baselines: always
	$(call write_if_changed,$(BASELINE_LIBS))

$(call objects,$(BASELINE_SOURCES)): $(BUILD)/baselines
$(call objects,$(BASELINE_SOURCES)) $(addprefix tidy/,$(BASELINE_SOURCES)): \
    private PROJECT_CPPFLAGS += $(BASELINE_CPPFLAGS)

all: $(BUILD)/manygrep-bench
$(BUILD)/manygrep-bench: $(BENCH_OBJECTS) $(CORE_OBJECTS) \
    $(call objects,$(API_SOURCES) $(if $(NVCC),$(BENCH_CUDA_SOURCES),src/bench/no_cuda.c))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(BASELINE_LIBS) $(CUDA_LIBS) $(PROJECT_LIBS) $(LDLIBS)

standin-programs: $(BUILD)/standin/manygrep-bench
$(BUILD)/standin/manygrep-bench: $(BENCH_OBJECTS) $(call standin_objects,$(BENCH_CUDA_SOURCES)) \
    $(BUILD)/standin/tests/product.a
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ $(BASELINE_LIBS) $(PROJECT_LIBS) $(LDLIBS)

all: $(BUILD)/manygrep-generate
$(BUILD)/manygrep-generate: $(call objects,$(wildcard src/bench/generator/*.c src/base/*.c) src/bench/numbers.c)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lz -pthread $(LDLIBS)

BENCH_PROGRAMS := $(addprefix $(BUILD)/,manygrep manygrep-bench manygrep-generate)
BENCH_DRIVER := python3 -B src/bench/driver
BENCH_FOLDER ?= $(BUILD)/bench

bench: $(BENCH_PROGRAMS)
	$(BENCH_DRIVER) run --programs=$(BUILD) --folder=$(BENCH_FOLDER) $(BENCH_ARGS) $(BENCH_FOLDER)/results.json
	$(BENCH_DRIVER) tables $(BENCH_FOLDER)/results.json | tee $(BENCH_FOLDER)/tables.md
	$(BENCH_DRIVER) chart $(BENCH_FOLDER)/results.json >$(BENCH_FOLDER)/chart.svg

# What the driver needs on a machine that has neither these libraries nor the dictionaries.
KIT ?= $(BUILD)/kit
bench-kit: $(BENCH_PROGRAMS)
	$(if $(BENCH_STATIC),,$(error make bench-kit needs BENCH_STATIC=1))
	@mkdir -p $(KIT)
	install -s $^ $(KIT)
	cp /usr/share/dictd/gcide.dict.dz $(KIT)
	for name in american-english american-english-insane; do \
	    gzip -9n </usr/share/dict/$$name >$(KIT)/$$name.gz || exit; done
