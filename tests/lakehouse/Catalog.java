import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;

/** Iceberg's own REST catalog behind a token. Arguments: port, token, SQLite file, S3 endpoint, warehouse. */
public class Catalog {
  public static void main(String[] given) throws Exception {
    var catalog = new JdbcCatalog();
    catalog.initialize("rest", Map.of(
        "uri", "jdbc:sqlite:" + given[2],
        "clients", "1",
        "warehouse", given[4],
        "io-impl", "org.apache.iceberg.aws.s3.S3FileIO",
        "s3.endpoint", given[3],
        "s3.path-style-access", "true"));
    var servlet = new RESTCatalogServlet(new RESTCatalogAdapter(catalog)) {
      @Override
      protected void service(HttpServletRequest request, HttpServletResponse response)
          throws IOException, ServletException {
        if (("Bearer " + given[1]).equals(request.getHeader("Authorization"))) {
          super.service(request, response);
        } else {
          response.sendError(401);
        }
      }
    };
    var handler = new ServletContextHandler();
    handler.addServlet(new ServletHolder(servlet), "/*");
    var server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(given[0])));
    server.setHandler(handler);
    server.start();
  }
}
