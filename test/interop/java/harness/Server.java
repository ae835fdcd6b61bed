package harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Collections;
import java.util.Map;
import java.util.TimeZone;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/**
 * Serves Java Paimon until its input ends. A request is one line of JSON with an "op" and a "table"
 * directory; the reply is one line with a "result" or an "error".
 */
public final class Server {
    interface Operation {
        Object run(Request request) throws Exception;
    }

    private static final Map<String, Operation> OPERATIONS =
            Map.ofEntries(
                    entry("create", Schemas::create),
                    entry("alter", Schemas::alter),
                    entry("evolve", Releases::evolve),
                    entry("delete_by_position", Releases::deleteByPosition),
                    entry("catalog", Releases::catalog),
                    entry("query", Queries::answerAll),
                    entry("write", Commits::write),
                    entry("restart", Commits::restart),
                    entry("compact", Commits::compact),
                    entry("analyze", Commits::analyze),
                    entry("erasure", Releases::erasure),
                    entry("reassign_row_ids", Commits::reassignRowIds),
                    entry("create_tag", Maintenance::createTag),
                    entry("delete_tag", Maintenance::deleteTag),
                    entry("create_branch", Maintenance::createBranch),
                    entry("reset_consumer", Maintenance::resetConsumer),
                    entry("expire_snapshots", Maintenance::expireSnapshots),
                    entry("procedure", Releases::procedure),
                    entry("reached", Releases::reached),
                    entry("system_table", Releases::systemTable),
                    entry("contents", Releases::contents),
                    entry("set_zone", Server::setZone),
                    entry("select", Reads::byFilter),
                    entry("consume", Reads::asConsumer),
                    entry("read_branch", Reads::latestOfBranch),
                    entry("read", Reads::everyRoot),
                    entry("files_under", Reads::filesUnder));

    private static final ObjectMapper JSON = new ObjectMapper();

    public static void main(String[] args) throws IOException {
        PrintStream replies = new PrintStream(System.out, true, UTF_8);
        System.setOut(System.err); // A library that prints must not garble a reply.
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            replies.println(JSON.writeValueAsString(answer(line)));
        }
        System.exit(0); // Paimon's thread pools would keep the JVM alive.
    }

    /** A file's creation time has no zone, so what is written further west looks older. */
    private static Object setZone(Request request) throws ClassNotFoundException {
        Class.forName("org.apache.paimon.utils.DateTimeUtils"); // It keeps the zone that it first sees.
        TimeZone.setDefault(TimeZone.getTimeZone(request.text("zone")));
        return null;
    }

    private static Map<String, Object> answer(String line) {
        try {
            Request request = new Request(JSON.readTree(line));
            Operation operation = OPERATIONS.get(request.text("op"));
            if (operation == null) {
                throw new IllegalArgumentException("unknown operation " + request.text("op"));
            }
            return Collections.singletonMap("result", operation.run(request));
        } catch (Exception | LinkageError failure) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            return Map.of("error", trace.toString());
        }
    }
}
