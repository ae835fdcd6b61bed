# The torture tests: see docs/safety.md. Each has a whole run, and a slice that TORTURE_SEED picks.
FAULT := $(BUILD)/test/fault
TRIAL_TESTS := $(FAULT)/storage_test $(FAULT)/memory_test $(FAULT)/process_test $(FAULT)/metastore_test
FAULT_TESTS := $(TRIAL_TESTS) $(FAULT)/threads_test
SCENARIO_OBJECTS := $(FAULT)/scenarios.o $(FAULT)/job.o $(FAULT)/forgetful.o
TRIAL_OBJECTS := $(FAULT)/trial.o $(FAULT)/image.o $(FAULT)/allocator.o
TEST_OBJECTS += $(SCENARIO_OBJECTS) $(TRIAL_OBJECTS) $(FAULT_TESTS:=.o)
TRIPWIRE := $(FAULT)/tripwire.so

TORTURE_SEED ?= 1
SLICE = TORTURE_SEED=$(TORTURE_SEED) TORTURE_CASES
# A real file system, but one whose syncs cost nothing.
ON_FAST_DISK = TMPDIR=$(firstword $(wildcard /dev/shm) /tmp)
WITH_COMMAND = $(ON_FAST_DISK) PAIMONMAINT="$(abspath $(CLI))" TRIPWIRE="$(abspath $(TRIPWIRE))"

$(FAULT_TESTS): %: %.o $(SCENARIO_OBJECTS) $(BUILD)/test/libsupport.a $(STATIC_LIB)
	@$(CC) $(CFLAGS) $(LDFLAGS) $(WRAPS) $(filter %.o,$^) $(filter %.a,$^) $(LIBS) \
		$(shell pkg-config --libs check) -o $@
$(TRIAL_TESTS): $(TRIAL_OBJECTS)
$(TRIAL_TESTS): WRAPS = -Wl,--wrap=apr_palloc,--wrap=apr_pool_create_ex
$(FAULT)/metastore_test: WRAPS += -Wl,--wrap=pmaint__thread_start,--wrap=pthread_join \
	-Wl,--wrap=pmaint__socket_connect,--wrap=pmaint__socket_send,--wrap=pmaint__socket_receive

$(TRIPWIRE): $(FAULT)/tripwire.o
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared $< $(DL_LIBS) -o $@

TRIALS := storage memory process metastore
# The longest, so `make -j` can share it out.
MEMORY_PARTS := $(addprefix torture-memory-,1 2 3 4)
.PHONY: torture torture-slice tsan check-threads $(MEMORY_PARTS) $(TRIALS:%=torture-%) $(TRIALS:%=slice-%)
torture: $(TRIALS:%=torture-%) tsan
torture-slice: $(TRIALS:%=slice-%)

torture-storage: $(FAULT)/storage_test
	@$<
torture-memory: $(MEMORY_PARTS)
$(MEMORY_PARTS): torture-memory-%: $(FAULT)/memory_test
	@TORTURE_PART=$* $<
slice-storage slice-memory: slice-%: $(FAULT)/%_test
	@$(SLICE)=8 $<

torture-metastore slice-metastore: $(FAULT)/metastore_test
	@$<

torture-process: $(FAULT)/process_test $(CLI) $(TRIPWIRE)
	@$(WITH_COMMAND) $<
slice-process: $(FAULT)/process_test $(CLI) $(TRIPWIRE)
	@$(WITH_COMMAND) $(SLICE)=2 $<

check-threads: $(FAULT)/threads_test
	@$(ON_FAST_DISK) TSAN_OPTIONS=halt_on_error=1 $<
tsan:
	$(MAKE) check-threads BUILD=$(BUILD)/tsan CFLAGS='-O1 -g -fsanitize=thread'
