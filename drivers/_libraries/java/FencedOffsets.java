import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;

/** The one call that needs kafka-clients 2.5. The driver loads this class by name, so older versions build too. */
final class FencedOffsets implements Driver.OffsetSender {
  @Override
  public void send(Producer<?, ?> producer, Map<TopicPartition, OffsetAndMetadata> next, Consumer<?, ?> member) {
    producer.sendOffsetsToTransaction(next, member.groupMetadata());
  }
}
