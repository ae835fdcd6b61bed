package harness;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.index.BucketAssigner;
import org.apache.paimon.operation.FileStoreCommit;
import org.apache.paimon.operation.FileStoreWrite;
import org.apache.paimon.stats.Statistics;
import org.apache.paimon.table.ExpireSnapshots;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.source.snapshot.SnapshotReader;

/** The calls that differ between Paimon releases, made by reflection. */
final class Releases {
    /** Empty, since Hadoop's defaults are slow to load and unused on a local disk. */
    static final Configuration HADOOP = new Configuration(false);

    private static final boolean V0_8 = System.getProperty("paimon.release").startsWith("0.8");

    /** Expiry as a writer sets it up. Java's procedure would drop the changelog.* options. */
    static ExpireSnapshots configuredExpiry(FileStoreTable table) throws Exception {
        ExpireSnapshots expiry = table.newExpireSnapshots();
        CoreOptions options = table.coreOptions();
        if (V0_8) {
            long cutOff = System.currentTimeMillis() - options.snapshotTimeRetain().toMillis();
            call(expiry, "retainMin", options.snapshotNumRetainMin());
            call(expiry, "retainMax", options.snapshotNumRetainMax());
            call(expiry, "olderThanMills", cutOff);
            call(expiry, "maxDeletes", options.snapshotExpireLimit());
        } else {
            call(expiry, "config", call(options, "expireConfig"));
        }
        return expiry;
    }

    static List<CommitMessage> compactUnbucketed(FileStoreTable table, String user)
            throws Exception {
        String planner = V0_8 ? "AppendOnlyTableCompactionCoordinator" : "AppendCompactCoordinator";
        List<CommitMessage> messages = new ArrayList<>();
        FileStoreWrite<?> write = table.store().newWrite(user);
        if (table.options().containsKey("row-tracking.enabled")) {
            call(write, "withWriteType", withRowIds(table).rowType());
        }
        for (Object task : (List<?>) call(construct("append." + planner, table, false), "run")) {
            Object[] arguments = V0_8 ? new Object[] {write} : new Object[] {table, write};
            messages.add((CommitMessage) call(task, "doCompact", arguments));
        }
        write.close();
        return messages;
    }

    static void commitStatistics(FileStoreTable table, String user, Statistics statistics)
            throws Exception {
        Object[] arguments = V0_8 ? new Object[] {user} : new Object[] {user, table};
        FileStoreCommit commit = (FileStoreCommit) call(table.store(), "newCommit", arguments);
        commit.commitStatistics(statistics, Long.MAX_VALUE);
    }

    /** Needs 2.0 or later; 2.1 also writes a plan file. */
    static void reassignRowIds(FileStoreTable table) throws Exception {
        call(construct("append.dataevolution.DataEvolutionRowIdReassigner", table), "reassign");
    }

    /** Needs 1.4 or later. */
    static Object blob(byte[] content) {
        try {
            return construct("data.BlobData", (Object) content);
        } catch (Exception cause) {
            throw new IllegalArgumentException("cannot write a BLOB", cause);
        }
    }

    /** Needs 2.1: ../reference is compiled for no other release. */
    static Object procedure(Request request) throws Exception {
        return ((Server.Operation) reference("Procedures")).run(request);
    }

    static Object systemTable(Request request) throws Exception {
        return ((Server.Operation) reference("SystemTables")).run(request);
    }

    static Object catalog(Request request) throws Exception {
        return ((Server.Operation) reference("Catalogs")).run(request);
    }

    static Object evolve(Request request) throws Exception {
        return ((Server.Operation) reference("Evolution")).run(request);
    }

    static Object deleteByPosition(Request request) throws Exception {
        return ((Server.Operation) reference("AppendDeletes")).run(request);
    }

    static Object erasure(Request request) throws Exception {
        return ((Server.Operation) reference("Erasure")).run(request);
    }

    static Object reached(Request request) throws Exception {
        return ((Server.Operation) reference("Reach")).run(request);
    }

    static Object contents(Request request) throws Exception {
        return ((Server.Operation) reference("Contents")).run(request);
    }

    /** Needs 1.4 or later. */
    static Table withRowIds(FileStoreTable table) throws Exception {
        return (Table) construct("table.system.RowTrackingTable", table);
    }

    /** The only assigner of a job, which finds a known key's bucket in the hash index. */
    static BucketAssigner bucketAssigner(FileStoreTable table, String user) throws Exception {
        long rowsEach = table.coreOptions().dynamicBucketTargetRowNum();
        Object index = table.store().newIndexFileHandler();
        Object[] all = {table.snapshotManager(), user, index, 1, 1, 0, rowsEach, -1};
        return (BucketAssigner) construct("index.HashBucketAssigner", Arrays.copyOf(all, V0_8 ? 7 : 8));
    }

    /** The table API of 0.8 reaches a branch only through this reader. */
    static SnapshotReader branchReader(Request request, String branch) throws Exception {
        return V0_8
                ? (SnapshotReader) call(request.branch(Request.MAIN), "newSnapshotReader", branch)
                : request.branch(branch).newSnapshotReader();
    }

    private static Object reference(String name) throws Exception {
        return Class.forName("harness." + name).getDeclaredConstructor().newInstance();
    }

    private static Object construct(String name, Object... arguments) throws Exception {
        for (Constructor<?> found : Class.forName("org.apache.paimon." + name).getConstructors()) {
            if (found.getParameterCount() == arguments.length) {
                return found.newInstance(arguments);
            }
        }
        throw new NoSuchMethodException(name);
    }

    private static Object call(Object target, String name, Object... arguments) throws Exception {
        for (Method found : target.getClass().getMethods()) {
            if (found.getName().equals(name) && found.getParameterCount() == arguments.length) {
                found.setAccessible(true);
                return found.invoke(target, arguments);
            }
        }
        throw new NoSuchMethodException(target.getClass().getName() + "." + name);
    }
}
