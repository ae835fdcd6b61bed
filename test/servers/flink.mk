# The hand-off of jobs to a real Flink cluster on loopback. See docs/flink.md.

FLINK_BUILD := $(BUILD)/flink

# The release of Paimon's connector for each release of Flink.
PAIMON_FOR_FLINK_2.2.0 := 2.1.0
PAIMON_FOR_FLINK_1.20.1 := 1.3.1

# One release of Flink, for flink_cluster.py. It waits for the harness's jars, since two runs of
# Maven must not fill its cache at once.
$(FLINK_BUILD)/%.stamp: test/servers/flink/pom.xml | $(JAVA_BUILD)/jars.stamp
	@command -v micromamba >/dev/null || { echo "Flink is installed by micromamba. Get that as the" \
		"Mamba manual says under 'Micromamba Installation'." >&2; exit 1; }
	rm -rf $(FLINK_BUILD)/$*
	micromamba create --quiet --yes --no-deps --prefix $(abspath $(FLINK_BUILD)/$*) -c conda-forge \
		apache-flink-libraries=$*
	mvn --quiet --batch-mode --file $< -Djars=$(abspath $(FLINK_BUILD)/$*/jars) \
		-Dflink=$(basename $*) -Dpaimon=$(PAIMON_FOR_FLINK_$*) dependency:copy
	@touch $@

.PHONY: check-flink
check-flink: $(CLI) $(FLINK_BUILD)/2.2.0.stamp $(JAVA_BUILD)/harness-2.1.1.stamp $(VENV_STAMP)
	$(HARNESS_ENV):$(abspath test/cli):$(abspath test/servers) \
		$(PYTEST) test/servers/flink $(FLINK_ARGS)
