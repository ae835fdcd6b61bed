# Lake tables of a real Fluss on loopback, which its own job tiers. See docs/fluss.md.

FLUSS_BUILD := $(BUILD)/fluss
FLUSS_FLINK := $(FLINK_BUILD)/1.20.1

# After Flink's jars, since two runs of Maven must not fill its cache at once.
$(FLUSS_BUILD)/jars.stamp: test/servers/fluss/pom.xml | $(FLUSS_FLINK).stamp
	rm -rf $(FLUSS_BUILD)/jars
	mvn --quiet --batch-mode --file $< -Djars=$(abspath $(FLUSS_BUILD)/jars) dependency:copy
	@touch $@

$(FLUSS_BUILD)/classes/Driver.class: test/servers/fluss/Driver.java $(FLUSS_BUILD)/jars.stamp
	$(JAVAC) -cp '$(FLUSS_FLINK)/pyflink/lib/*:$(FLUSS_BUILD)/jars/flink/*' -d $(@D) $<

.PHONY: check-fluss
check-fluss: $(CLI) $(FLUSS_BUILD)/classes/Driver.class $(VENV_STAMP)
	$(HARNESS_ENV):$(abspath test/cli):$(abspath test/servers) \
		$(PYTEST) test/servers/fluss $(FLUSS_ARGS)
