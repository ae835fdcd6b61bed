# The Hive catalog against a real metastore, and beside Java's. See docs/hive.md.

HIVE_BUILD := $(BUILD)/hive

# After the harness's jars, since two runs of Maven must not fill its cache at once.
$(HIVE_BUILD)/jars.stamp: test/servers/hive/pom.xml | $(JAVA_BUILD)/jars.stamp
	rm -rf $(HIVE_BUILD)/lib
	mvn --quiet --batch-mode --file $< -Djars=$(abspath $(HIVE_BUILD)) \
		dependency:copy-dependencies dependency:copy
	@touch $@

$(HIVE_BUILD)/classes/Metastore.class: test/servers/hive/Metastore.java $(HIVE_BUILD)/jars.stamp
	$(JAVAC) -cp '$(HIVE_BUILD)/lib/*:$(JAVA_BUILD)/lib/*' -d $(@D) $<

HIVE_NEEDS = $(CLI) $(HIVE_BUILD)/classes/Metastore.class $(VENV_STAMP)
HIVE_ENV = $(S3_ENV) test/servers/hive/isolated.sh env

.PHONY: check-hive race-hive with-hive
check-hive: $(HIVE_NEEDS) $(FLINK_BUILD)/2.2.0.stamp
	@$(HIVE_ENV) $(PYTEST) test/servers/hive $(HIVE_ARGS)

# The race of check-hive at length; then, for a fifth of that time, its control without the lock.
RACE_SECONDS ?= 300
race-hive: $(HIVE_NEEDS)
	@$(HIVE_ENV) RACE_SECONDS=$(RACE_SECONDS) $(PYTEST) test/servers/hive/test_race.py -s \
		-o python_functions='test control' $(HIVE_ARGS)

# Runs COMMAND, or a shell, beside a metastore that has a few tables.
with-hive: $(HIVE_NEEDS)
	@$(HIVE_ENV) $(PYTHON) -B test/servers/hive/by_hand.py $(or $(COMMAND),$${SHELL:-sh})
