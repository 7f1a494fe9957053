# The objects of the product, and the command.
objects = $(patsubst %,$(BUILD)/objects/%.o,$(basename $(1)))

# The files with the ending $(1) in the folders $(2), and in the folders inside those.
sources = $(sort $(wildcard $(foreach folder,$(2),$(folder)/*.$(1) $(folder)/*/*.$(1))))

HOST_SOURCES := $(call sources,c,$(addprefix src/,base list codec record query input load engine cpu search))
GPU_SOURCES := $(filter-out src/gpu/absent.c,$(call sources,c,src/gpu))
NO_GPU_SOURCES := src/gpu/absent.c src/gpu/cards.c
KERNEL_SOURCES := $(call sources,cu,kernels)
API_SOURCES := $(call sources,c,src/api)
CLI_SOURCES := $(filter-out src/cli/manual/%,$(call sources,c,src/cli))

ifneq ($(NVCC),)
CORE_OBJECTS := $(call objects,$(HOST_SOURCES) $(GPU_SOURCES) $(KERNEL_SOURCES))
else
CORE_OBJECTS := $(call objects,$(HOST_SOURCES) $(NO_GPU_SOURCES))
endif

all: $(BUILD)/manygrep
ifeq ($(NVCC),)
	@echo "Built for the CPU only, without nvcc. For the GPU, run ./setup.sh, or see docs/installing.md."
endif
ifneq ($(ABSENT_HEADERS),)
	@echo "Built without $(ABSENT_HEADERS), so some formats or flags are refused. See docs/installing.md."
endif

$(BUILD)/manygrep: $(call objects,$(CLI_SOURCES)) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CUDA_LIBS) $(PROJECT_LIBS) $(LDLIBS)

# A recipe that writes a text to its target, but leaves the file's time alone if it holds that text already.
define write_if_changed
@mkdir -p $(@D)
@echo '$(subst ','\'',$(1))' >$@.new
@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
endef

# Every object is rebuilt when the settings change.
SETTINGS = $(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) $(LOCATED_NVCC) $(CUDA_ARCHS) $(NVCCFLAGS)
.PHONY: always
$(BUILD)/settings: always $(BUILD)/nvcc
	$(call write_if_changed,$(SETTINGS))

$(BUILD)/nvcc: always
	$(call write_if_changed,$(LOCATED_NVCC))

$(BUILD)/objects/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CPPFLAGS) $(CUDA_CPPFLAGS) $(CPPFLAGS) $(PROJECT_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/objects/%.o: %.cu $(BUILD)/settings
	@mkdir -p $(@D)
	$(NVCC) $(PROJECT_CPPFLAGS) $(PROJECT_NVCCFLAGS) $(NVCCFLAGS) -MMD -MP -c -o $@ $<
