package dev.gridlock.eclipse;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IWorkspaceRoot;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IPath;

/// Finds the files that a report names in the workspace.
final class WorkspaceFiles {
  private static final Pattern INSTALLED = Pattern.compile("/(site|dist)-packages/");

  private WorkspaceFiles() {}

  /// A job has usually run elsewhere, so its source files are known by the ends of their paths.
  /// Where several files fit, none is chosen.
  static Optional<IFile> find(Request request, String name) throws CoreException {
    if (name.isEmpty()) {
      return Optional.empty();
    }
    IWorkspaceRoot root = ResourcesPlugin.getWorkspace().getRoot();
    IPath cited = IPath.fromOSString(name);
    IPath local = cited.isAbsolute() ? cited : IPath.fromPath(request.folder()).append(cited);
    List<IFile> found =
        Stream.of(root.findFilesForLocationURI(local.toFile().toURI()))
            .filter(IFile::exists)
            .toList();
    if (found.isEmpty() && !INSTALLED.matcher(name).find()) {
      found = endingAlike(request.inputs().getFirst().getProject(), cited);
      found = found.isEmpty() ? endingAlike(root, cited) : found;
      return found.size() == 1 ? Optional.of(found.getFirst()) : Optional.empty();
    }
    // Nested projects show one file twice.
    return Stream.concat(
            found.stream()
                .filter(file -> request.inputs().stream().anyMatch(in -> in.contains(file))),
            found.stream())
        .findFirst();
  }

  private static List<IFile> endingAlike(IResource scope, IPath cited) throws CoreException {
    List<IFile> found = new ArrayList<>();
    scope.accept(
        proxy -> {
          if (proxy.getName().equals(cited.lastSegment())
              && proxy.requestResource() instanceof IFile file
              && endAlike(file.getProjectRelativePath(), cited)) {
            found.add(file);
          }
          return !proxy.isDerived();
        },
        IResource.NONE);
    return found;
  }

  private static boolean endAlike(IPath one, IPath other) {
    List<String> first = List.of(one.segments()).reversed();
    List<String> second = List.of(other.segments()).reversed();
    int shared = Math.min(first.size(), second.size());
    return first.subList(0, shared).equals(second.subList(0, shared));
  }
}
