import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;

// FlinkJoin TRACE REACH CORES prints the results of Flink SQL's interval join. The trace has no header.
public final class FlinkJoin {
  // A COUNT(*) would send the client an update for each result.
  private static final class CountResults extends RichFilterFunction<Row> {
    private static final long serialVersionUID = 1;
    private final LongCounter results = new LongCounter();

    @Override
    public void open(OpenContext context) {
      getRuntimeContext().addAccumulator("results", results);
    }

    @Override
    public boolean filter(Row result) {
      results.add(1);
      return false;
    }
  }

  private FlinkJoin() {}

  public static void main(String[] arguments) throws Exception {
    StreamExecutionEnvironment streams = StreamExecutionEnvironment.createLocalEnvironment(
        Integer.parseInt(arguments[2]), LocalFlink.settings());
    StreamTableEnvironment tables = StreamTableEnvironment.create(streams);

    // A time unit is a millisecond. Rows that share one must not be late, so the watermark is one behind.
    tables.executeSql(String.format(
        "CREATE TABLE events (ticks BIGINT, side STRING, id BIGINT, moment AS TO_TIMESTAMP_LTZ(ticks + 1, 3),"
            + " WATERMARK FOR moment AS moment - INTERVAL '0.001' SECOND)"
            + " WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s')",
        arguments[0].replace("'", "''")));
    long reach = Long.parseLong(arguments[1]);
    String query = String.format("SELECT l.ticks, r.ticks FROM events l JOIN events r ON l.id = r.id"
            + " WHERE l.side = 'left' AND r.side = 'right' AND r.moment BETWEEN l.moment - %1$s AND l.moment + %1$s",
        String.format("INTERVAL '%d.%03d' SECOND", reach / 1000, reach % 1000));
    tables.toDataStream(tables.sqlQuery(query)).filter(new CountResults()).sinkTo(new DiscardingSink<>());
    System.out.println(streams.execute().<Long>getAccumulatorResult("results"));
  }
}
