# The fuzz targets: see docs/safety.md. `make fuzz` runs them under libFuzzer, and `make fuzz-avro` one.
# `make check` replays their seeds, with mutations that FUZZ_SEED picks.
built_with = $(findstring PMAINT_HAVE_$(1),$(DEP_CFLAGS))
FUZZ_TARGETS := $(if $(call built_with,ARCHIVE),archive) avro command flink rows sql \
	$(and $(call built_with,EXPAT),$(call built_with,CRYPTO),storage) table text thrift
FUZZ_TARGETS += $(if $(call built_with,PROTOBUF),fluss)
FUZZ_SECONDS ?= 600
FUZZ_SEED ?= 1
FUZZ_CC ?= clang
FUZZ_DRIVER := replay

FUZZ := $(BUILD)/test/fuzz
FUZZERS := $(FUZZ_TARGETS:%=$(FUZZ)/%)
FUZZ_OBJECTS := $(FUZZ)/fuzz.o $(FUZZ)/sandbox.o $(FUZZ)/$(FUZZ_DRIVER).o
FUZZ_WRAPS := apr_palloc apr_sleep fopen pmaint__wait pmaint__transport_create pmaint__transport_send
TEST_OBJECTS += $(FUZZ_OBJECTS) $(FUZZERS:=.o)

$(FUZZERS): %: %.o $(FUZZ_OBJECTS) $(STATIC_LIB)
	@$(CC) $(CFLAGS) $(LDFLAGS) $(if $(filter libfuzzer,$(FUZZ_DRIVER)),-fsanitize=fuzzer) \
		$(FUZZ_WRAPS:%=-Wl,--wrap=%) $(filter %.o,$^) $(STATIC_LIB) $(LIBS) -o $@

$(FUZZ)/thrift: FUZZ_WRAPS += pmaint__thread_start
$(FUZZ)/fluss $(FUZZ)/thrift: FUZZ_WRAPS += pmaint__socket_connect pmaint__socket_send pmaint__socket_receive
$(FUZZ)/command: $(filter-out %/main.o,$(CLI_OBJECTS))
$(FUZZ)/command: FUZZ_WRAPS += pmaint_context_load_plugin pmaint__zone_load pmaint__zone_local \
	signals_interrupt_reads editor_open editor_read editor_remember script_run

# A target's dictionary is the words in the string literals of its parsers.
WORDS_archive := lib/copy/*
WORDS_avro := lib/format/avro_* lib/format/manifest*
WORDS_command := examples/cli/* lib/procedure/* lib/ops/*
WORDS_flink := lib/flink/*
WORDS_fluss := lib/catalog/fluss_*
WORDS_rows := lib/rows/type* lib/format/data_type* lib/format/column*
WORDS_sql := lib/sql/* lib/procedure/* lib/ops/* lib/systables/*
WORDS_storage := lib/io/s3* lib/io/h* lib/io/webhdfs*
WORDS_table := lib/format/* lib/reclaim/journal* lib/ops/trail* lib/systables/statistics*
WORDS_text := lib/base/* lib/format/*
WORDS_thrift := lib/catalog/hive_* lib/format/data_type*

$(FUZZ)/%.dict: $(STATIC_LIB)
	@mkdir -p $(@D)
	@grep -hv '^#include' $(WORDS_$*) | grep -o '"[^"]*"' | grep -v '[a-z] [a-z]* [a-z]' | \
		grep -oE '[A-Za-z_$$][A-Za-z0-9_.-]{1,60}' | sort -u | sed 's/.*/"&"/' >$@

.PHONY: torture fuzz fuzzers check-fuzz $(FUZZ_TARGETS:%=fuzz-%) $(FUZZ_TARGETS:%=replay-%)
check: check-fuzz
check-fuzz: $(FUZZ_TARGETS:%=replay-%)

MUTATIONS = 5000
replay-archive replay-table: MUTATIONS = 500
replay-sql: MUTATIONS = 2000
$(FUZZ_TARGETS:%=replay-%): replay-%: $(FUZZ)/%
	@$< -m $(MUTATIONS) $(FUZZ_SEED)

torture: fuzz
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

# The corpus stays for the next run, and the input of a finding is written beside it.
LIBFUZZER := $(BUILD)/fuzz/test/fuzz
fuzzers:
	$(MAKE) $(FUZZ_TARGETS:%=$(LIBFUZZER)/%) $(FUZZ_TARGETS:%=$(LIBFUZZER)/%.dict) \
		BUILD=$(BUILD)/fuzz FUZZ_DRIVER=libfuzzer CC='$(FUZZ_CC)' \
		CFLAGS='-O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all'

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(LIBFUZZER)/$*.corpus
	FUZZ_SEEDS=$(LIBFUZZER)/$*.corpus $(LIBFUZZER)/$* $(LIBFUZZER)/$*.corpus -dict=$(LIBFUZZER)/$*.dict \
		-max_total_time=$(FUZZ_SECONDS) -timeout=60 -print_final_stats=1 -artifact_prefix=$(LIBFUZZER)/$*-
