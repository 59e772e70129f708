package example;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;

/**
 * Books each payment in PostgreSQL. Spring commits a batch's offsets after the listener has returned, so a crash
 * between the two delivers the batch again, and it is booked twice. With FIXED=true a payment's id is booked once.
 */
@SpringBootApplication
public class Payments {
    record Payment(long id, String account, int cents) {}

    private static final String BOOK = "insert into bookings (payment, account, cents) values (?, ?, ?)";
    private static final String BOOK_ONCE = BOOK + " on conflict (payment) do nothing";

    private final JdbcTemplate database;
    private final ObjectMapper json;
    private final boolean fixed;

    Payments(JdbcTemplate database, ObjectMapper json, @Value("${fixed:false}") boolean fixed) {
        this.database = database;
        this.json = json;
        this.fixed = fixed;
    }

    public static void main(String[] args) {
        SpringApplication.run(Payments.class, args);
    }

    @KafkaListener(topics = "payments", groupId = "bookkeeping")
    void book(String message) throws JsonProcessingException {
        Payment payment = json.readValue(message, Payment.class);
        database.update(fixed ? BOOK_ONCE : BOOK, payment.id(), payment.account(), payment.cents());
    }
}
