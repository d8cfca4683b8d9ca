import org.apache.flink.configuration.Configuration;

// The settings of a Flink that runs in this process, and listens only on the loopback address.
final class LocalFlink {
  private LocalFlink() {}

  static Configuration settings() {
    Configuration settings = new Configuration();
    for (String part : new String[] {"jobmanager", "taskmanager"})
      settings.setString(part + ".bind-host", "127.0.0.1");
    settings.setString("rest.bind-address", "127.0.0.1");
    settings.setString("state.backend.type", "hashmap");
    settings.setString("pipeline.object-reuse", "true");
    settings.setString("table.local-time-zone", "UTC");
    return settings;
  }
}
