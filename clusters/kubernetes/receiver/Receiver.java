import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * Brings programs into a pod whose image has nothing but java. After one byte of input, which shows that somebody
 * listens, it prints the processor's architecture. Then it unpacks a zip from its input into the folder that is its
 * argument.
 */
public final class Receiver {
    private Receiver() {}

    public static void main(String[] args) throws IOException {
        if (System.in.read() < 0) {
            System.exit(1);
        }
        System.out.println(System.getProperty("os.arch"));
        System.out.flush();
        ZipInputStream zip = new ZipInputStream(System.in);
        for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
            Path file = Path.of(args[0], entry.getName());
            Files.copy(zip, file);
            if (!file.toFile().setExecutable(true, false)) {
                throw new IOException("cannot make this executable: ".concat(file.toString()));
            }
        }
    }
}
