import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Time;

/**
 * Starts Kafka on a wall clock that is ahead by the milliseconds in a file. Kafka takes the time from Time.SYSTEM, so
 * this needs no module or library that an image might lack. Like a real step of the clock, it leaves nanoTime alone.
 */
public final class OwnClock implements Time, Runnable {
  private final Time real = Time.SYSTEM;
  private final Path file = Path.of(System.getProperty("ordeal.skew"));
  private volatile long skew;

  /** Runs Kafka with these arguments. */
  public static void main(String[] args) throws ReflectiveOperationException {
    OwnClock clock = new OwnClock();
    clock.read();
    Thread reader = new Thread(clock, "ordeal-clock");
    reader.setDaemon(true);
    reader.start();
    replace(Time.class.getField("SYSTEM"), clock);
    Class.forName("kafka.Kafka").getMethod("main", String[].class).invoke(null, (Object) args);
  }

  /** Only Unsafe can set a static final field. */
  private static void replace(Field constant, Object value) throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Object unsafe = instance.get(null);
    Object base = type.getMethod("staticFieldBase", Field.class).invoke(unsafe, constant);
    Object offset = type.getMethod("staticFieldOffset", Field.class).invoke(unsafe, constant);
    type.getMethod("putObjectVolatile", Object.class, long.class, Object.class).invoke(unsafe, base, offset, value);
  }

  @Override
  public void run() {
    while (true) {
      real.sleep(50);
      read();
    }
  }

  private void read() {
    try {
      String text = Files.readString(file);
      if (text.endsWith("\n")) { // otherwise it is being written
        skew = Long.parseLong(text.strip());
      }
    } catch (IOException e) {
      e.printStackTrace();
    }
  }

  @Override
  public long milliseconds() {
    return real.milliseconds() + skew;
  }

  @Override
  public long nanoseconds() {
    return real.nanoseconds();
  }

  @Override
  public void sleep(long ms) {
    real.sleep(ms);
  }

  @Override
  public void waitObject(Object lock, Supplier<Boolean> condition, long deadlineMs) throws InterruptedException {
    real.waitObject(lock, condition, deadlineMs == Long.MAX_VALUE ? deadlineMs : deadlineMs - skew);
  }
}
