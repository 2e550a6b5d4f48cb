#include "runtime/cgroups.h"

#include <fstream>
#include <optional>
#include <sstream>

namespace weft::runtime {
namespace {

/// A tree of cgroups, and this process's place in it.
struct Membership {
  bool is_v1 = false;
  std::string path;
};

bool lists(const std::string& controllers, const std::string& controller) {
  return ("," + controllers + ",").find("," + controller + ",") != std::string::npos;
}

/// Lines are ID:CONTROLLERS:PATH. Where both versions are mounted, a controller that v1 lists is not v2's.
std::optional<Membership> membership(const std::string& controller, const std::string& root) {
  std::optional<Membership> unified;
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(file, id, ':') && std::getline(file, controllers, ':') && std::getline(file, path);) {
    if (lists(controllers, controller)) return Membership{true, path};
    if (controllers.empty()) unified = {false, path};
  }
  return unified;
}

std::vector<std::string> with_parents(const std::string& mount, std::string path) {
  std::vector<std::string> folders{mount + path};
  for (size_t slash = 0; (slash = path.rfind('/')) != std::string::npos; folders.push_back(mount + path))
    path.resize(slash);
  return folders;
}

}  // namespace

Cgroups cgroups_of(const std::string& controller, const std::string& root) {
  const auto own = membership(controller, root);
  if (!own) return {};
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const size_t kind = line.find(own->is_v1 ? " - cgroup " : " - cgroup2 ");
    if (kind == std::string::npos || (own->is_v1 && !lists(line.substr(line.rfind(' ') + 1), controller))) continue;
    // A container may be shown only its own part of the tree.
    std::string skipped, shown, mount;
    std::istringstream(line) >> skipped >> skipped >> skipped >> shown >> mount;
    if (shown == "/") shown.clear();
    return {own->is_v1, with_parents(root + mount, own->path.starts_with(shown) ? own->path.substr(shown.size()) : "")};
  }
  return {};
}

}  // namespace weft::runtime
