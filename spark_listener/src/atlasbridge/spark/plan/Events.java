package atlasbridge.spark.plan;

import static atlasbridge.spark.plan.Reflect.get;
import static atlasbridge.spark.plan.Reflect.is;
import static atlasbridge.spark.plan.Reflect.list;
import static atlasbridge.spark.plan.Reflect.text;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListenerEvent;
import scala.Product;

/**
 * Turns Spark's events into the spool's lines (docs/spool.md). Nested executions wait for their root, so that a line
 * needs no other. For one thread.
 */
public final class Events {
    private static final int VERSION = 1;
    private static final int MAX_OPEN = 10_000;
    private static final int MAX_HELD = 4 << 20; // characters, of all roots together
    private static final Pattern MOVES_NO_DATA = Pattern.compile(
            "(?:Explain|Show|Describe|Analyze|Cache|Uncache|Refresh|Repair|Recover|Comment|Set|Unset|Optimize|Vacuum"
            + "|DeltaOptimize|DeltaReorg|Restore|Truncate|Call|CreateTempView|CreateVariable|ExecuteImmediate).*");
    private static final Pattern NEEDS_NO_QUERY = Pattern.compile(
            "LoadDataCommand|AlterTableRenameCommand|RenameTable|DropTable|DropTableCommand|CloneTableCommand");
    private static final Pattern RDD_WRITE = Pattern.compile("\"(saveAs[A-Za-z]{1,30})\"");
    // A stage is named after the job's own call, so this is not the foreachPartition inside Spark's JDBC writer.
    private static final Pattern OWN_WRITE = Pattern.compile("(foreach(?:Partition)?(?:Async)?) at ");

    private final SparkContext context;
    private final Places places;
    private final Checkpoints checkpoints = new Checkpoints();
    private final Map<Object, Open> open = bounded(MAX_OPEN);
    private final Map<String, Object> streams = bounded(1000); // a query's id -> its plan
    private final Set<String> rddWrites = new TreeSet<>(); // each method is told of once
    private Object lastStarted;
    private Object sharedState;

    public Events(SparkContext context) {
        this.context = context;
        places = new Places(new Paths(context.hadoopConfiguration()));
    }

    /** One line of JSON, or null when there is nothing to spool. */
    public String describe(SparkListenerEvent event) {
        if (is(event, "SparkListenerSQLExecutionStart")) {
            lastStarted = get(event, "executionId");
            open.put(lastStarted, new Open(get(event, "rootExecutionId"), get(event, "time")));
        } else if (is(event, "SparkListenerSQLExecutionEnd")) {
            return ended(event);
        } else if (is(event, "QueryStartedEvent")) {
            streams.remove(text(event, "id"));
            stream(text(event, "id"));
        } else if (is(event, "QueryTerminatedEvent")) {
            streams.remove(text(event, "id"));
        } else if (is(event, "SparkListenerJobStart")) {
            String method = rddWrite(event);
            return method != null && rddWrites.add(method) ? line("rdd_write").put("method", method).toString() : null;
        }
        return null;
    }

    /** The method with which a job that starts saves an RDD or hands it to its own code, or null. Quick, for any thread. */
    public static String rddWrite(SparkListenerEvent jobStart) {
        Properties properties = (Properties) get(jobStart, "properties");
        Matcher scope = RDD_WRITE.matcher(properties == null ? "" : properties.getProperty("spark.rdd.scope", ""));
        if (scope.find()) {
            return scope.group(1);
        }
        for (Object stage : list(get(jobStart, "stageInfos"))) {
            Matcher call = OWN_WRITE.matcher(String.valueOf(get(stage, "name")));
            if (call.lookingAt()) {
                return call.group(1);
            }
        }
        return null;
    }

    static boolean isBatch(Object node) {
        return is(node, "WriteToMicroBatchDataSource") || is(node, "WriteToMicroBatchDataSourceV1");
    }

    static <K, V> Map<K, V> bounded(int size) {
        return new LinkedHashMap<K, V>() {
            private static final long serialVersionUID = 1;

            @Override
            protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
                return size() > size;
            }
        };
    }

    private String ended(Object event) {
        Open own = open.remove(get(event, "executionId"));
        own = own == null ? new Open(null, null) : own;
        add(event, own);
        if (own.executions.isEmpty()) {
            return null;
        }
        Open root = open.get(own.root);
        if (root != null && own.characters + open.values().stream().mapToLong(o -> o.characters).sum() <= MAX_HELD) {
            root.executions.addAll(own.executions);
            root.needs.addAll(own.needs);
            root.characters += own.characters;
            return null;
        }
        return line("executions").put("checkpoints", checkpoints.all(own.needs)).put("executions", own.executions)
                .toString();
    }

    private Json line(String event) {
        return new Json().put("atlas_bridge_spool", VERSION).put("event", event)
                .put("application", context.applicationId()).put("name", JobName.scrub(context.appName()))
                .put("user", context.sparkUser()).put("spark", context.version());
    }

    private void add(Object event, Open own) {
        String action = text(event, "executionName");
        Object failure = get(event, "executionFailure");
        Object execution = get(event, "qe");
        if (execution == null || failure != null && "analyze".equals(action)) { // asking for its plan would throw again
            return;
        }
        sharedState = get(execution, "sparkSession", "sharedState");
        Object root = get(execution, "analyzed");
        boolean isCheckpoint = failure == null && ("checkpoint".equals(action) || "localCheckpoint".equals(action));
        // The Thrift server and the SQL shell repeat a command that has run, under these names.
        if (!isCheckpoint && ("collect".equals(action) || "cli".equals(action) || !writes(root))) {
            return;
        }
        long id = (Long) get(event, "executionId");
        Json json = new Json().put("id", id).put("started", own.started).put("ended", get(event, "time"));
        json.put("failure", failure == null ? null : Reflect.name(failure)); // its message may quote data
        Set<Long> needs = new TreeSet<>();
        try {
            Boolean wrote = failure == null && "Ignore".equals(text(root, "mode")) ? wrote(execution, root, id) : null;
            if (Boolean.FALSE.equals(wrote)) {
                return;
            }
            json.put("wrote", wrote);
            Plan plan = Plan.of(root, isBatch(root) ? stream(text(root, "queryId")) : null, places);
            needs = checkpoints.link(plan, places.paths);
            json.put("brief", plan.brief).put("plan", plan.nodes);
        } catch (RuntimeException | LinkageError | StackOverflowError error) {
            json.put("unreadable", Reflect.name(root) + ": " + Reflect.name(error));
        }
        Json.Written written = new Json.Written(json);
        if (isCheckpoint) {
            checkpoints.keep(id, root, written, needs);
        } else {
            own.executions.add(written);
            own.needs.addAll(needs);
            own.characters += written.text.length();
        }
    }

    /** Whether `mode("ignore")` wrote, as it succeeds either way. Null if that is not known. */
    private Boolean wrote(Object execution, Object root, Object id) {
        if (is(get(root, "dataSource"), "JdbcRelationProvider")) { // it sends its rows under an execution of their own
            return id.equals(lastStarted) ? Boolean.FALSE : null;
        }
        Object plan = get(execution, "executedPlan");
        plan = is(plan, "AdaptiveSparkPlanExec") ? get(plan, "executedPlan") : plan;
        plan = is(plan, "ResultQueryStageExec") ? get(plan, "plan") : plan;
        if (!is(plan, "DataWritingCommandExec")) {
            return null;
        }
        Object files = get(Reflect.call(get(plan, "metrics"), "get", "numFiles"), "value");
        return files == null ? null : (Boolean) ((Long) files > 0);
    }

    /** Whether a plan can give lineage. A command that we do not know can, if it holds a query. */
    private static boolean writes(Object root) {
        if (is(root, "Union")) { // FROM t INSERT ... INSERT ...
            return is(list(get(root, "children")).get(0), "Command");
        }
        if (!is(root, "Command")) {
            return isBatch(root);
        }
        String name = Reflect.name(root);
        Object viewType = get(root, "viewType");
        if (MOVES_NO_DATA.matcher(name).matches() || viewType != null && !is(viewType, "PersistedView")) {
            return false;
        }
        for (int at = 0; at < ((Product) root).productArity(); at++) {
            Object field = Reflect.opened(((Product) root).productElement(at));
            if (is(field, "LogicalPlan") && !Reflect.name(field).startsWith("Resolved")) {
                return true;
            }
        }
        return NEEDS_NO_QUERY.matcher(name).matches();
    }

    /** A batch's own plan lists that batch's files, and lacks the sources that had nothing new. The query's has neither fault. */
    private Object stream(String id) {
        if (!streams.containsKey(id)) {
            Object active = get(sharedState == null ? defaultState() : sharedState, "activeStreamingQueries");
            Object plan = active instanceof Map ? get(((Map<?, ?>) active).get(UUID.fromString(id)), "analyzedPlan") : null;
            if (plan != null) {
                streams.put(id, plan);
            }
        }
        return streams.get(id);
    }

    private Object defaultState() {
        return get(Reflect.module(context, "org.apache.spark.sql.SparkSession"), "getDefaultSession", "sharedState");
    }

    private static final class Open {
        final Object root;
        final Object started;
        final List<Json.Written> executions = new ArrayList<>();
        final Set<Long> needs = new TreeSet<>();
        long characters;

        Open(Object root, Object started) {
            this.root = root;
            this.started = started;
        }
    }
}
