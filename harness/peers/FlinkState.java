import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.co.KeyedCoProcessOperator;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.types.Row;

// FlinkState SCRIPT... runs each file of SQL, a statement to a line and a query last. It prints the results
// of the query's interval join, and the most rows that were in the join's state.
public final class FlinkState {
  private static final AtomicLong TAKEN = new AtomicLong();
  private static final AtomicLong RESULTS = new AtomicLong();
  private static final AtomicLong HELD = new AtomicLong();
  private static final AtomicLong PEAK = new AtomicLong();

  // The join's inputs race, so each row waits until the join has taken the rows and watermarks before it.
  public static final class InTurn extends ScalarFunction {
    private static final long serialVersionUID = 1;

    public Long eval(Long before, Long time) {
      while (TAKEN.get() < before) Thread.yield();
      return time;
    }
  }

  // The planner's own join function, with the current key's rows counted around each call.
  private static final class CountedJoin extends KeyedCoProcessOperator<Object, Object, Object, Object> {
    private static final long serialVersionUID = 1;

    private interface Step {
      void run() throws Exception;
    }

    CountedJoin(KeyedCoProcessFunction<Object, Object, Object, Object> join) { super(join); }

    private long rowsOfKey() throws Exception {
      long rows = 0;
      for (String name : List.of("leftCache", "rightCache")) {
        Field cache = userFunction.getClass().getSuperclass().getDeclaredField(name);
        cache.setAccessible(true);
        for (Object sameTime : ((MapState<?, ?>) cache.get(userFunction)).values())
          rows += ((List<?>) sameTime).size();
      }
      return rows;
    }

    private void count(Step step) throws Exception {
      long before = rowsOfKey();
      step.run();
      PEAK.accumulateAndGet(HELD.addAndGet(rowsOfKey() - before), Math::max);
    }

    @Override
    public void processElement1(StreamRecord<Object> row) throws Exception {
      count(() -> super.processElement1(row));
      TAKEN.incrementAndGet();
    }

    @Override
    public void processElement2(StreamRecord<Object> row) throws Exception {
      count(() -> super.processElement2(row));
      TAKEN.incrementAndGet();
    }

    @Override
    public void processWatermark1(Watermark mark) throws Exception {
      super.processWatermark1(mark);
      TAKEN.incrementAndGet();
    }

    @Override
    public void processWatermark2(Watermark mark) throws Exception {
      super.processWatermark2(mark);
      TAKEN.incrementAndGet();
    }

    @Override
    public void onEventTime(InternalTimer<Object, VoidNamespace> timer) throws Exception {
      count(() -> super.onEventTime(timer));
    }
  }

  private FlinkState() {}

  @SuppressWarnings("unchecked")
  private static void countState(Transformation<?> join) throws Exception {
    Field factory = TwoInputTransformation.class.getDeclaredField("operatorFactory");
    factory.setAccessible(true);
    var planned =
        (KeyedCoProcessOperator<Object, Object, Object, Object>) ((SimpleOperatorFactory<?>) factory.get(
                                                                      join))
            .getOperator();
    factory.set(join, SimpleOperatorFactory.of(new CountedJoin(planned.getUserFunction())));
  }

  private static void run(List<String> statements) throws Exception {
    Configuration settings = LocalFlink.settings();
    settings.setString("pipeline.auto-watermark-interval", "0");
    StreamExecutionEnvironment streams = StreamExecutionEnvironment.createLocalEnvironment(1, settings);
    streams.setBufferTimeout(0);
    StreamTableEnvironment tables = StreamTableEnvironment.create(streams);
    tables.createTemporarySystemFunction("in_turn", InTurn.class);
    statements.subList(0, statements.size() - 1).forEach(tables::executeSql);
    DataStream<Row> results = tables.toDataStream(tables.sqlQuery(statements.get(statements.size() - 1)));
    for (Transformation<?> step : results.getTransformation().getTransitivePredecessors()) {
      if (step instanceof TwoInputTransformation) countState(step);
    }
    results.filter((FilterFunction<Row>) result -> RESULTS.incrementAndGet() < 0)
        .sinkTo(new DiscardingSink<>());
    streams.execute();
  }

  public static void main(String[] scripts) throws Exception {
    for (String script : scripts) {
      for (AtomicLong count : List.of(TAKEN, RESULTS, HELD, PEAK)) count.set(0);
      run(Files.readAllLines(Path.of(script)));
      System.out.println(RESULTS + "," + PEAK);
    }
  }
}
