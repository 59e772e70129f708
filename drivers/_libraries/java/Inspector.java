import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Tells `ordeal audit` what kafka-clients makes of a service's properties. docs/audit-libraries.md has its protocol. */
public final class Inspector {
  private static final String WITHHELD = "?";

  private Inspector() {}

  /** Answers the commands on standard input until it ends. */
  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    System.out.println("ready " + Driver.libraryVersion());
    // A client needs an address, and a producer connects at once. It gets a port that we hold, and do not listen on.
    try (Socket held = new Socket()) {
      held.bind(new InetSocketAddress("127.0.0.1", 0));
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        String[] words = line.split(" ");
        switch (words[0]) {
          case "define" -> define(words[1]);
          case "inspect" -> inspect(words, "127.0.0.1:" + held.getLocalPort());
          default -> throw new IllegalArgumentException("unknown command " + words[0]);
        }
      }
    }
  }

  /** Says the type, default and valid values of each of a role's properties. */
  private static void define(String role) {
    for (ConfigDef.ConfigKey key : definitions(role).configKeys().values()) {
      String byDefault = key.hasDefault() ? text(key.defaultValue) : "";
      saySetting(key.name, String.join("\t", key.type.name(), byDefault, Objects.toString(key.validator, "")));
    }
    System.out.println("ok");
  }

  /** Starts and closes a client. The words are the command, the role, and pairs of a name and a value. */
  private static void inspect(String[] words, String address) throws ReflectiveOperationException {
    Map<String, Object> given = new HashMap<>();
    for (int i = 2; i + 1 < words.length; i += 2) {
      if (!definitions(words[1]).names().contains(words[i])) {
        System.out.println("ignored " + words[i]);
      } else if (!words[i + 1].equals(WITHHELD)) {
        given.put(words[i], decode(words[i + 1]));
      }
    }
    given.put("bootstrap.servers", address);
    try {
      Map<String, ?> effective = words[1].equals("producer") ? startProducer(given) : startConsumer(given);
      effective.forEach((name, value) -> saySetting(name, text(value)));
      System.out.println("ok");
    } catch (KafkaException | IllegalArgumentException refusal) {
      System.out.println("error " + reason(refusal).replace('\n', ' '));
    }
  }

  private static ConfigDef definitions(String role) {
    return role.equals("producer") ? ProducerConfig.configDef() : ConsumerConfig.configDef();
  }

  private static Map<String, ?> startProducer(Map<String, Object> given) throws ReflectiveOperationException {
    given.put("key.serializer", ByteArraySerializer.class);
    given.put("value.serializer", ByteArraySerializer.class);
    Map<String, Object> effective = new HashMap<>(new ProducerConfig(given).values());
    KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(withoutLogin(given));
    try {
      // 3.0.0 and 3.1.0 report an idempotence that they do not use (KAFKA-13598), so look at the producer itself.
      Field manager = KafkaProducer.class.getDeclaredField("transactionManager");
      manager.setAccessible(true);
      effective.put("enable.idempotence", manager.get(producer) != null);
    } finally {
      closeInBackground(() -> producer.close(Duration.ZERO));
    }
    return effective;
  }

  private static Map<String, ?> startConsumer(Map<String, Object> given) {
    given.put("key.deserializer", ByteArrayDeserializer.class);
    given.put("value.deserializer", ByteArrayDeserializer.class);
    Map<String, ?> effective = new ConsumerConfig(given).values();
    // A consumer waits this long for its own thread, so with a short one the answer would depend on our machine's load.
    given.remove("default.api.timeout.ms");
    KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(withoutLogin(given));
    closeInBackground(consumer::close);
    return effective;
  }

  /** Closing can take as long as the time-outs and back-offs that the client was given. */
  private static void closeInBackground(Runnable close) {
    Thread closer = new Thread(close);
    closer.setDaemon(true);
    closer.start();
  }

  /** Checks the security protocol, and leaves out what would make a client log in or look up a name. */
  private static Map<String, Object> withoutLogin(Map<String, Object> given) {
    Map<String, Object> plain = new HashMap<>(given);
    plain.remove("client.dns.lookup");
    SecurityProtocol.forName(Objects.toString(plain.remove("security.protocol"), "PLAINTEXT"));
    return plain;
  }

  private static String reason(Throwable refusal) {
    String message = String.valueOf(refusal.getMessage());
    boolean onlyWraps = refusal.getCause() != null && message.startsWith("Failed to construct");
    return onlyWraps ? reason(refusal.getCause()) : message;
  }

  private static String text(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(Inspector::text).collect(Collectors.joining(","));
    }
    return value instanceof Class<?> type ? type.getName() : Objects.toString(value, "");
  }

  private static void saySetting(String name, String value) {
    String word = value.isEmpty() ? "-" : Base64.getEncoder().encodeToString(value.getBytes(StandardCharsets.UTF_8));
    System.out.println("setting " + name + " " + word);
  }

  private static String decode(String word) {
    return word.equals("-") ? "" : new String(Base64.getDecoder().decode(word), StandardCharsets.UTF_8);
  }
}
