package dev.gridlock.runtime.work;

import java.util.ArrayDeque;
import java.util.Deque;

/// A queue with one reader, a task of the [RunThreads], which counts as idle while it waits here.
public final class Mailbox<T> {
  private final RunThreads threads;
  private final Deque<T> items = new ArrayDeque<>(2);
  private boolean readerIdle;

  public Mailbox(RunThreads threads) {
    this.threads = threads;
  }

  public synchronized void put(T item) {
    items.add(item);
    wake();
    notifyAll();
  }

  public synchronized T take() throws InterruptedException {
    if (items.isEmpty()) {
      readerIdle = true;
      threads.end();
    }
    try {
      while (items.isEmpty()) {
        wait();
      }
    } finally {
      wake();
    }
    return items.remove();
  }

  private void wake() {
    if (readerIdle) {
      readerIdle = false;
      threads.begin();
    }
  }
}
