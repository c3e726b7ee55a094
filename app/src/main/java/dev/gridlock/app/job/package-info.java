/// What the workbench and the page show of a real job beside its report: two ranks side by side,
/// the job's files, and the user's source. Nothing here loads JavaFX.
@NullMarked
package dev.gridlock.app.job;

import org.jspecify.annotations.NullMarked;
