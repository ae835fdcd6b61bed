# Everything is built under $(BUILD). Local overrides go in local.mk.
#
#   make                 the libraries and the command
#   make setup           installs the system packages that are missing
#   make install         under $(prefix), staged in $(DESTDIR); also uninstall
#   make arrow           the optional module for Parquet and ORC; also check-arrow
#   make man             the manual pages
#   make dist            the source tarball
#   make demo            expires a copy of a bundled table
#   make check           the tests that need no JVM
#   make sanitize        the same tests under ASan and UBSan
#   make interop         the comparison with Java Paimon
#   make bench           the benchmarks
#   make format, lint    the formatters; all checks of style

BUILD ?= build
CFLAGS ?= -O2 -g

prefix ?= /usr/local
exec_prefix ?= $(prefix)
bindir ?= $(exec_prefix)/bin
libdir ?= $(exec_prefix)/lib
includedir ?= $(prefix)/include
datarootdir ?= $(prefix)/share
mandir ?= $(datarootdir)/man
pkgconfigdir ?= $(libdir)/pkgconfig
cmakedir ?= $(libdir)/cmake/paimonmaint

VERSION := $(shell sed -n 's/^.define PMAINT_VERSION "\(.*\)"/\1/p' include/paimonmaint/common.h)
SONAME := libpaimonmaint.so.0
CLI := $(BUILD)/paimonmaint
STATIC_LIB := $(BUILD)/libpaimonmaint.a
SHARED_LIB := $(BUILD)/libpaimonmaint.so
PLUGIN := $(BUILD)/generate_n.so
GENERATED := $(BUILD)/generated
TARBALL := $(BUILD)/libpaimonmaint-$(VERSION).tar.gz

.PHONY: all setup install uninstall dist demo clean FORCE
.DELETE_ON_ERROR:
all: $(STATIC_LIB) $(SHARED_LIB) $(CLI) $(PLUGIN)

# Make remakes config.mk before any goal, so it must run `setup` first itself.
ifneq ($(filter-out clean setup uninstall dist,$(or $(MAKECMDGOALS),all)),)
include $(BUILD)/config.mk
endif
-include local.mk

# A tarball brings its own configure, and so needs no autoconf.
$(BUILD)/config.mk: configure.ac config.mk.in | $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(BUILD)
	@echo "  CONFIGURE"
	@$(if $(wildcard configure),install -m 755 configure $(BUILD), \
		autom4te --language=autoconf --no-cache --mode=755 --output=$(BUILD)/configure configure.ac)
	@cd $(BUILD) && ./configure --quiet --srcdir="$(CURDIR)" $(CONFIGURE_FLAGS)
	@echo "CONFIGURED_WITH = $(CONFIGURE_FLAGS)" >>$@

# A build remembers its CONFIGURE_FLAGS until it is given others.
CONFIGURE_FLAGS ?= $(CONFIGURED_WITH)
ifneq ($(strip $(CONFIGURE_FLAGS)),$(strip $(CONFIGURED_WITH)))
$(BUILD)/config.mk: $(if $(MAKE_RESTARTS),,FORCE)
endif

setup:
	@tools/setup.sh

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
	-Wno-missing-field-initializers $(if $(WERROR),-Werror)
PUBLIC_FLAGS := -std=c11 -D_GNU_SOURCE -pthread -Iinclude $(WARNINGS)
LIB_FLAGS = $(PUBLIC_FLAGS) -Ilib -isystem $(GENERATED) $(DEP_CFLAGS) -fPIC -fvisibility=hidden
LIBS = $(DEP_LIBS) $(DL_LIBS) -pthread -lm

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
LIB_OBJECTS := $(call objects,$(wildcard lib/*/*.c))
CLI_OBJECTS := $(call objects,$(wildcard examples/cli/*.c))

$(BUILD)/lib/%.o: FLAGS = $(LIB_FLAGS)
$(BUILD)/examples/%.o: FLAGS = $(PUBLIC_FLAGS) $(CLI_CFLAGS)

COMPILE = $(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE)

ifneq ($(findstring PMAINT_HAVE_PROTOBUF,$(DEP_CFLAGS)),)
FLUSS_MESSAGES := $(GENERATED)/fluss.pb-c.c
LIB_OBJECTS += $(FLUSS_MESSAGES:.c=.o)
$(call objects,$(wildcard lib/catalog/fluss_*.c)): $(FLUSS_MESSAGES)

$(FLUSS_MESSAGES): lib/catalog/fluss.proto
	@mkdir -p $(@D)
	@echo "  PROTOC $<"
	@$(PROTOC_C) --proto_path=$(<D) --c_out=$(@D) $<

$(FLUSS_MESSAGES:.c=.o): FLAGS = $(LIB_FLAGS)
$(FLUSS_MESSAGES:.c=.o): $(FLUSS_MESSAGES) $(BUILD)/flags
	@$(COMPILE)
endif

# Changes only when the flags do, and then rebuilds everything.
$(BUILD)/flags: FORCE
	@flags='$(CC) $(LIB_FLAGS) $(CLI_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(LIBS)'; \
		echo "$$flags" | cmp -s - $@ || echo "$$flags" >$@

$(STATIC_LIB): $(LIB_OBJECTS)
	@echo "  AR $@"
	@rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/$(SONAME): $(LIB_OBJECTS) lib/exports.map
	@echo "  LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) -Wl,--version-script=lib/exports.map \
		$(LIB_OBJECTS) $(LIBS) -o $@

$(SHARED_LIB): $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

# Linking the shared library proves that the command uses the public API alone.
LINK_CLI = $(CC) $(CFLAGS) $(LDFLAGS) $(CLI_OBJECTS) $(SHARED_LIB) $(DL_LIBS) -pthread
$(CLI): $(CLI_OBJECTS) $(SHARED_LIB)
	@echo "  LINK $@"
	@$(LINK_CLI) -Wl,-rpath,'$$ORIGIN' -o $@

$(PLUGIN): examples/plugin/generate_n.c $(SHARED_LIB)
	@echo "  LINK $@"
	@$(CC) $(PUBLIC_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -fPIC -shared $< -L$(BUILD) -lpaimonmaint \
		-Wl,-rpath,'$$ORIGIN' -o $@

HEADERS := $(patsubst include/%,%,$(wildcard include/*.h include/*/*.h include/*/*/*.h))
INSTALLED_SO := libpaimonmaint.so.$(VERSION)

# The way from one installed directory to another, so that the whole tree can move.
between = $$(realpath --relative-to="$(DESTDIR)$(1)" "$(DESTDIR)$(2)")

# How the installed command finds the library. `RPATH=` leaves that to the system.
RPATH ?= \$$ORIGIN/$(call between,$(bindir),$(libdir))

# A directory as pkg-config should know it.
from_prefix = $(if $(findstring ^$(prefix)/,^$(1)),$(subst ^$(prefix)/,\$${prefix}/,^$(1)),$(1))

# fill(placeholder, text): an argument for sed, to which & and | mean something.
fill = -e "s|@$(1)@|$(subst |,\|,$(subst &,\&,$(2)))|"

# install_template(name, directory)
install_template = sed $(call fill,VERSION,$(VERSION)) $(call fill,SONAME,$(SONAME)) \
	$(call fill,PREFIX,$(prefix)) $(call fill,LIBDIR,$(call from_prefix,$(libdir))) \
	$(call fill,INCLUDEDIR,$(call from_prefix,$(includedir))) \
	-e "s|@CMAKE_TO_LIBDIR@|$(call between,$(cmakedir),$(libdir))|" \
	-e "s|@CMAKE_TO_INCLUDEDIR@|$(call between,$(cmakedir),$(includedir))|" \
	-e 's|@STATIC_LIBS@|$(strip $(DEP_STATIC_LIBS) $(DL_LIBS) -pthread -lm)|' \
	pkgconfig/$(1).in >"$(DESTDIR)$(2)/$(1)" && chmod 644 "$(DESTDIR)$(2)/$(1)"

# Some shells leave the ~ of `prefix=~/.local` as it is, which would make a directory named ~.
INSTALL_PLACES := bindir libdir includedir datarootdir mandir pkgconfigdir cmakedir
ifneq ($(filter install install-man install-arrow uninstall uninstall-man uninstall-arrow,$(MAKECMDGOALS)),)
$(foreach place,$(INSTALL_PLACES),$(if $(filter /%,$(firstword $($(place)))),, \
	$(error $(place) is '$($(place))', but must be absolute; write $$HOME for ~)))
$(if $(filter ~%,$(firstword $(DESTDIR))),$(error DESTDIR is '$(DESTDIR)'; write $$HOME for ~))
endif

install: $(STATIC_LIB) $(SHARED_LIB) $(CLI_OBJECTS)
	@echo "  INSTALL $(DESTDIR)$(prefix)"
	@umask 022 && mkdir -p "$(DESTDIR)$(bindir)" "$(DESTDIR)$(libdir)" "$(DESTDIR)$(pkgconfigdir)" \
		"$(DESTDIR)$(cmakedir)" "$(DESTDIR)$(includedir)/paimonmaint/sys"
	@for header in $(HEADERS); do \
		install -m 644 include/$$header "$(DESTDIR)$(includedir)/$$header" || exit; done
	@install -m 644 $(STATIC_LIB) "$(DESTDIR)$(libdir)"
	@install -m 755 $(BUILD)/$(SONAME) "$(DESTDIR)$(libdir)/$(INSTALLED_SO)"
	@ln -sf $(INSTALLED_SO) "$(DESTDIR)$(libdir)/$(SONAME)"
	@ln -sf $(SONAME) "$(DESTDIR)$(libdir)/libpaimonmaint.so"
	@$(LINK_CLI) $(if $(RPATH),-Xlinker -rpath="$(RPATH)") -o "$(DESTDIR)$(bindir)/paimonmaint"
	@chmod 755 "$(DESTDIR)$(bindir)/paimonmaint"
	@$(call install_template,paimonmaint.pc,$(pkgconfigdir))
	@$(call install_template,paimonmaint-config.cmake,$(cmakedir))
	@$(call install_template,paimonmaint-config-version.cmake,$(cmakedir))

uninstall:
	@echo "  UNINSTALL $(DESTDIR)$(prefix)"
	@rm -f "$(DESTDIR)$(bindir)/paimonmaint" "$(DESTDIR)$(pkgconfigdir)/paimonmaint.pc" \
		$(foreach name,$(HEADERS),"$(DESTDIR)$(includedir)/$(name)") \
		$(foreach name,libpaimonmaint.a libpaimonmaint.so $(SONAME) $(INSTALLED_SO),"$(DESTDIR)$(libdir)/$(name)") \
		$(foreach name,config config-version,"$(DESTDIR)$(cmakedir)/paimonmaint-$(name).cmake")
	@for ours in "$(DESTDIR)$(includedir)/paimonmaint/sys" "$(DESTDIR)$(includedir)/paimonmaint" \
		"$(DESTDIR)$(cmakedir)"; do rmdir "$$ours" 2>/dev/null || true; done

dist:
	@echo "  DIST $(TARBALL)"
	@tools/dist.sh $(TARBALL)

demo: $(CLI)
	@examples/demo.sh $(CLI) $(BUILD)/demo

clean:
	rm -rf $(BUILD)

-include modules/arrow/arrow.mk

# A package's copy of the source can leave out the tests.
ifneq ($(wildcard test/test.mk),)
include test/test.mk test/fault/fault.mk test/fuzz/fuzz.mk test/schedule/schedule.mk tools/lint.mk
include test/arrow/arrow.mk test/interop/interop.mk test/bench/bench.mk
include $(wildcard test/servers/*.mk) test/soak/soak.mk test/outside/outside.mk
include bindings/python/python.mk bindings/rust/rust.mk
endif
-include man/man.mk
-include $(patsubst %.o,%.d,$(LIB_OBJECTS) $(CLI_OBJECTS) $(TEST_OBJECTS))
