# The engine tests for 64-bit Arm. They need gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user.
.PHONY: test-aarch64 test-emulated

test-aarch64:
	@$(MAKE) --no-print-directory test-emulated BUILD=$(BUILD)/aarch64 NVCC= \
	    CC=aarch64-linux-gnu-gcc CFLAGS=-O1 EMULATOR=qemu-aarch64

# These tests decode nothing, so calls of zlib and libzstd stay unresolved, and need no build for this processor.
EMULATED_PROGRAMS := $(addprefix $(BUILD)/emulated/,engines matching_rules)
EMULATED_SOURCES := $(HOST_SOURCES) $(NO_GPU_SOURCES) \
    $(patsubst %,tests/support/%.c,check explore oracle sample trial) tests/support/qemu/mprotect.c

$(EMULATED_PROGRAMS): $(BUILD)/emulated/%: $(call objects,tests/unit/% $(EMULATED_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -static -Wl,--wrap=mprotect,--unresolved-symbols=ignore-all -o $@ $^ -lm -pthread

test-emulated: $(EMULATED_PROGRAMS)
	@export MANYGREP_TEST_EFFORT=$${MANYGREP_TEST_EFFORT:-15}; passed=0 failed=0; \
	for program in $^; do \
	    for name in $$($(EMULATOR) $$program --list | grep '/cpu$$'); do \
	        if $(EMULATOR) $$program $$name; then passed=$$((passed + 1)); else failed=$$((failed + 1)); fi; \
	    done; \
	done; \
	echo "$$passed passed, $$failed failed, 0 skipped"; [ $$failed = 0 ] && [ $$passed != 0 ]
