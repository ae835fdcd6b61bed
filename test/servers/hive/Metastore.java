import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.api.SkewedInfo;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf.ConfVars;
import org.apache.hadoop.hive.metastore.security.HadoopThriftAuthBridge;
import org.apache.hadoop.hive.metastore.txn.AcidHouseKeeperService;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.TBase;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TSimpleJSONProtocol;
import org.apache.thrift.transport.TSocket;

/**
 * Runs Hive's own metastore on a port, until its input ends. A line of input is a JSON array: a
 * method of Hive's Thrift client, and its arguments. A line with a "result" or an "error" answers it.
 */
public final class Metastore {
    private static final ObjectMapper JSON =
            new ObjectMapper()
                    .registerModule(new SimpleModule().addSerializer(TBase.class, new AsThrift()));

    static {
        JSON.configOverride(SkewedInfo.class).setIsIgnoredType(true); // Its map has lists for keys.
    }

    private final Configuration settings = MetastoreConf.newMetastoreConf();
    private final int port;
    private ThriftHiveMetastore.Client client;

    private Metastore(int port) {
        this.port = port;
    }

    public static void main(String[] args) throws Exception {
        PrintStream replies = new PrintStream(System.out, true, UTF_8);
        System.setOut(System.err);
        Metastore metastore = new Metastore(Integer.parseInt(args[0]));
        new Thread(metastore::serve).start();

        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            replies.println(JSON.writeValueAsString(metastore.answer(JSON.readTree(line))));
        }
        Runtime.getRuntime().halt(0);
    }

    private void serve() {
        try {
            TxnDbUtil.prepDb(settings); // The tables for locks, which nothing else creates.
            HiveMetaStore.startMetaStore(port, HadoopThriftAuthBridge.getBridge(), settings);
        } catch (Throwable failure) {
            failure.printStackTrace();
        }
        Runtime.getRuntime().halt(1);
    }

    private Map<String, Object> answer(JsonNode request) {
        try {
            switch (request.get(0).asText()) {
                case "set_lock_timeout" -> setLockTimeout(request.get(1).asLong());
                case "keep_house" -> keepHouse();
                default -> {
                    return Collections.singletonMap("result", call(request));
                }
            }
            return Collections.singletonMap("result", null);
        } catch (InvocationTargetException failure) {
            return Map.of("error", failure.getCause().toString());
        } catch (Exception failure) {
            return Map.of("error", failure.toString());
        }
    }

    private void setLockTimeout(long milliseconds) {
        MetastoreConf.setTimeVar(settings, ConfVars.TXN_TIMEOUT, milliseconds, MILLISECONDS);
    }

    /** One round of the service that ends the locks whose last heartbeat is too old. */
    private void keepHouse() {
        AcidHouseKeeperService service = new AcidHouseKeeperService();
        service.setConf(settings);
        service.run();
    }

    private Object call(JsonNode request) throws Exception {
        Method method =
                Stream.of(ThriftHiveMetastore.Iface.class.getMethods())
                        .filter(each -> each.getName().equals(request.get(0).asText()))
                        .findFirst()
                        .orElseThrow();
        Type[] types = method.getGenericParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            arguments[i] = JSON.convertValue(request.get(i + 1), JSON.constructType(types[i]));
        }
        if (client == null) {
            TSocket socket = new TSocket("127.0.0.1", port);
            socket.open();
            client = new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
        }
        return method.invoke(client, arguments);
    }

    /** Just the fields that are set, under their Thrift names. */
    @SuppressWarnings("rawtypes")
    private static final class AsThrift extends JsonSerializer<TBase> {
        @Override
        public void serialize(TBase value, JsonGenerator out, SerializerProvider unused)
                throws IOException {
            try {
                out.writeRawValue(new TSerializer(new TSimpleJSONProtocol.Factory()).toString(value));
            } catch (TException failure) {
                throw new IOException(failure);
            }
        }
    }
}
