// What the tests of sweeps share: programs in the background, tables, and a Slurm of their own.
#pragma once

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <pwd.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <map>
#include <optional>
#include <sstream>

namespace sweep_test {

using std::string;
using Row = std::map<string, string>;

inline std::vector<Row> read_table(const string &path) {
  std::istringstream lines(read_file(path));
  Words header;
  std::vector<Row> rows;
  for (string line; getline(lines, line);) {
    Words fields = {""};
    bool quoted = false;
    for (char letter : line) {
      if (letter == '"')
        quoted = !quoted;
      else if (letter == ',' && !quoted)
        fields.emplace_back();
      else
        fields.back() += letter;
    }
    if (header.empty()) {
      header = fields;
      continue;
    }
    rows.emplace_back();
    for (size_t i = 0; i < fields.size(); i++)
      rows.back()[header.at(i)] = fields[i];
  }
  return rows;
}

// The limit only keeps a broken test from hanging.
inline bool eventually(const std::function<bool()> &holds) {
  for (int tries = 0; tries < 12000; tries++, usleep(10000))
    if (holds())
      return true;
  return false;
}

// A program that runs until it ends, or until the object does.
class Background {
public:
  explicit Background(Words words) {
    std::vector<char *> argv;
    for (string &word : words)
      argv.push_back(word.data());
    argv.push_back(nullptr);
    if (posix_spawnp(&process_, argv[0], nullptr, nullptr, argv.data(), environ))
      throw std::runtime_error("cannot start " + words[0]);
  }
  Background(const Background &) = delete;
  Background &operator=(const Background &) = delete;
  ~Background() {
    if (process_)
      stop(SIGTERM);
  }

  // Sends a signal, or none for 0, and gives the status as a shell would.
  int stop(int signal) {
    int status = 0;
    kill(process_, signal);
    waitpid(process_, &status, 0);
    process_ = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

  // 0 if it has none.
  pid_t first_child() const {
    string id = std::to_string(process_);
    pid_t child = 0;
    std::istringstream(read_file("/proc/" + id + "/task/" + id + "/children")) >> child;
    return child;
  }

private:
  pid_t process_ = 0;
};

// One node on loopback, with its own key, ports and folders.
class OwnSlurm {
public:
  // Why it cannot run here; empty if it can.
  static string obstacle() {
    for (const char *program : {"/usr/sbin/slurmctld", "/usr/sbin/slurmd", "/usr/sbin/munged",
                                "/usr/sbin/mungekey", "/usr/bin/sbatch"})
      if (access(program, X_OK) != 0)
        return string("needs ") + program + ", which ./dev test --all installs";
    // Slurm can be told to listen on the host name's address, but on no other single one.
    const hostent *host = gethostbyname(host_name().c_str());
    return host && host->h_addr_list[0][0] == 127 ? "" : "needs a host name that is on loopback";
  }

  OwnSlurm() {
    chmod_for_munge();
    run_program({"/usr/sbin/mungekey", "--create", "--keyfile", folder_.path("key")});
    munge_.emplace(Words{"/usr/sbin/munged", "--foreground", "--key-file", folder_.path("key"),
                         "--socket", folder_.path("munge"), "--pid-file", folder_.path("munge.pid"),
                         "--seed-file", folder_.path("seed")});
    eventually([&] { return std::filesystem::exists(folder_.path("munge")); });
    setting_ = "SLURM_CONF=" + folder_.write("slurm.conf", config());
    controller_.emplace(command({"/usr/sbin/slurmctld", "-D"}));
    node_.emplace(command({"/usr/sbin/slurmd", "-D", "-N", "node"}));
  }
  OwnSlurm(const OwnSlurm &) = delete;
  OwnSlurm &operator=(const OwnSlurm &) = delete;
  ~OwnSlurm() { run_program(command({"scancel", "--me"})); }

  bool wait_until_ready() const {
    return eventually([&] {
      return run_program(command({"sinfo", "-h", "-o%t"})).out == "idle\n";
    });
  }

  // The words that run a program against this Slurm, whatever other one the caller is set up for.
  Words command(const Words &words) const {
    return Words{"env", "-i", "PATH=/usr/bin:/bin", setting_} + words;
  }

private:
  static string host_name() {
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    return name;
  }

  static string free_port() {
    sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT_EQ(bind(probe, reinterpret_cast<sockaddr *>(&address), size), 0);
    getsockname(probe, reinterpret_cast<sockaddr *>(&address), &size);
    close(probe);
    return std::to_string(ntohs(address.sin_port));
  }

  // munged wants a socket that all can reach.
  void chmod_for_munge() const {
    std::filesystem::permissions(folder_.path(), std::filesystem::perms(0711));
  }

  string config() const {
    string user = getpwuid(getuid())->pw_name, host = host_name();
    const std::pair<string, string> settings[] = {
        {"ClusterName", "test"},
        {"SlurmctldHost", host.substr(0, host.find('.')) + "(" + address() + ")"},
        {"SlurmctldPort", free_port()},
        {"SlurmdPort", free_port()},
        {"CommunicationParameters", "NoCtldInAddrAny,NoInAddrAny"},
        {"SlurmUser", user},
        {"SlurmdUser", user},
        {"AuthInfo", "socket=" + folder_.path("munge")},
        {"StateSaveLocation", folder_.path("state")},
        {"SlurmdSpoolDir", folder_.path("spool")},
        {"SlurmctldPidFile", folder_.path("controller.pid")},
        {"SlurmdPidFile", folder_.path("node.pid")},
        {"SlurmctldLogFile", folder_.path("controller.log")},
        {"SlurmdLogFile", folder_.path("node.log")},
        {"MailProg", "/bin/true"},
        {"ProctrackType", "proctrack/pgid"},
        {"TaskPlugin", "task/none"},
        {"MpiDefault", "none"},
        {"SelectType", "select/cons_tres"},
        {"SelectTypeParameters", "CR_CPU"},
        {"SchedulerParameters", "batch_sched_delay=0"},
        {"SlurmdParameters", "config_overrides"},
        {"NodeName", "node NodeAddr=" + address() + " CPUs=2"},
        {"PartitionName", "all Nodes=node Default=YES"},
    };
    string text;
    for (const auto &[key, value] : settings)
      text.append(key).append("=").append(value).append("\n");
    return text;
  }

  // 127.0.0.1, or Debian's 127.0.1.1.
  static string address() {
    const char *bytes = gethostbyname(host_name().c_str())->h_addr_list[0];
    string text = "127";
    for (int i = 1; i < 4; i++)
      text += "." + std::to_string(static_cast<unsigned char>(bytes[i]));
    return text;
  }

  Scratch folder_;
  string setting_;
  std::optional<Background> munge_, controller_, node_;
};

} // namespace sweep_test
