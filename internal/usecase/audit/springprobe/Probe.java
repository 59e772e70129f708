import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.springframework.boot.autoconfigure.kafka.KafkaAutoConfiguration;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListener;

/**
 * Starts Spring Boot's auto-configuration of Kafka on some keys, and reports what its producer and a listener's
 * consumer get. Each line of the input is a JSON list of sources, and each line of the output an answer. No real
 * client is made, so nothing is contacted.
 */
public final class Probe {
  /** Turns off what would reach a broker or change this JVM. */
  private static final Map<String, Object> OFFLINE = Map.of(
      "spring.kafka.admin.auto-create", false,
      "spring.kafka.jaas.enabled", false,
      "spring.kafka.listener.missing-topics-fatal", false,
      "spring.kafka.listener.observation-enabled", false,
      "spring.kafka.template.observation-enabled", false);

  /** One document of a file, or its variables. Each key is a name and a value. */
  record Source(boolean variables, List<List<String>> keys) {}

  /** Has the fields of framework.Bound. */
  static final class Answer {
    final Map<String, String> producer = new TreeMap<>();
    final Map<String, String> consumer = new TreeMap<>();
    String ackMode;
    boolean transactional;
    String badKey;
    String refusal;
  }

  private Probe() {}

  /** Answers until its input ends. */
  public static void main(String[] args) throws IOException {
    var gson = new Gson();
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      var environment = new AbstractEnvironment() {};
      for (Source source : gson.fromJson(line, Source[].class)) {
        var keys = new LinkedHashMap<String, Object>();
        source.keys().forEach(key -> keys.put(key.get(0), key.get(1)));
        // Boot knows variables by the end of their source's name.
        String name = environment.getPropertySources().size() + "-systemEnvironment";
        environment.getPropertySources().addFirst(
            source.variables() ? new SystemEnvironmentPropertySource(name, keys) : new MapPropertySource(name, keys));
      }
      System.out.println(gson.toJson(answer(environment)));
    }
    System.exit(0);
  }

  static Answer answer(ConfigurableEnvironment environment) {
    var answer = new Answer();
    environment.getPropertySources().addFirst(new MapPropertySource("offline", OFFLINE));
    ConfigurationPropertySources.attach(environment);
    try (var context = new AnnotationConfigApplicationContext()) {
      context.setEnvironment(environment);
      context.register(KafkaAutoConfiguration.class);
      context.refresh();
      ProducerFactory<?, ?> producers = context.getBean(ProducerFactory.class);
      copy(producers.getConfigurationProperties(), answer.producer);
      if (producers.transactionCapable()) {
        answer.producer.put("transactional.id", producers.getTransactionIdPrefix());
      }
      startListener(context, answer);
    } catch (RuntimeException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof BindException bad) { // Its message would quote the value.
          answer.badKey = bad.getName().toString();
          return answer;
        }
      }
      answer.refusal = String.valueOf(NestedExceptionUtils.getMostSpecificCause(e).getMessage());
    }
    return answer;
  }

  /** Starts a container as for a KafkaListener, on a consumer that only keeps its properties and is never polled. */
  private static void startListener(AnnotationConfigApplicationContext context, Answer answer) {
    ConsumerFactory<?, ?> configured = context.getBean(ConsumerFactory.class);
    var consumers = new DefaultKafkaConsumerFactory<Object, Object>(configured.getConfigurationProperties()) {
      @Override
      protected Consumer<Object, Object> createRawConsumer(Map<String, Object> properties) {
        copy(properties, answer.consumer);
        return new MockConsumer<>(OffsetResetStrategy.EARLIEST);
      }
    };
    ConcurrentKafkaListenerContainerFactory<?, ?> factory =
        context.getBean(ConcurrentKafkaListenerContainerFactory.class);
    ContainerProperties settings = factory.createContainer("probe").getContainerProperties();
    settings.setGroupId("probe");
    settings.setMessageListener(Boolean.TRUE.equals(factory.isBatchListener())
        ? (BatchMessageListener<Object, Object>) records -> {}
        : (MessageListener<Object, Object>) record -> {});
    settings.setListenerTaskExecutor(new TaskExecutorAdapter(task -> {}));
    settings.setConsumerStartTimeout(Duration.ZERO);
    new KafkaMessageListenerContainer<>(consumers, settings).start();
    answer.ackMode = settings.getAckMode().name().toLowerCase(Locale.ROOT);
    answer.transactional = settings.getKafkaAwareTransactionManager() != null;
  }

  private static void copy(Map<String, Object> from, Map<String, String> to) {
    from.forEach((name, value) ->
        to.put(name, value instanceof Class<?> type ? type.getName() : String.valueOf(value)));
  }
}
