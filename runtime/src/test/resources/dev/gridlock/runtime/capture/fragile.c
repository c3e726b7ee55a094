// Threads in calls that fail with EINTR when a debugger stops them. It ends when its input does.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

static void check(long result, const char *call) {
  if (result < 0) {
    perror(call);
    exit(1);
  }
}

static void *wait_for_signal(void *unused) {
  sigset_t none;
  sigemptyset(&none);
  check(sigwaitinfo(&none, NULL), "sigwaitinfo");
  return unused;
}

static void *wait_on_socket(void *unused) {
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){600, 0}, sizeof(struct timeval));
  check(recv(ends[0], &ends[1], 1, 0), "recv");
  return unused;
}

// A write that is interrupted half way returns less than it was given.
static void *fill_pipe(void *unused) {
  static char block[1 << 20];
  int ends[2];
  check(pipe(ends), "pipe");
  check(write(ends[1], block, sizeof block) == sizeof block ? 0 : -1, "write");
  return unused;
}

// It is found running, and may enter the call before it stops.
static void *compute_and_poll(void *unused) {
  for (int poller = epoll_create1(0);;) {
    for (volatile int i = 0; i < 3000000; i++) {}
    check(epoll_wait(poller, &(struct epoll_event){0}, 1, 1), "epoll_wait in a loop");
  }
  return unused;
}

int main(void) {
  void *(*threads[])(void *) = {wait_for_signal, wait_on_socket, fill_pipe, compute_and_poll};
  for (int i = 0; i < 4; i++) pthread_create(&(pthread_t){0}, NULL, threads[i], NULL);
  int poller = epoll_create1(0);
  epoll_ctl(poller, EPOLL_CTL_ADD, 0, &(struct epoll_event){.events = EPOLLIN});
  printf("%d\n", getpid());
  fflush(stdout);
  check(epoll_wait(poller, &(struct epoll_event){0}, 1, -1), "epoll_wait");
}
