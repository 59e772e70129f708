import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A member of a share group that acknowledges each record explicitly. */
final class ShareMember implements Driver.Sharer {
  /** The records of the last poll, by partition and offset. */
  private final Map<String, ConsumerRecord<byte[], byte[]>> held = new HashMap<>();
  private KafkaShareConsumer<byte[], byte[]> consumer;

  @Override
  public void open(Map<String, Object> settings, String topic) {
    settings.put("share.acknowledgement.mode", "explicit");
    consumer = new KafkaShareConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    consumer.subscribe(List.of(topic));
  }

  @Override
  public Iterable<ConsumerRecord<byte[], byte[]>> poll() {
    ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(50));
    held.clear();
    records.forEach(r -> held.put(r.partition() + " " + r.offset(), r));
    return records;
  }

  @Override
  public void acknowledge(String[] words) {
    for (int i = 1; i + 2 < words.length; i += 3) {
      AcknowledgeType type = AcknowledgeType.valueOf(words[i + 2].toUpperCase(Locale.ROOT));
      consumer.acknowledge(held.get(words[i] + " " + words[i + 1]), type);
    }
    for (Optional<KafkaException> failure : consumer.commitSync(Duration.ofSeconds(5)).values()) {
      if (failure.isPresent()) {
        throw failure.get();
      }
    }
  }

  @Override
  public void close() {
    consumer.close();
  }
}
