import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.AppInfoParser;

/** The driver of kafka-clients. It speaks the line protocol that docs/clients.md describes. */
public final class Driver implements ConsumerRebalanceListener {
  private static final Map<String, String> ASSIGNORS =
      Map.of(
          "range", "Range",
          "round-robin", "RoundRobin",
          "sticky", "Sticky",
          "cooperative-sticky", "CooperativeSticky");
  private static final Pattern RESET = Pattern.compile("is out of range for partition \\S+-(\\d+), resetting");

  private final Map<String, Object> settings = new HashMap<>();
  private String topic;
  private KafkaProducer<byte[], byte[]> producer;
  private KafkaConsumer<byte[], byte[]> consumer;
  private boolean transactionsInitialized;

  private Driver() {}

  /** Runs the commands on standard input until it ends. */
  public static void main(String[] args) throws IOException {
    reportResets();
    Driver driver = new Driver();
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    say("ready " + AppInfoParser.getVersion());
    try {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        driver.execute(line.split(" "));
      }
    } catch (RuntimeException e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
    Runtime.getRuntime().halt(0);
  }

  /** Offset resets show only in the library's log, under either class's name. */
  private static void reportResets() {
    for (String name : List.of("Fetcher", "FetchCollector")) {
      System.setProperty("org.slf4j.simpleLogger.log.org.apache.kafka.clients.consumer.internals." + name, "info");
    }
    System.setErr(new PrintStream(System.err, true) {
      @Override
      public void println(String line) {
        Matcher reset = RESET.matcher(line);
        if (reset.find()) {
          say("reset " + reset.group(1));
        }
        super.println(line);
      }
    });
  }

  private void execute(String[] words) {
    switch (words[0]) {
      case "set" -> set(words[1], words[2]);
      case "producer" -> {
        topic = words[1];
        producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
      }
      case "consumer" -> {
        topic = words[1];
        consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.subscribe(List.of(topic), this);
      }
      case "send" -> send(words[1], decode(words[2]), decode(words[3]));
      case "begin" -> answer(this::begin);
      case "end" -> answer(words[1].equals("commit") ? producer::commitTransaction : producer::abortTransaction);
      case "poll" -> answer(this::poll);
      case "commit" -> answer(() -> commit(words));
      case "close" -> answer(consumer::close);
      default -> throw new IllegalArgumentException("unknown command " + words[0]);
    }
  }

  private void set(String name, String value) {
    if (name.equals("partition.assignment.strategy")) {
      settings.put(name, "org.apache.kafka.clients.consumer." + ASSIGNORS.get(value) + "Assignor");
    } else if (!name.equals("partitioner")) {
      settings.put(name, value);
    } else if (value.equals("round-robin")) {
      settings.put("partitioner.class", "org.apache.kafka.clients.producer.RoundRobinPartitioner");
    } else if (value.equals("sticky")) {
      settings.put("partitioner.ignore.keys", "true");
    }
  }

  /** In a transaction that has failed, the library may throw for a record and then call back for it too. */
  private void send(String id, byte[] key, byte[] value) {
    AtomicBoolean ended = new AtomicBoolean();
    Callback end = (at, error) -> {
      if (ended.compareAndSet(false, true)) {
        say(error == null ? "acked " + id + " " + at.partition() + " " + at.offset() : "failed " + id + " " + error);
      }
    };
    try {
      producer.send(new ProducerRecord<>(topic, key, value), end);
    } catch (KafkaException | IllegalStateException e) {
      end.onCompletion(null, e);
    }
  }

  private void begin() {
    if (!transactionsInitialized) {
      producer.initTransactions();
      transactionsInitialized = true;
    }
    producer.beginTransaction();
  }

  private void poll() {
    for (ConsumerRecord<byte[], byte[]> r : consumer.poll(Duration.ofMillis(50))) {
      say("record " + r.partition() + " " + r.offset() + " " + encode(r.key()) + " " + encode(r.value()));
    }
  }

  private void commit(String[] words) {
    Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
    for (int i = 1; i + 1 < words.length; i += 2) {
      TopicPartition partition = new TopicPartition(topic, Integer.parseInt(words[i]));
      next.put(partition, new OffsetAndMetadata(Long.parseLong(words[i + 1])));
    }
    consumer.commitSync(next, Duration.ofSeconds(5));
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    report("assigned", partitions);
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    report("revoked", partitions);
  }

  private static void report(String what, Collection<TopicPartition> partitions) {
    StringBuilder line = new StringBuilder(what);
    partitions.forEach(p -> line.append(' ').append(p.partition()));
    say(line.toString());
  }

  private static void answer(Runnable action) {
    try {
      action.run();
      say("ok");
    } catch (KafkaException | IllegalStateException e) {
      say("error " + e);
    }
  }

  private static void say(String line) {
    System.out.println(line.replace('\n', ' '));
  }

  private static String encode(byte[] data) {
    return data == null || data.length == 0 ? "-" : Base64.getEncoder().encodeToString(data);
  }

  private static byte[] decode(String word) {
    return word.equals("-") ? null : Base64.getDecoder().decode(word);
  }
}
