#include "cli/supervisor.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/fail.h"
#include "runtime/settings.h"

namespace weft::cli {
namespace {

std::atomic<pid_t> supervised;

void pass_signal_on(int signal, siginfo_t* sender, void* /*context*/) {
  // What comes from the terminal has reached the program already.
  if (sender->si_code != SI_KERNEL || signal == SIGHUP) kill(supervised, signal);
}

}  // namespace

int become_program(std::vector<std::string> words) {
  constexpr int kCannotRun = 126, kNotFound = 127;
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  execvp(argv[0], argv.data());
  const int error = errno;
  fmt::print(stderr, "weft: cannot run {}: {}\n", words[0], std::strerror(error));
  return error == ENOENT ? kNotFound : kCannotRun;
}

ProgramEnd wait_for_program(const std::vector<std::string>& words) {
  int failure[2];  // which closes with no word if the program starts
  if (pipe2(failure, O_CLOEXEC) != 0) fail_invalid("cannot start {}: {}", words[0], std::strerror(errno));
  // A signal waits until there is a program to pass it to.
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  supervised = fork();
  if (supervised > 0) {
    struct sigaction passing {};
    passing.sa_sigaction = pass_signal_on;
    passing.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) sigaction(signal, &passing, nullptr);
    std::signal(SIGCHLD, SIG_DFL);
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (supervised < 0) fail_invalid("cannot start {}: {}", words[0], std::strerror(errno));
  if (supervised == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int code = become_program(words);
    [[maybe_unused]] const ssize_t written = write(failure[1], "!", 1);
    _exit(code);
  }
  close(failure[1]);
  char word = 0;
  const bool has_started = read(failure[0], &word, 1) == 0;
  close(failure[0]);
  int status = 0;
  while (waitpid(supervised, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) return {.code = 128 + WTERMSIG(status), .signal = WTERMSIG(status)};
  return {.code = WEXITSTATUS(status), .has_started = has_started};
}

SharedLog::SharedLog(const char* variable)
    : path_(std::filesystem::absolute(runtime::setting("TMPDIR").value_or("/tmp")) / "weft-exec-XXXXXX") {
  const int file = mkstemp(path_.data());
  if (file < 0) fail_invalid("cannot make {}: {}", path_, std::strerror(errno));
  close(file);
  setenv(variable, path_.c_str(), 1);
}

SharedLog::~SharedLog() { std::remove(path_.c_str()); }

}  // namespace weft::cli
