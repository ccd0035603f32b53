import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ILine;
import org.jacoco.core.analysis.ISourceFileCoverage;
import org.jacoco.core.tools.ExecFileLoader;

/**
 * Turns JaCoCo's counts into Cobertura, which unlike JaCoCo's own XML can tell two modules' files
 * of one package and name apart. Usage: JacocoReport FOLDER REPORT
 */
public class JacocoReport {
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        ExecFileLoader counts = new ExecFileLoader();
        counts.load(folder.resolve("jacoco.exec").toFile());
        try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(Path.of(arguments[1])))) {
            out.println("<coverage line-rate='0'><packages><package name=''><classes>");
            for (String line : Files.readAllLines(folder.resolve("modules.txt"))) {
                List<String> places = List.of(line.split("\t"));
                writeModule(out, counts, Path.of(places.get(0)), places.subList(1, places.size()));
            }
            out.println("</classes></package></packages></coverage>");
        }
    }

    static void writeModule(PrintWriter out, ExecFileLoader counts, Path classes, List<String> roots)
            throws IOException {
        CoverageBuilder builder = new CoverageBuilder();
        Analyzer analyzer = new Analyzer(counts.getExecutionDataStore(), builder);
        // META-INF has a class again for each later version of Java.
        for (Path file : filesIn(classes)) {
            if (file.toString().endsWith(".class") && !file.startsWith(classes.resolve("META-INF")))
                analyzer.analyzeAll(file.toFile());
        }
        Map<String, List<Path>> byName = new HashMap<>();
        for (String root : roots) {
            for (Path file : filesIn(Path.of(root)))
                byName.computeIfAbsent(file.getFileName().toString(), name -> new ArrayList<>()).add(file);
        }
        for (ISourceFileCoverage source : builder.getSourceFiles()) {
            // One that is not among the sources was generated.
            if (byName.containsKey(source.getName()))
                writeFile(out, source, choose(byName.get(source.getName()), source));
        }
    }

    static List<Path> filesIn(Path folder) throws IOException {
        List<Path> files = new ArrayList<>();
        if (Files.isDirectory(folder)) {
            try (Stream<Path> all = Files.walk(folder)) {
                all.filter(Files::isRegularFile).forEach(files::add);
            }
        }
        return files;
    }

    /** Kotlin need not put a file in the folders of its package. */
    static Path choose(List<Path> namesakes, ISourceFileCoverage source) {
        Path tail = Path.of(source.getPackageName(), source.getName());
        for (; tail.getNameCount() > 1; tail = tail.subpath(1, tail.getNameCount())) {
            for (Path file : namesakes) {
                if (file.endsWith(tail)) return file;
            }
        }
        return namesakes.get(0);
    }

    static void writeFile(PrintWriter out, ISourceFileCoverage source, Path file) {
        String name = file.toString().replace("&", "&amp;").replace("<", "&lt;").replace("'", "&apos;");
        out.println("<class name='' filename='" + name + "'><lines>");
        for (int number = source.getFirstLine(); number <= source.getLastLine(); number++) {
            ILine line = source.getLine(number);
            if (line.getStatus() == ICounter.EMPTY) continue;
            ICounter branches = line.getBranchCounter();
            int hits = Math.min(line.getInstructionCounter().getCoveredCount(), 1);
            out.print("<line number='" + number + "' hits='" + hits + "'");
            if (branches.getTotalCount() > 0) {
                out.print(" branch='true' condition-coverage='" + (int) (100 * branches.getCoveredRatio()));
                out.print("% (" + branches.getCoveredCount() + "/" + branches.getTotalCount() + ")'");
            }
            out.println("/>");
        }
        out.println("</lines></class>");
    }
}
