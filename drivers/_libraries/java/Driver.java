import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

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
  /** The first offset of each partition that was polled since a transaction last ended. */
  private final Map<TopicPartition, Long> firstPolled = new HashMap<>();
  private String input;
  private String output;
  private KafkaProducer<byte[], byte[]> producer;
  private KafkaConsumer<byte[], byte[]> consumer;
  private Sharer sharer;
  private boolean transactionsInitialized;

  /** Adds offsets to the open transaction, in the name of a member and its generation. */
  interface OffsetSender {
    void send(Producer<?, ?> producer, Map<TopicPartition, OffsetAndMetadata> next, Consumer<?, ?> member);
  }

  /** A member of a share group, which only newer versions have. */
  interface Sharer {
    void open(Map<String, Object> settings, String topic);

    Iterable<ConsumerRecord<byte[], byte[]>> poll();

    /** Takes the words of the command. */
    void acknowledge(String[] words);

    void close();
  }

  private Driver() {}

  /** Runs the commands on standard input until it ends. */
  public static void main(String[] args) throws IOException {
    reportResets();
    Driver driver = new Driver();
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    say("ready " + libraryVersion());
    Executor consumerThread = Executors.newSingleThreadExecutor();
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      String[] words = line.split(" ");
      if (driver.producer != null && driver.consumer != null && !words[0].equals("send")) {
        consumerThread.execute(() -> driver.executeOrHalt(words)); // a pool's sends must not wait for a poll
      } else {
        driver.executeOrHalt(words);
      }
    }
    Runtime.getRuntime().halt(0);
  }

  /** Reads the jar's own note of its version, since the class that tells it has moved between releases. */
  static String libraryVersion() throws IOException {
    Properties note = new Properties();
    try (InputStream in = Consumer.class.getResourceAsStream("/kafka/kafka-version.properties")) {
      note.load(in);
    }
    return note.getProperty("version");
  }

  private void executeOrHalt(String[] words) {
    try {
      execute(words);
    } catch (RuntimeException | Error e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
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
      case "producer" -> openProducer(words[1]);
      case "output" -> openOutput(words[1]);
      case "consumer" -> {
        input = words[1];
        consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.subscribe(List.of(input), this);
      }
      case "share-consumer" -> {
        sharer = load("ShareMember", Sharer.class);
        sharer.open(settings, words[1]);
      }
      case "acknowledge" -> answer(() -> sharer.acknowledge(words));
      case "send" -> send(words[1], decode(words[2]), decode(words[3]));
      case "begin" -> answer(this::begin);
      case "end" -> end(words);
      case "poll" -> answer(sharer == null ? this::poll : () -> sharer.poll().forEach(Driver::sayRecord));
      case "commit" -> answer(() -> consumer.commitSync(offsets(words, 1), Duration.ofSeconds(5)));
      case "seek" -> answer(() -> consumer.seek(partition(words[1]), Long.parseLong(words[2])));
      case "close" -> answer(sharer == null ? consumer::close : sharer::close);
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

  private void openProducer(String topic) {
    output = topic;
    producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  private void openOutput(String topic) {
    openProducer(topic);
    try {
      if (settings.containsKey("transactional.id")) {
        initTransactions();
      }
    } catch (KafkaException e) {
      e.printStackTrace(); // begin tries again
    }
    settings.clear();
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
      producer.send(new ProducerRecord<>(output, key, value), end);
    } catch (KafkaException | IllegalStateException e) {
      end.onCompletion(null, e);
    }
  }

  private void initTransactions() {
    if (!transactionsInitialized) {
      producer.initTransactions();
      transactionsInitialized = true;
    }
  }

  private void begin() {
    initTransactions();
    producer.beginTransaction();
  }

  /** Once a commit has been tried, a failure is an error: no abort could show that it did not happen. */
  private void end(String[] words) {
    if (words[1].equals("abort")) {
      answer(this::abort);
      return;
    }
    try {
      if (consumer != null) {
        load("FencedOffsets", OffsetSender.class).send(producer, offsets(words, 2), consumer);
      }
    } catch (KafkaException e) {
      answer(this::abort, "aborted " + e);
      return;
    }
    firstPolled.clear();
    answer(producer::commitTransaction);
  }

  /** Returns a part of the driver that older versions of the library are built without. */
  private static <T> T load(String name, Class<T> type) {
    try {
      return type.cast(Class.forName(name).getDeclaredConstructor().newInstance());
    } catch (ReflectiveOperationException e) {
      throw new UnsupportedOperationException("the manifest rules " + name + " out for this version", e);
    }
  }

  private void abort() {
    producer.abortTransaction();
    firstPolled.forEach((partition, offset) -> consumer.seek(partition, offset));
    firstPolled.clear();
  }

  private void poll() {
    for (ConsumerRecord<byte[], byte[]> r : consumer.poll(Duration.ofMillis(50))) {
      firstPolled.putIfAbsent(new TopicPartition(input, r.partition()), r.offset());
      sayRecord(r);
    }
  }

  private static void sayRecord(ConsumerRecord<byte[], byte[]> r) {
    say("record " + r.partition() + " " + r.offset() + " " + encode(r.key()) + " " + encode(r.value()));
  }

  private TopicPartition partition(String word) {
    return new TopicPartition(input, Integer.parseInt(word));
  }

  private Map<TopicPartition, OffsetAndMetadata> offsets(String[] words, int first) {
    Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
    for (int i = first; i + 1 < words.length; i += 2) {
      next.put(partition(words[i]), new OffsetAndMetadata(Long.parseLong(words[i + 1])));
    }
    return next;
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    report("assigned", partitions);
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    firstPolled.keySet().removeAll(partitions);
    report("revoked", partitions);
  }

  private static void report(String what, Collection<TopicPartition> partitions) {
    StringBuilder line = new StringBuilder(what);
    partitions.forEach(p -> line.append(' ').append(p.partition()));
    say(line.toString());
  }

  private static void answer(Runnable action) {
    answer(action, "ok");
  }

  private static void answer(Runnable action, String success) {
    try {
      action.run();
      say(success);
    } catch (FencedInstanceIdException e) {
      say("error fatal: " + e);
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
