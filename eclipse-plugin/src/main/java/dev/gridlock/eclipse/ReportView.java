package dev.gridlock.eclipse;

import static java.util.stream.Collectors.joining;

import dev.gridlock.eclipse.Answer.Citation;
import dev.gridlock.eclipse.Answer.Finding;
import dev.gridlock.eclipse.Answer.Refusal;
import dev.gridlock.eclipse.Answer.Report;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IMarker;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.ILog;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.ScrolledComposite;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.PartInitException;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.ide.IDE;
import org.eclipse.ui.part.ViewPart;
import org.jspecify.annotations.Nullable;

/// The latest answer: the verdict and findings, the process grid and the nodes, then the notes.
@SuppressWarnings("NullAway.Init") // Eclipse calls createPartControl before anything else.
public final class ReportView extends ViewPart {
  private static final String ID = "dev.gridlock.eclipse.view";

  private ScrolledComposite scroller;
  private Composite page;
  private Prose findings;
  private ChartCanvas canvas;
  private Prose notes;
  private @Nullable Request request;

  /// For any thread. Only what the user asked for opens the view, or changes its subject.
  static void show(Request request, Answer answer, boolean asked) {
    Chart chart = answer instanceof Report report ? new Chart(report) : null;
    if (!PlatformUI.isWorkbenchRunning()) {
      return;
    }
    PlatformUI.getWorkbench()
        .getDisplay()
        .asyncExec(
            () -> {
              if (find(asked) instanceof ReportView view
                  && (asked || view.request == null || view.inputs().equals(request.inputs()))) {
                view.display(request, answer, chart);
              }
            });
  }

  private static @Nullable Object find(boolean open) {
    IWorkbenchWindow window = PlatformUI.getWorkbench().getActiveWorkbenchWindow();
    IWorkbenchPage active = window == null ? null : window.getActivePage();
    if (active == null) {
      return null;
    }
    try {
      return open ? active.showView(ID, null, IWorkbenchPage.VIEW_VISIBLE) : active.findView(ID);
    } catch (PartInitException e) {
      ILog.get().log(e.getStatus());
      return null;
    }
  }

  List<IResource> inputs() {
    return request == null ? List.of() : request.inputs();
  }

  @Override
  public void createPartControl(Composite parent) {
    scroller = new ScrolledComposite(parent, SWT.V_SCROLL);
    page = new Composite(scroller, SWT.NONE);
    page.setBackground(parent.getDisplay().getSystemColor(SWT.COLOR_LIST_BACKGROUND));
    page.setBackgroundMode(SWT.INHERIT_FORCE);
    GridLayoutFactory.fillDefaults().margins(12, 10).spacing(0, 12).applyTo(page);
    findings = new Prose(page);
    canvas = new ChartCanvas(page, this::reveal);
    notes = new Prose(page);
    for (Control part : page.getChildren()) {
      GridDataFactory.fillDefaults().grab(true, false).hint(0, SWT.DEFAULT).applyTo(part);
    }
    findings.setText(
        "Right-click a scenario, or a job's logs and dumps, and choose from the Gridlock menu.");
    scroller.setContent(page);
    scroller.addListener(SWT.Resize, event -> fit());
  }

  private void fit() {
    int width = scroller.getClientArea().width;
    page.layout(true);
    int height = page.computeSize(width, SWT.DEFAULT, true).y;
    page.setSize(width, Math.max(height, scroller.getClientArea().height));
    page.layout(true);
  }

  private void display(Request answered, Answer answer, @Nullable Chart chart) {
    request = answered;
    Palette palette = Palette.on(page.getBackground());
    findings.setText("");
    notes.setText("");
    switch (answer) {
      case Report report -> describe(answered, report, palette);
      case Refusal refusal -> {
        Citation at = refusal.at();
        String line = at == null ? "" : ", line " + at.line();
        findings
            .add("Error", palette.danger(), SWT.BOLD)
            .add("   " + answered.subject() + line, palette.muted(), SWT.NORMAL)
            .paragraph()
            .add(refusal.message(), palette.text(), SWT.NORMAL);
      }
    }
    canvas.show(chart);
    fit();
  }

  private void describe(Request answered, Report report, Palette palette) {
    String verdict = report.verdict();
    Color colour =
        switch (verdict) {
          case "healthy" -> palette.success();
          case "inconclusive" -> palette.text();
          default -> palette.danger();
        };
    findings
        .add(verdict.toUpperCase(Locale.ROOT), colour, SWT.BOLD)
        .add("   " + answered.verb().done + " " + answered.subject(), palette.muted(), SWT.NORMAL);
    for (Finding finding : report.findings()) {
      String kind = " (" + finding.cause() + ", " + finding.confidence() + ")";
      findings
          .paragraph()
          .add(finding.summary(), palette.text(), SWT.NORMAL)
          .add(kind, palette.muted(), SWT.NORMAL);
      if (finding.explanation() != null && !finding.explanation().isEmpty()) {
        findings
            .paragraph()
            .add("Why: ", palette.text(), SWT.BOLD)
            .add(finding.explanation().get(0), palette.text(), SWT.NORMAL);
      }
      findings
          .paragraph()
          .add("Fix: ", palette.text(), SWT.BOLD)
          .add(finding.fix(), palette.text(), SWT.NORMAL);
    }
    List<String> options = report.finishesWith();
    if (options != null && !options.isEmpty()) {
      String list = options.stream().collect(joining("`, `", "It finishes with any of `", "`."));
      notes.add(list, palette.muted(), SWT.NORMAL);
    }
    Stream.concat(report.gaps().stream(), report.notes().stream())
        .forEach(note -> notes.paragraph().add(note, palette.muted(), SWT.NORMAL));
  }

  /// Every kind of editor can go to a marker, so one is made for the moment.
  private void reveal(Citation place) {
    try {
      Optional<IFile> file =
          request == null ? Optional.empty() : WorkspaceFiles.find(request, place.file());
      if (file.isPresent()) {
        IMarker line = file.get().createMarker(IMarker.TEXT);
        try {
          line.setAttribute(IMarker.LINE_NUMBER, Math.max(1, place.line()));
          IDE.openEditor(getSite().getPage(), line);
        } finally {
          line.delete();
        }
      }
    } catch (CoreException e) {
      ILog.get().log(e.getStatus());
    }
  }

  @Override
  public void setFocus() {
    findings.setFocus();
  }
}
