# libmanygrep, shared and static. Each holds its own cudart and C++ runtime, and shows only manygrep_*.
.PHONY: library

NM ?= $(shell $(CC) -print-prog-name=nm)
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

# The header only grows, so this never changes.
SONAME := libmanygrep.so.0
SHARED_NAME := libmanygrep.so.$(VERSION)
LIBRARY_OBJECTS := $(call objects,$(API_SOURCES)) $(CORE_OBJECTS)

# What a program that links the archive must link too.
PRIVATE_LIBS := $(PROJECT_LIBS) $(filter -lrt,$(CUDA_LIBS))

# A scanner's threads live between calls, so dlclose must leave their code in place.
STAY_LOADED := -Wl,-z,nodelete

all: library
library: $(BUILD)/libmanygrep.so $(BUILD)/libmanygrep.a

$(BUILD)/$(SHARED_NAME): $(LIBRARY_OBJECTS) packaging/exports.map make/library.mk
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script=packaging/exports.map \
	    $(STAY_LOADED) -o $@ $(LIBRARY_OBJECTS) $(CUDA_LIBS) $(PROJECT_LIBS) $(LDLIBS)

$(BUILD)/libmanygrep.so: $(BUILD)/$(SHARED_NAME)
	ln -sf $(SHARED_NAME) $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

# Under -flto the code must be generated here, where its names can still be hidden. Only GCC has to be told.
GCC_ENDS_LTO = $(shell $(CC) -flinker-output=nolto-rel -E -x c /dev/null >/dev/null 2>&1 && \
    echo -flinker-output=nolto-rel)
END_LTO = $(if $(filter -flto%,$(CFLAGS)),$(CFLAGS) -fPIC $(GCC_ENDS_LTO))

# One object, in which every other name is local. Section groups are dissolved: the final link would drop ours
# in favour of a program's own cudart or libstdc++, and leave our local names pointing nowhere. C++'s "unique"
# symbols can be made local only after they are made weak.
$(BUILD)/objects/libmanygrep.o: $(LIBRARY_OBJECTS)
	$(CC) $(END_LTO) -r -nostdlib -Wl,--force-group-allocation -o $@ $^ $(filter-out $(PRIVATE_LIBS),$(CUDA_LIBS))
	$(OBJCOPY) $$($(NM) $@ | sed -n 's/.* u /--weaken-symbol=/p') $@
	$(OBJCOPY) --wildcard --keep-global-symbol='manygrep_*' $@

$(BUILD)/libmanygrep.a: $(BUILD)/objects/libmanygrep.o
	@rm -f $@
	$(AR) rcs $@ $^
