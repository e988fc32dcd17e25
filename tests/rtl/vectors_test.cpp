// The RTL runs vectors from its reference model: under Icarus, and under Verilator for coverage.
#include "tests/rtl/modules.hpp"

#include <map>
#include <sstream>

namespace {

using testing::HasSubstr;

std::vector<sl_port> ports_of(const sl_block_shape &shape) {
  std::vector<sl_port> ports(SL_MAX_PORTS);
  ports.resize(sl_block_ports(&shape, ports.data()));
  return ports;
}

// A line a cycle, with every port of the model in whole bytes. The stimulus starts anew now and
// then, to meet many settings in few cycles.
std::string vectors(const sl_block_shape &shape, unsigned cycles) {
  std::unique_ptr<sl_block, decltype(&sl_block_destroy)> model(sl_reference_create(&shape),
                                                               sl_block_destroy);
  sl_traffic stimulus = sl_traffic_start(&shape, 1);
  const auto *pins = reinterpret_cast<const uint8_t *>(&stimulus.pins);
  std::vector<sl_port> ports = ports_of(shape);
  std::string text;
  for (sl_error error = {}; cycles--; text += '\n') {
    if (stimulus.cycles == 500)
      stimulus = sl_traffic_start(&shape, cycles);
    sl_traffic_next(&stimulus);
    EXPECT_TRUE(sl_block_evaluate(model.get(), &stimulus.pins, &error));
    for (const sl_port &port : ports)
      for (size_t digit = 2 * sl_divide_up(port.bits, 8); digit--;)
        text += "0123456789abcdef"[pins[port.offset + digit / 2] >> 4 * (digit % 2) & 15];
    EXPECT_TRUE(!sl_is_clocked(&shape) || sl_block_tick(model.get(), &stimulus.pins, &error));
  }
  return text;
}

// Writes the vectors, and returns a module `NAME_bench(clk_i)` that applies one before each rising
// edge. An unknown output is a mismatch too, except in the first cycle of a block with a reset.
std::string bench(const Scratch &folder, const sl_block_shape &shape, unsigned cycles) {
  std::string name = module_name(shape);
  folder.write(name + ".hex", vectors(shape, cycles));
  std::vector<sl_port> ports = ports_of(shape);
  size_t width = 0;
  for (const sl_port &port : ports)
    width += 8 * sl_divide_up(port.bits, 8);

  std::ostringstream text, checks;
  text << "module " << name << "_bench(input clk_i);\n"
       << "  reg [" << width - 1 << ":0] vectors[0:" << cycles - 1 << "], line;\n"
       << "  integer cycle = 0;\n"
       << "  initial begin $readmemh(\"" << name << ".hex\", vectors); line = vectors[0]; end\n";
  for (const sl_port &port : ports) {
    width -= 8 * sl_divide_up(port.bits, 8);
    std::string field = "line[" + std::to_string(width) + "+:" + std::to_string(port.bits) + "]";
    text << "  wire [" << port.bits - 1 << ":0] " << port.name
         << (port.direction == SL_INPUT ? " = " + field : "") << ";\n";
    if (port.direction == SL_OUTPUT)
      checks << "    if (cycle >= " << sl_is_clocked(&shape) << " && " << port.name
             << " !== " << field << ") $fatal(1, \"cycle %0d: mismatch on " << port.name
             << "\", cycle);\n";
  }
  std::string overrides;
  for (const auto &[parameter, value] : parameters(shape))
    overrides += (overrides.empty() ? "#(." : ", .") + parameter + "(" + value + ")";
  text << "  " << name << " " << overrides << (overrides.empty() ? "" : ")") << " block(.*);\n"
       << "  always @(posedge clk_i) begin\n"
       << checks.str() << "    cycle <= cycle + 1;\n"
       << "    if (cycle == " << cycles - 1 << ") $display(\"" << name << " agrees\");\n"
       << "    else line <= vectors[cycle + 1];\n"
       << "  end\nendmodule\n";
  return text.str();
}

std::string under_icarus(const sl_block_shape &shape, const std::string &text, unsigned cycles) {
  RtlFolder folder;
  folder.write("module.sv", text);
  folder.write("bench.sv", bench(folder, shape, cycles) + "module top;\n  reg clk_i = 0;\n  " +
                               module_name(shape) + "_bench bench(clk_i);\n  initial repeat (2 * " +
                               std::to_string(cycles) + ") #1 clk_i = !clk_i;\nendmodule\n");
  Outcome outcome = run_in(folder, {"iverilog", "-g2012", "-o", "top", "module.sv", "bench.sv"});
  if (outcome.status == 0)
    outcome = run_in(folder, {"vvp", "-n", "top"});
  return outcome.out + outcome.err;
}

TEST(Icarus, AgreesWithTheReferenceModels) {
  for (const sl_block_shape &shape :
       {merge(1, 64), merge(5, 32), merge(32, 128), arbiter(1), arbiter(30), arbiter(256), hash,
        replacement(1), replacement(22)})
    EXPECT_EQ(under_icarus(shape, module_text(shape), 6000), module_name(shape) + " agrees\n")
        << label(shape);
}

TEST(Icarus, CatchesThePlantedBugs) {
  const std::pair<sl_block_shape, std::string> bugs[] = {{merge(5, 32), "out_data_o"},
                                                         {arbiter(30), "grant_index_o"},
                                                         {hash, "index_o"},
                                                         {replacement(16), "victim_o"}};
  for (const auto &[shape, port] : bugs)
    EXPECT_THAT(under_icarus(shape, read_file(planted_bug(module_name(shape))), 6000),
                HasSubstr("mismatch on " + port));
}

// One of Verilator's coverage points. Its line is `C '\1key\2value\1key\2value...' count`.
struct Point {
  std::string line;

  std::string operator[](const std::string &key) const {
    size_t start = line.find('\1' + key + '\2');
    start = start == std::string::npos ? line.size() : start + key.size() + 2;
    return line.substr(start, line.find_first_of("\1'", start) - start);
  }
  uint64_t count() const { return std::stoull(line.substr(line.rfind(' '))); }
};

std::string coverage_of(const std::vector<sl_block_shape> &shapes, unsigned cycles) {
  RtlFolder folder;
  // Splitting and reordering would move the counters away from the branches that they count.
  Words command = {"verilator", "-fno-split", "-fno-reorder", "-DSYNTHESIS", "-Wno-lint"};
  command.insert(command.end(), {"--coverage", "--coverage-max-width", "4096", "--cc", "--exe"});
  command.insert(command.end(), {"--build", "-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O1"});
  command.insert(command.end(), {"--top-module", "top", "bench.sv", "main.cpp"});
  std::string benches = "/* verilator coverage_off */\n", top = "module top(input clk_i);\n";
  for (const sl_block_shape &shape : shapes) {
    std::string name = module_name(shape);
    benches += bench(folder, shape, cycles);
    top += "  " + name + "_bench " + name + "_run(clk_i);\n";
    command.insert(command.begin() + 1, name + ".sv");
  }
  folder.write("bench.sv", benches + top + "endmodule\n");
  folder.write("main.cpp", R"(#include "Vtop.h"
    #include "verilated_cov.h"
    int main(int, char **words) {
      Vtop top;
      for (int edge = 0; edge < 2 * atoi(words[1]); edge++) {
        top.clk_i = edge % 2;
        top.eval();
      }
      VerilatedCov::write("coverage.dat");
    })");
  Outcome outcome = run_in(folder, command);
  if (outcome.status == 0)
    outcome = run_in(folder, {"obj_dir/Vtop", std::to_string(cycles)});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  return outcome.status == 0 ? read_file(folder.path("coverage.dat")) : "";
}

// The replacement policy's state has room for any design. Ours, with 16 ways, uses 145 bits of it.
bool is_spare_state(const std::string &signal) {
  if (!signal.starts_with("state_") && !signal.starts_with("ranks["))
    return false;
  int bit = std::stoi(signal.substr(signal.find('[') + 1));
  return bit % 64 >= 16 || bit > 9 * 64;
}

TEST(SlowCoverage, EveryLineIsCovered) {
  const std::vector<sl_block_shape> shapes = {merge(5, 32), arbiter(30), hash, replacement(16)};
  struct Tally {
    unsigned covered = 0, points = 0;
    std::string missed;
  };
  std::map<std::string, Tally> lines, toggles;
  std::istringstream data(coverage_of(shapes, 40000));
  for (Point point; std::getline(data, point.line);) {
    if (!point.line.starts_with("C "))
      continue;
    // A bit has risen and fallen once it has changed twice.
    bool is_toggle = point["page"].starts_with("v_toggle");
    if (is_toggle && is_spare_state(point["o"]))
      continue;
    bool covered = point.count() >= (is_toggle ? 2 : 1);
    Tally &tally = (is_toggle ? toggles : lines)[point["f"]];
    tally.points++;
    tally.covered += covered;
    if (!covered)
      tally.missed += " " + point[is_toggle ? "o" : "l"];
  }
  EXPECT_GT(lines["prim/sectorlab_first_of.sv"].points, 0U);
  EXPECT_EQ(lines["prim/sectorlab_first_of.sv"].missed, "");
  for (const sl_block_shape &shape : shapes) {
    const Tally &line = lines[module_name(shape) + ".sv"];
    const Tally &toggle = toggles[module_name(shape) + ".sv"];
    printf("%s: %u of %u line and branch points, %u of %u bits toggled\n  still:%s\n",
           label(shape).c_str(), line.covered, line.points, toggle.covered, toggle.points,
           toggle.missed.c_str());
    EXPECT_EQ(line.missed, "") << "lines of " << module_name(shape);
    EXPECT_GE(toggle.covered, 0.9 * toggle.points) << module_name(shape);
    EXPECT_GT(toggle.points, 0U);
    EXPECT_EQ(line.points > 0, shape.kind != SL_SET_HASH) << "only the hash has no statements";
  }
}

} // namespace
