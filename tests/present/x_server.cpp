#include "x_server.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace weft::test {
namespace {

std::vector<std::string> xvfb_command(const std::vector<std::string>& options) {
  std::vector<std::string> command{"Xvfb",     "-displayfd", "1", "-nolisten",  "tcp",        "-nocursor",
                                   "-noreset", "-screen",    "0", "640x640x24", "-extension", "GLX"};
  command.insert(command.end(), options.begin(), options.end());
  return command;
}

}  // namespace

Child::Child(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0 || (pid_ = fork()) < 0) throw std::runtime_error("cannot start " + command[0]);
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(ends[1], STDOUT_FILENO);
    execvp(words[0], words.data());
    _exit(127);
  }
  close(ends[1]);
  output_ = ends[0];
}

std::string Child::read_line() const {
  std::string line;
  for (char letter = 0; read(output_, &letter, 1) == 1; line += letter)
    if (letter == '\n') return line;
  throw std::runtime_error("a program did not start, or ended early");
}

bool Child::is_running() {
  if (pid_ > 0 && waitpid(pid_, nullptr, WNOHANG) != 0) pid_ = 0;
  return pid_ > 0;
}

void Child::stop() {
  if (pid_ > 0) {
    kill(pid_, SIGTERM);
    waitpid(pid_, nullptr, 0);
  }
  if (output_ >= 0) close(output_);
  pid_ = 0;
  output_ = -1;
}

XServer::XServer(const std::vector<std::string>& options)
    : process(xvfb_command(options)),
      display(":" + process.read_line()),
      connection(xcb_connect(display.c_str(), nullptr)) {
  if (xcb_connection_has_error(connection)) throw std::runtime_error("cannot connect to Xvfb");
}

xcb_window_t XServer::open_window(VkExtent2D extent) const {
  const xcb_window_t window = xcb_generate_id(connection);
  xcb_create_window(connection, XCB_COPY_FROM_PARENT, window, screen().root, 0, 0, extent.width, extent.height, 0,
                    XCB_WINDOW_CLASS_INPUT_OUTPUT, screen().root_visual, 0, nullptr);
  std::free(xcb_request_check(connection, xcb_map_window_checked(connection, window)));
  return window;
}

std::vector<u32> XServer::pixels(xcb_window_t window, VkExtent2D extent) const {
  const auto request =
      xcb_get_image(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, window, 0, 0, extent.width, extent.height, ~0U);
  xcb_get_image_reply_t* reply = xcb_get_image_reply(connection, request, nullptr);
  if (!reply) throw std::runtime_error("cannot read the window");
  std::vector<u32> words(reply->length);
  std::memcpy(words.data(), xcb_get_image_data(reply), words.size() * 4);
  std::free(reply);
  for (u32& word : words) word |= 0xff000000;
  return words;
}

}  // namespace weft::test
