package harness;

import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;

/** Asks a "question" of the catalog that "catalog_conf" describes. */
final class Catalogs implements Server.Operation {
    @Override
    public Object run(Request request) throws Exception {
        Catalog catalog = request.catalog();
        Identifier name = Schemas.identifier(request.directory());
        switch (request.text("question")) {
            case "databases":
                return catalog.listDatabases();
            case "tables":
                return catalog.listTables(name.getDatabaseName());
            case "location":
                return request.table().location().toString();
            case "repair":
                catalog.repairDatabase(name.getDatabaseName());
                return null;
            default:
                throw new NoSuchMethodException(request.text("question"));
        }
    }
}
