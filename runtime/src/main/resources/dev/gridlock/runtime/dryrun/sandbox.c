// sandbox isolated|open SCRATCH SHARED COMMAND...
//
// Runs a command until it ends or standard input closes, and then ends every process that it made.
// If isolated, it has only loopback, and its writes go to a layer in SCRATCH, except those to SHARED.
// SCRATCH/changes then lists the files in that layer, and SCRATCH/refusal says why it could not start.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <mntent.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REFUSED = 125, NOT_FOUND = 127, MOST_MOUNTS = 1 << 14 };

static char *mounts[MOST_MOUNTS], *layered[MOST_MOUNTS], *home;
static int mount_count, layers, unprivileged;
static FILE *changes, *refusal;

static char *text(const char *format, ...) {
  char *made;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&made, format, arguments) < 0) _exit(REFUSED);
  va_end(arguments);
  return made;
}

static void need(int result, const char *what) {
  if (result >= 0) return;
  fprintf(refusal, "cannot %s: %s", what, strerror(errno));
  fflush(refusal);
  _exit(REFUSED);
}

static int put(const char *file, const char *content) {
  int out = open(file, O_WRONLY | O_CLOEXEC), written = out < 0 ? -1 : write(out, content, strlen(content));
  close(out);
  return written;
}

static void make_folders(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = 0;
    mkdir(path, 0755);
  }
  mkdir(path, 0755);
}

// Paths are written without a slash at the end, so the root is empty.
static int is_below(const char *path, const char *folder) {
  return strncmp(path, folder, strlen(folder)) == 0 && path[strlen(folder)] == '/';
}

static int holds_mounts(const char *folder) {
  for (int i = 0; i < mount_count; i++) {
    if (is_below(mounts[i], folder)) return 1;
  }
  return 0;
}

static int bind_to(const char *path, const char *target) { return mount(path, target, NULL, MS_BIND, NULL); }

// A user namespace may not drop the flags that a mount came with.
static void bind_read_only(const char *path, const char *target) {
  struct statvfs old;
  if (statvfs(path, &old) || bind_to(path, target)) return;
  unsigned long kept = old.f_flag & (ST_NOSUID | ST_NODEV | ST_NOEXEC);
  need(mount(NULL, target, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, NULL), text("protect %s", path));
}

// Shows `lower` at `path` in the new root, with a layer on top that takes the writes.
static int overlay(const char *path, const char *lower) {
  int layer = layers++, from = open(lower, O_PATH | O_DIRECTORY);
  struct stat status;
  if (layers > MOST_MOUNTS || fstat(from, &status)) return -1;
  char *upper = text("layers/%d", layer), *work = text("layers/work%d", layer);
  mkdir(upper, 0700);
  chmod(upper, (status.st_mode & 07777) | 0700);
  mkdir(work, 0700);
  // A user namespace cannot copy up a folder of another owner, such as one above the user's own.
  if (unprivileged && is_below(home, path)) make_folders(text("%s%s", upper, home + strlen(path)));
  char *options = text("lowerdir=/proc/self/fd/%d,upperdir=%s,workdir=%s%s", from, upper, work,
                       unprivileged ? ",userxattr" : ",redirect_dir=on");
  int result = mount("overlay", text("root%s", path), "overlay", 0, options);
  close(from);
  if (!result) layered[layer] = strdup(path);
  return result;
}

static int is_replaced(const char *path) { return !strcmp(path, "/proc") || !strcmp(path, "/sys") || !strcmp(path, "/dev"); }

static void mirror(const char *path);

// The mounts right below a folder, which its overlay does not show.
static void mirror_mounts(const char *path) {
  for (int i = 0; i < mount_count; i++) {
    int nearest = is_below(mounts[i], path);
    for (int j = 0; nearest && j < mount_count; j++) {
      nearest = !(is_below(mounts[j], path) && is_below(mounts[i], mounts[j])) && !(j < i && !strcmp(mounts[i], mounts[j]));
    }
    if (nearest) mirror(mounts[i]);
  }
}

// A user namespace gets no overlay of a folder that holds mounts, so its entries are taken one by one.
static void mirror_entries(const char *path) {
  struct dirent **entries;
  int count = scandir(text("%s/", path), &entries, NULL, NULL);
  char *skeleton = text("layers/skeleton%d", layers), target[PATH_MAX];
  mkdir(skeleton, 0755);
  for (int i = 0; i < count; i++) {
    char *entry = text("%s/%s", path, entries[i]->d_name), *copy = text("%s/%s", skeleton, entries[i]->d_name);
    struct stat status;
    if (lstat(entry, &status)) continue;
    if (S_ISDIR(status.st_mode)) mkdir(copy, 0755);
    if (S_ISREG(status.st_mode)) close(creat(copy, 0644));
    ssize_t length = S_ISLNK(status.st_mode) ? readlink(entry, target, sizeof target) : -1;
    if (length > 0 && symlink(text("%.*s", (int)length, target), copy)) continue;
  }
  need(overlay(path, skeleton), "mount a scratch layer");
  for (int i = 0; i < count; i++) {
    if (strcmp(entries[i]->d_name, ".") && strcmp(entries[i]->d_name, "..")) mirror(text("%s/%s", path, entries[i]->d_name));
  }
}

static void mirror(const char *path) {
  struct stat status;
  const char *source = *path ? path : "/";
  if (is_replaced(path) || lstat(source, &status)) return;
  if (S_ISREG(status.st_mode)) bind_read_only(path, text("root%s", path));
  if (!S_ISDIR(status.st_mode)) return;
  if (overlay(path, source) == 0) {
    mirror_mounts(path);
  } else if (holds_mounts(path)) {
    mirror_entries(path);
  } else {
    if (is_below(home, path) || !strcmp(home, path)) need(-1, text("put a scratch layer over %s", path));
    bind_read_only(path, text("root%s", path));
  }
}

static void make_devices(void) {
  need(mount("tmpfs", "root/dev", "tmpfs", 0, "mode=755"), "mount /dev");
  glob_t found;
  glob("/dev/{null,zero,full,random,urandom,nvidia*,nvidia-caps/*,dxg}", GLOB_BRACE | GLOB_MARK, NULL, &found);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    char *device = found.gl_pathv[i], *copy = text("root%s", device);
    if (copy[strlen(copy) - 1] == '/' ? mkdir(copy, 0755) : close(creat(copy, 0666)) || bind_to(device, copy)) continue;
  }
  mkdir("root/dev/shm", 01777);
  mkdir("root/dev/pts", 0755);
  need(mount("tmpfs", "root/dev/shm", "tmpfs", 0, NULL), "mount /dev/shm");
  mount("devpts", "root/dev/pts", "devpts", 0, "newinstance,ptmxmode=666");
  const char *links[][2] = {{"pts/ptmx", "ptmx"}, {"/proc/self/fd", "fd"}, {"fd/0", "stdin"}, {"fd/1", "stdout"}, {"fd/2", "stderr"}};
  for (int i = 0; i < 5; i++) need(symlink(links[i][0], text("root/dev/%s", links[i][1])), "fill /dev");
}

static void enter_namespaces(void) {
  int kinds = CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC, user = geteuid(), group = getegid();
  if (unshare(kinds)) {
    unprivileged = 1;
    need(unshare(kinds | CLONE_NEWUSER), "create namespaces");
    put("/proc/self/setgroups", "deny");
    need(put("/proc/self/uid_map", text("%d %d 1", user, user)), "enter a user namespace");
    need(put("/proc/self/gid_map", text("%d %d 1", group, group)), "enter a user namespace");
  }
  need(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "make mounts private");
  struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
  need(ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback), "start the loopback interface");
}

static void build_root(const char *shared) {
  FILE *table = setmntent("/proc/self/mounts", "r");
  for (struct mntent *each; table && mount_count < MOST_MOUNTS && (each = getmntent(table));) {
    if (strcmp(each->mnt_dir, "/")) mounts[mount_count++] = strdup(each->mnt_dir);
  }
  make_folders(text("layers/probe"));
  mkdir("root", 0755);
  // Some file systems cannot hold a layer, such as a container's own overlay. Memory can.
  if (overlay("", "layers/probe") == 0) {
    umount("root");
  } else {
    need(mount("tmpfs", "layers", "tmpfs", 0, NULL), "mount a scratch layer");
  }
  mirror("");
  make_devices();
  need(bind_to(shared, text("root%s", shared)), "share the folder of the evidence");
  need(bind_to("run", text("root%s/run", getcwd(NULL, 0))), "share the folder of temporary files");
  if (mount("sysfs", "root/sys", "sysfs", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL)) bind_read_only("/sys", "root/sys");
}

static int listed_layer;

static int list_change(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)place;
  if (kind != FTW_F && kind != FTW_SL) return 0;
  const char *below = strchr(path + strlen("layers/"), '/');
  // A deleted file is a device in the layer.
  fprintf(changes, "%c%s%s%c", S_ISCHR(status->st_mode) ? '-' : '+', layered[listed_layer], below, 0);
  return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  remove(path);
  return 0;
}

static int wait_status(int status) { return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status); }

static void start(char **command) {
  struct rlimit none = {0, 0};
  setrlimit(RLIMIT_CORE, &none);
  setsid();
  dup2(open("/dev/null", O_RDONLY), 0);
  put("/proc/self/oom_score_adj", "1000");
  need(chdir(home), "enter the current folder");
  for (int each = 1; each < NSIG; each++) signal(each, SIG_DFL);
  execvp(command[0], command);
  fprintf(refusal, "%s", strerror(errno));
  fflush(refusal);
  _exit(NOT_FOUND);
}

// The first process of the namespace. When it ends, the kernel kills all others at once.
static void be_init(char **command) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  need(mount("proc", "root/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL), "mount /proc");
  need(chroot("root"), "enter the scratch layer");
  pid_t job = fork();
  need(job, "start a process");
  if (!job) start(command);
  int status = 0;
  for (pid_t ended; (ended = wait(&status)) != job && ended > 0;) continue;
  _exit(wait_status(status));
}

// Orphans come to this process, so its children are all there is in the end.
static void kill_descendants(void) {
  do {
    glob_t found;
    glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
      char line[512] = "", *end;
      int parent, in = open(found.gl_pathv[i], O_RDONLY);
      if (read(in, line, sizeof line - 1) > 0 && (end = strrchr(line, ')')) && sscanf(end, ") %*c %d", &parent) == 1 && parent == getpid()) {
        kill(atoi(line), SIGKILL);
      }
      close(in);
    }
    globfree(&found);
  } while (wait(NULL) > 0);
}

int main(int count, char **arguments) {
  if (count < 5 || !(home = getcwd(NULL, 0)) || chdir(arguments[2])) return REFUSED;
  refusal = fopen("refusal", "we");
  changes = fopen("changes", "we");
  if (!refusal || !changes) return REFUSED;
  // Ctrl-C reaches Gridlock too, which then closes standard input.
  for (const int *each = (int[]){SIGINT, SIGTERM, SIGHUP, SIGQUIT, 0}; *each; each++) signal(*each, SIG_IGN);
  int isolated = strcmp(arguments[1], "open"), status = 0;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (isolated) {
    enter_namespaces();
    build_root(arguments[3]);
  }
  pid_t child = fork();
  need(child, "start a process");
  if (!child) (isolated ? be_init : start)(arguments + 4);
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (poll(&(struct pollfd){0, POLLIN, 0}, 1, 20) > 0) kill(child, SIGKILL);
  }
  if (!isolated) kill_descendants();
  for (listed_layer = 0; listed_layer < layers; listed_layer++) {
    if (layered[listed_layer]) nftw(text("layers/%d", listed_layer), list_change, 16, FTW_PHYS);
  }
  fclose(changes);
  umount2("root", MNT_DETACH);
  nftw("layers", remove_entry, 16, FTW_PHYS | FTW_DEPTH | FTW_MOUNT);
  nftw("run", remove_entry, 16, FTW_PHYS | FTW_DEPTH | FTW_MOUNT);
  return wait_status(status);
}
