// Ports and components on a GPU whose L2 is in two halves.
#include "tests/bridges/api/model.hpp"
#include "tests/support/files.hpp"

namespace {

constexpr const char *HALVES = "l2.slices=2 l2.halves=yes ";

} // namespace

TEST(Halves, APortSeesTheStoresOfAnyOtherPort) {
  for (const std::string &mode : modes) {
    for (const char *link : {"sm1.port", "slice0.l2", "slice1.l2"}) {
      Model model(mode + HALVES + "l2.slice_map=linear memory.placement=linear");
      sectorlab_port *reader = model.attach("sm0.port"), *writer = model.attach(link);
      model.start();
      uint64_t address = std::string(link) == "slice0.l2" ? 0 : 128;
      for (uint32_t word : {5, 6, 7}) {
        model.store(writer, address, word);
        EXPECT_EQ(model.load(reader, address), word) << mode << link;
      }
    }
  }
}

TEST(Halves, ComponentsThatDelayOrHoldStoresLoseNothing) {
  Scratch scratch;
  std::string launch = "copy a\nlaunch k\ngrid 4\nblock 256\nload x = a[(tid + 300) % 1024]\n"
                       "store a[tid] = x\nend\n";
  std::string kernel = scratch.write("k.kernel", "buffer a f64[1024]\n" + (launch + launch));
  Callback delay = [](sectorlab_port *port, const sectorlab_access *request) {
    return sectorlab_forward(port, request, 3000, nullptr, nullptr);
  };
  for (const std::string &mode : modes) {
    for (bool is_above_l2 : {false, true}) {
      Model model(mode + HALVES + "check_data=yes cache_control=none");
      model.attach(is_above_l2 ? "slice1.l2" : "slice1.dram", is_above_l2 ? delay : StoreHoarder());
      model.start();
      EXPECT_EQ(model.run(kernel), SECTORLAB_OK) << mode << model.message();
      EXPECT_GT(model.counter("l2.sectors.fabric_read.hit"), 0);
    }
  }
}
