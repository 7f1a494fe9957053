# Installing, and the source and Debian packages. See docs/installing.md and docs/internals/building.md.
.PHONY: install uninstall dist deb

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
ZSHDIR ?= $(DATADIR)/zsh/site-functions
DIST ?= $(BUILD)/dist
INSTALL ?= install
LDCONFIG ?= ldconfig

# Every installed file, once: $(1) is called with a way to make it, its source and its folder.
define each_installed_file
$(call $(1),program,$(BUILD)/manygrep,$(BINDIR))
$(call $(1),program,$(BUILD)/manygrep-bench,$(BINDIR))
$(call $(1),file,include/manygrep.h,$(INCLUDEDIR))
$(call $(1),file,$(BUILD)/libmanygrep.a,$(LIBDIR))
$(call $(1),file,$(BUILD)/$(SHARED_NAME),$(LIBDIR))
$(call $(1),link,$(SONAME),$(LIBDIR))
$(call $(1),link,libmanygrep.so,$(LIBDIR))
$(call $(1),template,packaging/manygrep.pc,$(LIBDIR)/pkgconfig)
$(call $(1),template,packaging/manygrep-config.cmake,$(LIBDIR)/cmake/manygrep)
$(call $(1),template,packaging/manygrep-config-version.cmake,$(LIBDIR)/cmake/manygrep)
$(call $(1),file,$(BUILD)/manual/manygrep.1,$(MANDIR)/man1)
$(call $(1),file,$(BUILD)/manual/manygrep.bash,$(DATADIR)/bash-completion/completions)
$(call $(1),file,$(BUILD)/manual/_manygrep,$(ZSHDIR))
$(call $(1),file,$(BUILD)/manual/manygrep.fish,$(DATADIR)/fish/vendor_completions.d)
$(call $(1),file,LICENSE,$(DATADIR)/doc/manygrep)
endef

# In the pkg-config file, a folder under the prefix follows it when that is redefined.
under_prefix = $(patsubst $(PREFIX)/%,$${prefix}/%,$(1))
FILL_TEMPLATE = sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(VERSION)|' -e 's|@SONAME@|$(SONAME)|' \
    -e 's|@LIBDIR@|$(call under_prefix,$(LIBDIR))|' -e 's|@INCLUDEDIR@|$(call under_prefix,$(INCLUDEDIR))|' \
    -e 's|@SHARED_NAME@|$(SHARED_NAME)|' -e 's|@PRIVATE_LIBS@|$(strip $(PRIVATE_LIBS))|' \
    -e "s|@INCLUDEDIR_FROM_LIBDIR@|$$(realpath -m --relative-to='$(LIBDIR)' '$(INCLUDEDIR)')|"

place_program = $(INSTALL) -m 755 $(1) $(2)
place_file = $(INSTALL) -m 644 $(1) $(2)
place_link = ln -sf $(SHARED_NAME) $(2)
place_template = $(FILL_TEMPLATE) $(1).in >$(2) && chmod 644 $(2)

installed_path = '$(DESTDIR)$(2)/$(notdir $(1))'
install_one = @umask 022 && mkdir -p '$(DESTDIR)$(3)' && echo Installing $(call installed_path,$(2),$(3)) && \
    $(call place_$(1),$(2),$(call installed_path,$(2),$(3)))
uninstall_one = rm -f $(call installed_path,$(2),$(3))

# Until its cache is refreshed, the loader does not see a new library in /usr/local/lib.
REFRESH_LOADER = $(if $(DESTDIR),,$(if $(LDCONFIG),-@[ "$$(id -u)" != 0 ] || $(LDCONFIG)))
NEED_ABSOLUTE = $(foreach name,PREFIX LIBDIR INCLUDEDIR,$(if $(filter-out /%,$(firstword $($(name)))),\
    $(error $(name) must be an absolute path, not $($(name)))))

install: all
	$(NEED_ABSOLUTE)
	$(call each_installed_file,install_one)
	$(REFRESH_LOADER)

uninstall:
	$(NEED_ABSOLUTE)
	$(call each_installed_file,uninstall_one)
	@rmdir '$(DESTDIR)$(LIBDIR)/cmake/manygrep' '$(DESTDIR)$(DATADIR)/doc/manygrep' 2>/dev/null || true
	$(REFRESH_LOADER)

dist:
	$(if $(wildcard .git),,$(error make dist packs the last commit, so it needs a git checkout))
	@mkdir -p $(DIST)
	git archive --prefix=manygrep-$(VERSION)/ -o $(DIST)/manygrep-$(VERSION).tar.gz HEAD

deb: all
	$(if $(shell command -v dpkg-shlibdeps),,$(error make deb needs the package dpkg-dev))
	rm -rf $(DIST)/stage
	$(MAKE) --no-print-directory -o all install DESTDIR=$(abspath $(DIST))/stage/debian/manygrep PREFIX=/usr \
	    LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) ZSHDIR=/usr/share/zsh/vendor-completions
	packaging/make-deb.sh $(DIST)/stage $(VERSION) $(DIST)
	rm -rf $(DIST)/stage
