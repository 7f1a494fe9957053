# The programs in tests/support/faults, and the tests that `make test` leaves out.
# See docs/internals/testing.md.
.PHONY: fault-programs test-sanitize-command test-command test-slow test-gpu-crowded

# In copies of the objects, these calls go to tests/support/faults/calls.c. The stand-in's own calls do not.
FAULTY_CALLS := malloc calloc reallocarray aligned_alloc strndup free mmap64 mremap munmap pthread_create \
    open64 openat64 fdopendir fstat64 fstatat64 read pread64 readdir64 writev
REDIRECT_CALLS = $(foreach name,$(FAULTY_CALLS),--redefine-sym $(name)=faulty_$(name:64=))
faulty = $(patsubst $(BUILD)/%,$(BUILD)/faults/%,$(1))

$(BUILD)/faults/%.o: $(BUILD)/%.o make/faults.mk
	@mkdir -p $(@D)
	@$(OBJCOPY) $(REDIRECT_CALLS) $(REDIRECT_SEARCHER) $< $@

$(call faulty,$(call objects,$(CLI_SOURCES) $(API_SOURCES))): \
    private REDIRECT_SEARCHER := --redefine-sym searcher_create=eager_searcher_create

# Where zlib and libzstd come as archives, their allocations fail too.
CODEC_ARCHIVES := $(filter /%,$(foreach name,libz.a libzstd.a,$(shell $(CC) -print-file-name=$(name))))
FAULTY_CODECS := $(addprefix $(BUILD)/faults/,$(notdir $(CODEC_ARCHIVES)))
$(FAULTY_CODECS): $(BUILD)/faults/%: $(CODEC_ARCHIVES)
	@mkdir -p $(@D)
	@$(OBJCOPY) $(REDIRECT_CALLS) $(filter %/$*,$^) $@

FAULT_PROGRAMS := $(BUILD)/faults/manygrep $(BUILD)/faults/library
$(BUILD)/faults/manygrep: $(call faulty,$(call objects,$(CLI_SOURCES)))
$(BUILD)/faults/library: $(call faulty,$(call objects,$(API_SOURCES))) \
    $(call objects,tests/support/faults/library.c)
$(FAULT_PROGRAMS): $(call objects,tests/support/faults/calls.c tests/support/faults/eager.c) $(FAULTY_CODECS) \
    $(call faulty,$(filter-out $(STANDIN_RUNTIME),$(STANDIN_OBJECTS))) $(STANDIN_RUNTIME)
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(FAULTY_CODECS) $(PROJECT_LIBS) $(LDLIBS)

fault-programs: $(FAULT_PROGRAMS)
standin-programs: fault-programs

test-sanitize-command:
	+@MANYGREP_TEST_EFFORT=$${MANYGREP_TEST_EFFORT:-10} $(MAKE_SANITIZED) test-command

# A sanitizer's usual status, 1, would pass for "no match". Card memory cannot be freed after a CUDA fault.
test-command: $(BUILD)/manygrep $(BUILD)/standin/manygrep $(FAULT_PROGRAMS)
	@ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 \
	    LSAN_OPTIONS=print_suppressions=0:suppressions=$(abspath tests/support/faults/leaks.txt) \
	    $(PYTEST) -m 'not memory and not gpu' -k 'not hard_list and not a_build_without' \
	    $(patsubst %,tests/cli/stress/test_%.py,faults changes limits large_records) \
	    $(patsubst %,tests/cli/test_%.py,lists texts formats archives written_searches records records_random keys) \
	    $(patsubst %,tests/cli/test_%.py,hosts random_hosts feeds sources expressions expressions_random)

test-slow: $(BUILD)/manygrep
	@$(PYTEST) tests/cli/stress/slow_limits.py

# For a real card: the command with an `auto` that always starts it, and a program that fills it.
$(BUILD)/faults/manygrep-eager: $(call faulty,$(call objects,$(CLI_SOURCES))) $(CORE_OBJECTS) \
    $(call objects,tests/support/faults/calls.c tests/support/faults/eager.c)
$(BUILD)/faults/fill-card: $(call objects,tests/support/faults/fill_card.c)
$(BUILD)/faults/manygrep-eager $(BUILD)/faults/fill-card:
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CUDA_LIBS) $(PROJECT_LIBS) $(LDLIBS)

test-gpu-crowded:
	+@$(NEED_NVCC)$(MAKE_ON_ALL_CORES) $(addprefix $(BUILD)/,manygrep faults/manygrep-eager faults/fill-card)
	@$(filter-out --numprocesses=%,$(PYTEST)) --gpu tests/cli/stress/crowded_gpu.py
