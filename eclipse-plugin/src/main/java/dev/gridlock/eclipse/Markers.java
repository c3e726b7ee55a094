package dev.gridlock.eclipse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.eclipse.core.resources.IMarker.SEVERITY_ERROR;
import static org.eclipse.core.resources.IMarker.SEVERITY_INFO;
import static org.eclipse.core.resources.IMarker.SEVERITY_WARNING;

import dev.gridlock.eclipse.Answer.Citation;
import dev.gridlock.eclipse.Answer.Finding;
import dev.gridlock.eclipse.Answer.Group;
import dev.gridlock.eclipse.Answer.Refusal;
import dev.gridlock.eclipse.Answer.Report;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IMarker;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IWorkspace;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;

/// An answer as problem markers. They last for the session, like the answer that they show.
final class Markers {
  private static final String TYPE = "dev.gridlock.eclipse.problem";
  private static final int MOST_GROUPS = 50;

  private Markers() {}

  static void replace(Request request, Answer answer) throws CoreException {
    ResourcesPlugin.getWorkspace()
        .run(
            monitor -> {
              clear(request);
              if (request.inputs().getFirst().isAccessible()) {
                add(request, answer);
              }
            },
            null,
            IWorkspace.AVOID_UPDATE,
            null);
  }

  /// Removes those of any command on the same inputs, wherever they are.
  static void clear(Request request) throws CoreException {
    IResource root = ResourcesPlugin.getWorkspace().getRoot();
    for (IMarker marker : root.findMarkers(TYPE, false, IResource.DEPTH_INFINITE)) {
      if (owner(request).equals(marker.getAttribute(IMarker.SOURCE_ID, ""))) {
        marker.delete();
      }
    }
  }

  private static void add(Request request, Answer answer) throws CoreException {
    switch (answer) {
      case Report report -> {
        for (Finding finding : report.findings()) {
          add(request, finding);
        }
        addGroups(request, report);
      }
      case Refusal refusal -> {
        Citation at = refusal.at();
        if (at != null) {
          mark(request, request.inputs().getFirst(), at.line(), SEVERITY_ERROR, at.text());
        }
      }
    }
  }

  /// The finding goes on the most telling place that the workspace has, or else on the input.
  private static void add(Request request, Finding finding) throws CoreException {
    int severity = finding.confidence().equals("suspected") ? SEVERITY_WARNING : SEVERITY_ERROR;
    boolean placed = false;
    for (Citation cited : finding.evidence()) {
      Optional<IFile> file = WorkspaceFiles.find(request, cited.file());
      if (file.isPresent()) {
        if (!placed) {
          mark(request, file.get(), cited.line(), severity, finding.summary());
          placed = true;
        }
        mark(request, file.get(), cited.line(), SEVERITY_INFO, cited.text());
      }
    }
    if (!placed) {
      mark(request, request.inputs().getFirst(), 0, severity, finding.summary());
    }
  }

  /// The lines at which ranks stand, where no finding cites them already.
  private static void addGroups(Request request, Report report) throws CoreException {
    if (report.findings().isEmpty()) {
      return;
    }
    for (Group group : report.groups().stream().limit(MOST_GROUPS).toList()) {
      Citation at = group.place();
      boolean cited =
          report.findings().stream()
              .flatMap(finding -> finding.evidence().stream())
              .anyMatch(other -> other.line() == at.line() && other.file().equals(at.file()));
      Optional<IFile> file =
          cited || at.line() == 0 ? Optional.empty() : WorkspaceFiles.find(request, at.file());
      if (file.isPresent()) {
        mark(request, file.get(), at.line(), SEVERITY_INFO, group.caption());
      }
    }
  }

  private static void mark(Request request, IResource on, int line, int severity, String message)
      throws CoreException {
    Map<String, Object> attributes = new HashMap<>();
    attributes.put(IMarker.SOURCE_ID, owner(request));
    attributes.put(IMarker.SEVERITY, severity);
    // Eclipse refuses an attribute of more than 64 KB.
    attributes.put(IMarker.MESSAGE, message.substring(0, Math.min(message.length(), 2000)));
    if (line > 0) {
      attributes.put(IMarker.LINE_NUMBER, line);
    }
    on.createMarker(TYPE, attributes);
  }

  private static String owner(Request request) {
    return UUID.nameUUIDFromBytes(request.inputs().toString().getBytes(UTF_8)).toString();
  }
}
