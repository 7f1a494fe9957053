# The libFuzzer targets in tests/fuzz. They need clang and its runtime. See docs/internals/testing.md.
.PHONY: test-fuzz fuzz run-fuzzers

FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 600
FUZZ_FLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

MAKE_FUZZERS = $(MAKE) --no-print-directory run-fuzzers BUILD=$(BUILD)/fuzz NVCC= CC=clang \
    CFLAGS='$(FUZZ_FLAGS)'

test-fuzz:
	@rm -rf $(BUILD)/fuzz/fresh
	+@$(MAKE_FUZZERS) CORPUS=fresh FUZZ_ARGS='-seed=1 -runs=20000 -max_total_time=20'

fuzz:
	+@$(MAKE_FUZZERS) CORPUS=corpus FUZZ_ARGS=-max_total_time=$(FUZZ_SECONDS)

FUZZ_PROGRAMS := $(FUZZERS:%=$(BUILD)/fuzzers/%)

$(BUILD)/fuzzers/product.a: $(CORE_OBJECTS) \
    $(call objects,$(addprefix tests/support/,check deflate_builder explore input_trial oracle sample trial))
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcs $@ $^

$(FUZZ_PROGRAMS): $(BUILD)/fuzzers/%: $(BUILD)/objects/tests/fuzz/%.o $(BUILD)/fuzzers/product.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(PROJECT_LIBS) $(LDLIBS)

# A zstd frame may ask for a window of 2 GiB, which is past libFuzzer's usual limit.
FUZZ_LIMITS := -max_len=4096 -timeout=60 -rss_limit_mb=4096

run-fuzzers: $(FUZZ_PROGRAMS)
	@PYTHONPATH=tests/support/python $(TEST_PYTHON) -B tests/fuzz/seeds.py $(BUILD)/$(CORPUS)
	@passed=0 failed=0; \
	for name in $(FUZZERS); do \
	    log=$(BUILD)/$$name.log; \
	    if $(BUILD)/fuzzers/$$name $(FUZZ_LIMITS) -artifact_prefix=$(BUILD)/$$name- $(FUZZ_ARGS) \
	        $(BUILD)/$(CORPUS)/$$name 2>$$log; \
	    then passed=$$((passed + 1)); echo "$$name: $$(tail -n 1 $$log)"; \
	    else failed=$$((failed + 1)); grep -v '^#[0-9]*	' $$log; fi; \
	done; \
	echo "$$passed passed, $$failed failed, 0 skipped"; [ $$failed = 0 ]
