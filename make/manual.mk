# The man page and the shell completions, generated from the table of flags.
.PHONY: manual

# The generator runs during the build, so a cross compiler must not make it.
CC_FOR_BUILD ?= $(if $(shell command -v cc),cc,$(CC))

MANUAL_SOURCES := $(wildcard src/cli/manual/*.c) src/cli/flags/flags.c
MANUAL_WRITER := $(BUILD)/manual/write-manual
MANUAL_FILES := $(addprefix $(BUILD)/manual/,manygrep.1 manygrep.bash _manygrep manygrep.fish)

all: manual
manual: $(MANUAL_FILES)

$(MANUAL_WRITER): $(MANUAL_SOURCES) src/cli/flags/flags.h src/cli/manual/manual.h include/manygrep.h
	@mkdir -p $(@D)
	$(CC_FOR_BUILD) $(PROJECT_CPPFLAGS) $(PROJECT_CFLAGS) -o $@ $(MANUAL_SOURCES)

$(BUILD)/manual/manygrep.1: private PRODUCT := man
$(BUILD)/manual/manygrep.bash: private PRODUCT := bash
$(BUILD)/manual/_manygrep: private PRODUCT := zsh
$(BUILD)/manual/manygrep.fish: private PRODUCT := fish

$(MANUAL_FILES): $(MANUAL_WRITER)
	$(MANUAL_WRITER) $(PRODUCT) >$@
