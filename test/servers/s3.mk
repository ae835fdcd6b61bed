# The S3 backend against MinIO on loopback. See docs/s3.md.

MINIO ?= $(BUILD)/minio/bin/minio
FILEIO_TOOL := $(BUILD)/test/servers/s3/fileio_tool
TEST_OBJECTS += $(FILEIO_TOOL).o
S3_ENV = MINIO="$(abspath $(MINIO))" FILEIO_TOOL="$(abspath $(FILEIO_TOOL))" \
	$(HARNESS_ENV):$(abspath test/cli):$(abspath test/servers)

# What a Java writer on S3 needs: see java_on_s3.py.
JAVA_ON_S3 := $(JAVA_BUILD)/paimon-s3.jar $(JAVA_BUILD)/harness-2.1.1.stamp

# After the harness's jars, since two runs of Maven must not fill its cache at once.
$(JAVA_BUILD)/paimon-s3.jar: test/servers/s3/pom.xml | $(JAVA_BUILD)/jars.stamp
	mvn --quiet --batch-mode --file $< -Djars=$(abspath $(JAVA_BUILD)) dependency:copy
	@touch $@

$(BUILD)/minio/bin/minio:
	@command -v micromamba >/dev/null || { echo "MinIO is installed by micromamba. Get that as the" \
		"Mamba manual says under 'Micromamba Installation', or give MINIO=/path/to/minio." >&2; exit 1; }
	micromamba create --quiet --yes --prefix $(abspath $(BUILD)/minio) -c conda-forge minio-server

$(FILEIO_TOOL): %: %.o $(BUILD)/test/support/fileio_conformance.o $(STATIC_LIB)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

bench: $(MINIO) $(JAVA_BUILD)/paimon-s3.jar
check-hive race-hive with-hive: $(MINIO) $(JAVA_ON_S3)

.PHONY: check-s3
check-s3: $(CLI) $(FILEIO_TOOL) $(MINIO) $(JAVA_ON_S3) $(VENV_STAMP)
	@$(S3_ENV) $(PYTEST) test/servers/s3 $(S3_ARGS)
