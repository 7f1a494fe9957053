# The objects of the stand-in build, which tests the GPU's code without a GPU. It has the same host objects,
# with src/gpu and the kernels compiled against the stand-in for CUDA in tests/support/standin.
standin_objects = $(patsubst %,$(BUILD)/standin/objects/%.o,$(basename $(1)))
STANDIN_CPPFLAGS := -Itests/support/standin/include
STANDIN_CXXFLAGS := -std=c++17 -pthread -fno-strict-aliasing $(WARNINGS) -Wno-unknown-pragmas
STANDIN_RUNTIME := $(call standin_objects,$(wildcard tests/support/standin/*.cpp))
STANDIN_OBJECTS := $(call objects,$(HOST_SOURCES)) $(call standin_objects,$(GPU_SOURCES) $(KERNEL_SOURCES)) \
    $(STANDIN_RUNTIME)
STANDIN_COMPILE = $(CXX) $(PROJECT_CPPFLAGS) $(STANDIN_CPPFLAGS) $(CPPFLAGS) $(STANDIN_CXXFLAGS) $(CXXFLAGS) \
    -MMD -MP -x c++ -c -o $@ $<

$(BUILD)/standin/objects/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CPPFLAGS) $(STANDIN_CPPFLAGS) $(CPPFLAGS) $(PROJECT_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/standin/objects/%.o: %.cu $(BUILD)/settings
	@mkdir -p $(@D)
	$(STANDIN_COMPILE)

$(BUILD)/standin/objects/%.o: %.cpp $(BUILD)/settings
	@mkdir -p $(@D)
	$(STANDIN_COMPILE)
