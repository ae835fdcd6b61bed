import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.metadata.LakeSnapshot;
import org.apache.fluss.client.table.Table;
import org.apache.fluss.client.table.writer.AppendWriter;
import org.apache.fluss.client.table.writer.UpsertWriter;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.exception.LakeTableSnapshotNotExistException;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.GenericRow;

/** Fluss's Java client and its Flink catalog. Answers each line of JSON with one. */
public class Driver {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final String bootstrap;
    private final TableEnvironment flink;
    private Connection connection;
    private Admin admin;

    private Driver(String bootstrap) {
        this.bootstrap = bootstrap;
        flink = TableEnvironment.create(EnvironmentSettings.inBatchMode());
        flink.getConfig().set("execution.target", "remote");
        flink.getConfig().set("parallelism.default", "1");
        // This loads the planner while the servers start.
        flink.explainSql("SELECT 1");
    }

    public static void main(String[] arguments) throws Exception {
        PrintStream replies = System.out;
        System.setOut(System.err);
        Driver driver = new Driver(arguments[0]);
        BufferedReader requests =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            Map<String, Object> reply = new HashMap<>();
            try {
                reply.put("result", driver.answer(JSON.readTree(line)));
            } catch (Exception e) {
                StringWriter trace = new StringWriter();
                e.printStackTrace(new PrintWriter(trace));
                reply.put("error", trace.toString());
            }
            replies.println(JSON.writeValueAsString(reply));
        }
        System.exit(0);
    }

    private Object answer(JsonNode request) throws Exception {
        String op = request.get("op").asText();
        String database = request.path("database").asText();
        TablePath table = TablePath.of(database, request.path("table").asText());
        return switch (op) {
            case "connect" -> connect(request.get("flink_port").asText());
            case "sql" -> sql(request.get("statement").asText());
            case "write" -> write(table, request.get("rows"));
            case "databases" -> admin.listDatabases().get();
            case "tables" -> admin.listTables(database).get();
            case "describe" -> describe(admin.getTableInfo(table).get());
            case "latest" -> describe(admin.getLatestLakeSnapshot(table));
            case "readable" -> describe(admin.getReadableLakeSnapshot(table));
            case "snapshot" -> describe(admin.getLakeSnapshot(table, request.get("id").asLong()));
            default -> throw new IllegalArgumentException(op);
        };
    }

    /** Fails until a tablet server is up. */
    private Object connect(String flinkPort) {
        connection =
                ConnectionFactory.createConnection(
                        Configuration.fromMap(Map.of("bootstrap.servers", bootstrap)));
        admin = connection.getAdmin();
        flink.getConfig().set("rest.address", "127.0.0.1").set("rest.port", flinkPort);
        flink.executeSql(
                "CREATE CATALOG c WITH ('type'='fluss', 'bootstrap.servers'='" + bootstrap + "')");
        flink.useCatalog("c");
        return true;
    }

    private Object sql(String statement) throws Exception {
        List<List<Object>> rows = new ArrayList<>();
        try (CloseableIterator<Row> results = flink.executeSql(statement).collect()) {
            while (results.hasNext()) {
                Row row = results.next();
                List<Object> cells = new ArrayList<>();
                for (int i = 0; i < row.getArity(); i++) {
                    Object cell = row.getField(i);
                    cells.add(cell == null || cell instanceof Number ? cell : cell.toString());
                }
                rows.add(cells);
            }
        }
        return rows;
    }

    /** Each row is an INT and a STRING. */
    private Object write(TablePath path, JsonNode rows) throws Exception {
        try (Table table = connection.getTable(path)) {
            boolean hasKey = table.getTableInfo().hasPrimaryKey();
            UpsertWriter upserts = hasKey ? table.newUpsert().createWriter() : null;
            AppendWriter appends = hasKey ? null : table.newAppend().createWriter();
            List<CompletableFuture<?>> writes = new ArrayList<>();
            for (JsonNode cells : rows) {
                GenericRow row =
                        GenericRow.of(
                                cells.get(0).asInt(), BinaryString.fromString(cells.get(1).asText()));
                writes.add(hasKey ? upserts.upsert(row) : appends.append(row));
            }
            (hasKey ? upserts : appends).flush();
            writes.forEach(CompletableFuture::join);
        }
        return true;
    }

    private static Object describe(TableInfo table) {
        return Map.of(
                "table_id", table.getTableId(),
                "schema_id", table.getSchemaId(),
                "fields", table.getRowType().getFields().stream()
                        .map(field -> List.of(field.getName(), field.getType().getTypeRoot()))
                        .toList(),
                "primary_keys", table.getPrimaryKeys(),
                "partition_keys", table.getPartitionKeys(),
                "bucket_keys", table.getBucketKeys(),
                "bucket_count", table.getNumBuckets(),
                "options", table.getProperties().toMap());
    }

    private static String nameOf(TableBucket bucket) {
        return Objects.toString(bucket.getPartitionId(), "None") + "/" + bucket.getBucket();
    }

    /** The snapshot's id and the log offset of each bucket; or null. */
    private static Object describe(CompletableFuture<LakeSnapshot> answer) throws Exception {
        try {
            LakeSnapshot snapshot = answer.get();
            Map<String, Long> offsets = new HashMap<>();
            snapshot.getTableBucketsOffset()
                    .forEach((at, offset) -> offsets.put(nameOf(at), offset));
            return Map.of("id", snapshot.getSnapshotId(), "offsets", offsets);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof LakeTableSnapshotNotExistException) {
                return null;
            }
            throw e;
        }
    }
}
