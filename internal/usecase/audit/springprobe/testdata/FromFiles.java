import com.google.gson.Gson;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Has Boot itself load each folder's files, with their profiles and placeholders, and then answers as Probe does. */
final class FromFiles {
  record Deployment(String dir, String profile, Map<String, Object> environment, Map<String, Object> variables) {}

  public static void main(String[] args) {
    var gson = new Gson();
    for (Deployment d : gson.fromJson(new java.io.InputStreamReader(System.in), Deployment[].class)) {
      var environment = new AbstractEnvironment() {};
      var sources = environment.getPropertySources();
      sources.addLast(new MapPropertySource("location", Map.of("spring.config.location", "file:" + d.dir() + "/")));
      if (!d.profile().isEmpty()) {
        sources.addLast(new MapPropertySource("profile", Map.of("spring.profiles.active", d.profile())));
      }
      sources.addLast(new SystemEnvironmentPropertySource("systemEnvironment", d.environment()));
      sources.addLast(new SystemEnvironmentPropertySource("file-systemEnvironment", d.variables()));
      Probe.Answer answer = new Probe.Answer();
      try {
        ConfigDataEnvironmentPostProcessor.applyTo(environment, null, null, List.of());
        answer = Probe.answer(environment);
      } catch (RuntimeException e) {
        answer.refusal = e.toString();
      }
      System.out.println(gson.toJson(answer));
    }
    System.exit(0);
  }
}
