package harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.options.Options;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;

/** The arguments of one request, and the table that it names. */
record Request(JsonNode json) {
    static final String MAIN = "main";

    private static final Map<Map<String, String>, Catalog> CATALOGS = new HashMap<>();

    boolean has(String key) {
        return json.hasNonNull(key);
    }

    boolean flag(String key) {
        return json.path(key).asBoolean();
    }

    String text(String key) {
        return json.required(key).asText();
    }

    long number(String key) {
        return json.required(key).asLong();
    }

    /** The elements of an array; none if it is absent. */
    Iterable<JsonNode> each(String key) {
        return json.path(key);
    }

    List<String> list(String key) {
        List<String> texts = new ArrayList<>();
        each(key).forEach(element -> texts.add(element.asText()));
        return texts;
    }

    Map<String, String> map(String key) {
        Map<String, String> texts = new LinkedHashMap<>();
        json.path(key).fields().forEachRemaining(e -> texts.put(e.getKey(), e.getValue().asText()));
        return texts;
    }

    Path directory() {
        return Path.of(text("table"));
    }

    /** The table on the request's "branch", with its "options" laid over the stored ones. */
    FileStoreTable table() {
        return branch(has("branch") ? text("branch") : MAIN).copy(map("options"));
    }

    /** Opens the table anew, so that no cache hides a deleted file. */
    FileStoreTable branch(String name) {
        if (map("catalog_conf").containsKey("metastore")) {
            return throughCatalog(name);
        }
        Options options = new Options();
        options.set("path", uri(directory()));
        if (!name.equals(MAIN)) {
            options.set("branch", name);
        }
        return FileStoreTableFactory.create(fileIO(), options);
    }

    /** A directory lies on local disk, or below "storage", such as hdfs://host:port. */
    String uri(Path directory) {
        return json.path("storage").asText() + directory;
    }

    /** The request's "catalog_conf", and the warehouse of its table. */
    CatalogContext catalogContext() {
        Options options = new Options(map("catalog_conf"));
        options.set("warehouse", uri(directory().getParent().getParent()));
        return CatalogContext.create(options, Releases.HADOOP);
    }

    /** Stays open, since a connection to a metastore is slow to make. It caches no table. */
    Catalog catalog() {
        CatalogContext context = catalogContext();
        context.options().set("cache-enabled", "false");
        return CATALOGS.computeIfAbsent(
                new HashMap<>(context.options().toMap()), key -> CatalogFactory.createCatalog(context));
    }

    /** Such a table commits under the catalog's lock, and tells it of partitions. */
    private FileStoreTable throughCatalog(String branch) {
        Identifier main = Schemas.identifier(directory());
        String name = main.getObjectName() + (branch.equals(MAIN) ? "" : "$branch_" + branch);
        try {
            return (FileStoreTable) catalog().getTable(Identifier.create(main.getDatabaseName(), name));
        } catch (Catalog.TableNotExistException failure) {
            throw new IllegalArgumentException(failure);
        }
    }

    private FileIO fileIO() {
        if (!has("storage")) {
            return LocalFileIO.create();
        }
        try {
            return FileIO.get(new org.apache.paimon.fs.Path(uri(directory())), catalogContext());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
