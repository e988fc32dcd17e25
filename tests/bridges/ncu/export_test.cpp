extern "C" {
#include "bridges/ncu/export.h"
#include "tlm/util/bits.h"
}
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <map>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Metrics = std::map<std::string, double>;

class NcuExport : public testing::Test {
protected:
  Scratch scratch;
  sl_ncu_export result{};
  sl_error error{};

  ~NcuExport() override { sl_ncu_free(&result); }

  testing::AssertionResult read_path(const std::string &path,
                                     sl_decimal_mark mark = SL_DECIMAL_FROM_FILE) {
    sl_ncu_free(&result);
    if (sl_ncu_read(&result, path.c_str(), mark, &error))
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << error.message;
  }

  testing::AssertionResult read(const std::string &text,
                                sl_decimal_mark mark = SL_DECIMAL_FROM_FILE) {
    return read_path(scratch.write("x.csv", text), mark);
  }

  Metrics metrics(size_t index = 0) const {
    Metrics values;
    const sl_ncu_launch &launch = result.launches[index];
    for (size_t i = 0; i < launch.metric_count; i++)
      values[launch.metrics[i].name] = sl_ncu_find(&launch, launch.metrics[i].name)->value;
    return values;
  }
};

struct Row {
  std::string metric, unit, value;
};

// A long table of one launch, whose first row is line 2.
std::string long_table(const std::vector<Row> &rows) {
  std::string text =
      R"("ID","Process ID","Kernel Name","Metric Name","Metric Unit","Metric Value")";
  for (const Row &row : rows)
    text += "\n\"0\",\"77\",\"k\",\"" + row.metric + "\",\"" + row.unit + "\",\"" + row.value + '"';
  return text;
}

std::string replaced(std::string text, const std::string &from, const std::string &to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string utf16(const std::string &ascii) {
  std::string bytes = "\xFF\xFE";
  for (char c : ascii)
    bytes += {c, '\0'};
  return bytes;
}

// Each of these tells of the same two launches.
const std::string kWide = R"csv(result: 1,2,3
==PROF== Disconnected from process 77
"ID","Process ID","Kernel Name","Context","Block Size","Grid Size","CC","dram__bytes_read.sum","gpc__cycles_elapsed.max","gpu__time_duration.sum","lts__t_sector_hit_rate.pct"
"","","","","","","","Mbyte","cycle","usecond","%"
"0","77","add<float, 2>(float *, int)","1","(32, 8, 1)","(1024, 2, 1)","8.6","16.02","15,000","10.00","n/a"
"1","77","copy(int)","1","(64, 1, 1)","(5, 1, 1)","8.6","0.00","3,000","2.00","86.12"
==WARNING== Something, about "this
1,2,3
Test passed, 0 errors
)csv";

const std::string kLong =
    R"csv("ID","Process ID","Kernel Name","Block Size","Grid Size","CC","Section Name","Metric Name","Metric Unit","Metric Value","Rule Name","Rule Description"
"1","77","copy(int)","(64, 1, 1)","(5, 1, 1)","8.6","S","dram__bytes_read.sum","byte","0",
"0","77","add<float, 2>(float *, int)","(32, 8, 1)","(1024, 2, 1)","8.6","S","dram__bytes_read.sum","Kbyte","16,020.00",
"0","77","add<float, 2>(float *, int)","(32, 8, 1)","(1024, 2, 1)","8.6","S","gpc__cycles_elapsed.max","cycle","15,000",
"0","77","add<float, 2>(float *, int)","(32, 8, 1)","(1024, 2, 1)","8.6","S","gpu__time_duration.sum","ms","0.01"
"0","77","add<float, 2>(float *, int)","(32, 8, 1)","(1024, 2, 1)","8.6","S","lts__t_sector_hit_rate.pct","%","nan",
"0","77","add<float, 2>(float *, int)","(32, 8, 1)","(1024, 2, 1)","8.6","S","","","","Rule","Two ""lines"",
of advice"
"1","77","copy(int)","(64, 1, 1)","(5, 1, 1)","8.6","S","gpc__cycles_elapsed.max","cycle","3,000",
"1","77","copy(int)","(64, 1, 1)","(5, 1, 1)","8.6","S","gpu__time_duration.sum","ns","2,000",
"1","77","copy(int)","(64, 1, 1)","(5, 1, 1)","8.6","S","lts__t_sector_hit_rate.pct","%","86.12",
)csv";

const std::string kSummary =
    R"csv("Process ID","Kernel Name","Block Size","Grid Size","CC","Invocations","Metric Name","Metric Unit","Minimum","Maximum","Average"
"77","add<float, 2>(float *, int)","(32, 8, 1)","(1024, 2, 1)","8.6","3","dram__bytes_read.sum","Mbyte","1.00","20.00","16.02"
"77","add<float, 2>(float *, int)","(32, 8, 1)","(1024, 2, 1)","8.6","3","gpc__cycles_elapsed.max","cycle","1.00","20,000.00","15,000.00"
"77","add<float, 2>(float *, int)","(32, 8, 1)","(1024, 2, 1)","8.6","3","gpu__time_duration.sum","us","1.00","20.00","10.00"
"77","copy(int)","(64, 1, 1)","(5, 1, 1)","8.6","1","dram__bytes_read.sum","byte","0","0","0"
"77","copy(int)","(64, 1, 1)","(5, 1, 1)","8.6","1","gpc__cycles_elapsed.max","cycle","3,000","3,000","3,000"
"77","copy(int)","(64, 1, 1)","(5, 1, 1)","8.6","1","gpu__time_duration.sum","us","2","2","2"
"77","copy(int)","(64, 1, 1)","(5, 1, 1)","8.6","1","lts__t_sector_hit_rate.pct","%","86.12","86.12","86.12"
done, in 2 s
)csv";

const std::string kSpreadsheet =
    R"csv(sep=;
ID;Function Name;Demangled Name;Block Size;Grid Size;CC;dram__bytes_read.sum [Mbyte];gpc__cycles_elapsed.max [cycle];gpu__time_duration.sum [us];lts__t_sector_hit_rate.pct [%];;
0;add;add<float, 2>(float *, int);  32,  8,  1;(1.024, 2, 1);8,6;16,02;1,5E+04;10;#N/A;;
;;;;;;;;;;;
1;copy;copy(int);64,1,1;5,1,1;8,6;0;3.000 {4};2;86,12%;;
Total;;;;;;16,02;18000;12;;;
#NAME?;;;;;;;;;;;
copy; 3 GB/s; 2 ms; passed;;;;;;;;)csv";

TEST_F(NcuExport, EveryLayoutGivesTheSameLaunches) {
  const std::pair<std::string, sl_ncu_layout> files[] = {
      {kWide, SL_NCU_WIDE},
      {"\xEF\xBB\xBF" + replaced(kWide, "\n", "\r\n"), SL_NCU_WIDE},
      {replaced(kWide, "77\n\"ID", "77\nno newline\"ID"), SL_NCU_WIDE},
      {utf16(replaced(kWide, "\",\"", "\"\t\"")), SL_NCU_WIDE},
      {replaced(kWide, "\n1,2,3", "\n\"1\",\"2\",\"3\""), SL_NCU_WIDE},
      {kLong, SL_NCU_LONG},
      {replaced(kLong, "\n", "\r\n"), SL_NCU_LONG},
      {kSummary, SL_NCU_SUMMARY},
      {kSpreadsheet, SL_NCU_WIDE},
      {replaced(kSpreadsheet, "\n", "\r"), SL_NCU_WIDE},
  };
  for (const auto &[text, layout] : files) {
    SCOPED_TRACE(text);
    ASSERT_TRUE(read(text));
    ASSERT_EQ(result.launch_count, 2);
    EXPECT_EQ(result.layout, layout);
    EXPECT_EQ(result.source, SL_NCU_SINCE_VOLTA);
    const sl_ncu_launch &add = result.launches[0], &copy = result.launches[1];
    EXPECT_STREQ(add.name, "add<float, 2>(float *, int)");
    EXPECT_EQ(copy.id, 1);
    EXPECT_EQ(add.invocations, layout == SL_NCU_SUMMARY ? 3 : 1);
    EXPECT_THAT(add.grid, ElementsAre(1024, 2, 1));
    EXPECT_THAT(add.block, ElementsAre(32, 8, 1));
    EXPECT_EQ(add.grid_size, 2048);
    EXPECT_EQ(copy.block_size, 64);
    EXPECT_EQ(add.compute_capability, 86);
    EXPECT_EQ(add.sm_clock_mhz, 1500);
    EXPECT_EQ(metrics(0), (Metrics{{"dram__bytes_read.sum", 16'020'000},
                                   {"gpc__cycles_elapsed.max", 15'000},
                                   {"gpu__time_duration.sum", 10'000}}));
    EXPECT_EQ(metrics(1), (Metrics{{"dram__bytes_read.sum", 0},
                                   {"gpc__cycles_elapsed.max", 3000},
                                   {"gpu__time_duration.sum", 2000},
                                   {"lts__t_sector_hit_rate.pct", 86.12}}));
  }
}

TEST_F(NcuExport, NumbersAndUnitsOfAnyLocale) {
  const struct {
    const char *text, *unit;
    double value;
    const char *base;
  } cases[] = {
      {"16,384", "sector", 16384, "sector"},
      {"16.384", "sector", 16384, "sector"},
      {"16.000", "sector", 16000, "sector"},
      {"1,024.00", "", 1024, ""},
      {"1.024,50", "", 1024.5, ""},
      {"41,94,304", "byte", 4194304, "byte"},
      {"4 194 304,5", "", 4194304.5, ""},
      {"4\u00A0194\u202F304", "", 4194304, ""},
      {"4\240194\240304", "", 4194304, ""},
      {"4'194\u2019304.25", "", 4194304.25, ""},
      {"0,125", "Kbyte", 125, "byte"},
      {"1234.567", "Gbyte/s", 1234.567e9, "byte/second"},
      {"-1.5e-3", "", -0.0015, ""},
      {"1.35", "Ghz", 1.35e9, "hz"},
      {"1.35", "cycle/nsecond", 1.35e9, "cycle/second"},
      {"2,5", "sector/us", 2.5e6, "sector/second"},
      {"1.5", "second", 1.5e9, "nsecond"},
      {"8.19", "Kbyte/block", 8190, "byte/block"},
      {"2", "KiB", 2048, "byte"},
      {"3 (1; 2)", "thread", 3, "thread"},
      {"7", "Mystery", 7, "Mystery"},
  };
  for (auto [text, unit, value, base] : cases) {
    ASSERT_TRUE(read(long_table({{"x__y.sum", unit, text}}))) << text;
    EXPECT_EQ(metrics(), (Metrics{{"x__y.sum", value}})) << text;
    EXPECT_STREQ(result.launches[0].metrics[0].unit, base);
  }
  for (const char *absent : {"n/a", "N/A", "nan", "-nan", "inf", "", "no data", "1.00; 2.00"}) {
    ASSERT_TRUE(read(long_table({{"x__y.sum", "byte", absent}}))) << absent;
    EXPECT_EQ(metrics(), Metrics{}) << absent;
  }
}

TEST_F(NcuExport, AnAmbiguousNumberNeedsEvidenceOrTheFlag) {
  for (const Row &open : {Row{"x__y.avg", "cycle", "1.250"}, Row{"x__y.sum", "Kbyte", "1.250"},
                          Row{"x__bytes.sum", "", "1.250"}}) {
    double scale = open.unit == "Kbyte" ? 1000 : 1;
    EXPECT_FALSE(read(long_table({{"x__z.sum", "sector", "12"}, open})));
    EXPECT_THAT(error.message, HasSubstr("x.csv:3: '1.250' (" + open.metric + ") is ambiguous"));
    EXPECT_THAT(error.message, HasSubstr("--decimal point or --decimal comma"));
    for (auto [mark, other, value] : {std::tuple{SL_DECIMAL_POINT, "12", 1.25},
                                      {SL_DECIMAL_COMMA, "12", 1250},
                                      {SL_DECIMAL_FROM_FILE, "16,384", 1.25},
                                      {SL_DECIMAL_FROM_FILE, "16.384", 1250},
                                      {SL_DECIMAL_FROM_FILE, "0,5", 1250}}) {
      ASSERT_TRUE(read(long_table({open, {"x__z.sum", "sector", other}}), mark));
      EXPECT_EQ(metrics().at(open.metric), value * scale) << other;
    }
  }
  EXPECT_FALSE(read(long_table({{"x__y.sum", "", "1,024.00"}}), SL_DECIMAL_COMMA));
  EXPECT_THAT(error.message, HasSubstr("is not a number with a decimal comma"));
}

TEST_F(NcuExport, SectionsMayShareAName) {
  ASSERT_TRUE(read("ID,Kernel Name,Section Name,Metric Name,Metric Unit,Metric Value\n"
                   "0,k,Speed,Memory Throughput,%,50\n"
                   "0,k,Speed,SM Frequency,cycle/usecond,735.5\n"
                   "0,k,Memory,Memory Throughput,Gbyte/s,200\n"
                   "0,k,Memory,SM Frequency,cycle/usecond,735.5\n"
                   "0,k,Launch,# SMs,SM,48\n"));
  EXPECT_EQ(metrics(), (Metrics{{"# SMs", 48},
                                {"Memory Throughput", 50},
                                {"Memory: Memory Throughput", 2e11},
                                {"SM Frequency", 735.5e6}}));
  EXPECT_EQ(result.launches[0].sm_clock_mhz, 735.5);
  EXPECT_EQ(result.launches[0].sm_count, 48);
}

TEST_F(NcuExport, DetailsHaveOtherTablesAndRepeatedLabels) {
  const std::string details =
      R"csv("ID","Process ID","Kernel Name","Section Name","Body Item Label","Metric Name","Metric Unit","Metric Value"
"0","77","k","Speed","","Duration (gpu__time_duration.sum)","us","4"
"GPU ID","GPU Name","NUMA ID by CPU Affinity","CPU Affinity","NUMA ID by Memory Affinity"
"0","NVIDIA RTX A4000","0","0-7","0"
    The system does not have any NVLink connections.
"Link","From","To","Kind","A","B","C","D","E"
"0","GPU 0","GPU 1","NVLink","1","2","3","4","5"
"0","77","k","Memory","L1","Sectors (All)","sector","1"
"0","77","k","Memory","L2","Sectors (All)","sector","2"
"0","77","k","Memory","DRAM","Sectors (All)","sector","3"
)csv";
  for (const std::string &text : {details, replaced(details, "\"", "")}) {
    ASSERT_TRUE(read(text));
    EXPECT_EQ(result.launch_count, 1);
    EXPECT_EQ(metrics(), (Metrics{{"gpu__time_duration.sum", 4000},
                                  {"Sectors (All)", 1},
                                  {"Memory: Sectors (All) (2)", 2},
                                  {"Memory: Sectors (All) (3)", 3}}));
  }
  EXPECT_FALSE(read(details.substr(0, details.find(",\"L1\""))));
  EXPECT_THAT(error.message, HasSubstr("x.csv:8: this row has 4 fields"));
}

TEST_F(NcuExport, FullWidthDigitsAreDigitsAndAnUnreadVersionIsReported) {
  ASSERT_TRUE(read(replaced(replaced(kWide, "8.6", "\uFF18\uFF0E\uFF16"), "15,", "\uFF11\uFF15,")));
  EXPECT_EQ(result.launches[0].compute_capability, 86);
  EXPECT_EQ(metrics().at("gpc__cycles_elapsed.max"), 15'000);
  EXPECT_EQ(result.warnings.count, 0);
  ASSERT_TRUE(read(replaced(kWide, "8.6", "2026-06-08")));
  ASSERT_EQ(result.warnings.count, 1);
  EXPECT_THAT(result.warnings.items[0].text, HasSubstr("x.csv:5: the CC '2026-06-08'"));
}

TEST_F(NcuExport, ARenamedKernelMayStartWithADigit) {
  ASSERT_TRUE(read("ID,Kernel Name,x__y.sum\n0,2d blur,5\n1,copy,6\n"));
  ASSERT_EQ(result.launch_count, 2);
  EXPECT_STREQ(result.launches[0].name, "2d blur");
}

TEST_F(NcuExport, JoinedExportsKeepTheirOrder) {
  ASSERT_TRUE(read(kWide + replaced(replaced(kWide, "77", "78"), "Mbyte", "Kbyte")));
  ASSERT_EQ(result.launch_count, 4);
  EXPECT_EQ(metrics(0).at("dram__bytes_read.sum"), 16'020'000);
  EXPECT_EQ(metrics(2).at("dram__bytes_read.sum"), 16'020);
}

TEST_F(NcuExport, OlderProfilersAreToldApart) {
  ASSERT_TRUE(read(long_table({{"dram__read_bytes", "byte", "7,552.00"}})));
  EXPECT_EQ(result.source, SL_NCU_BEFORE_VOLTA);
  ASSERT_TRUE(read(R"csv(==12== Metric result:
"Device","Kernel","Invocations","Metric Name","Metric Description","Min","Max","Avg"
"Tesla K20c (0)","k(int, int)",2,"gld_throughput","Loads",1.0KB/s,3.0KB/s,2.000000KB/s
"Tesla K20c (0)","k(int, int)",2,"l2_utilization","Use","Low (1)","Low (1)","Low (1)")csv"));
  EXPECT_EQ(result.source, SL_NCU_NVPROF);
  EXPECT_STREQ(result.launches[0].device, "Tesla K20c");
  EXPECT_EQ(metrics(), (Metrics{{"gld_throughput", 2048}}));
}

TEST_F(NcuExport, ABadFileGetsItsLineAndCause) {
  const std::pair<std::string, const char *> cases[] = {
      {"", "x.csv: found no header"},
      {"==ERROR== ERR_NVGPUCTRPERM\n", "The profiler said: ==ERROR== ERR_NVGPUCTRPERM"},
      {long_table({}), "x.csv: the table has no launches"},
      {kWide.substr(0, kWide.find("3,000") + 3), "x.csv:6: a quote is never closed"},
      {kWide.substr(0, kWide.find(",\"3,000")), "x.csv:6: this row has 8 fields and the header 11"},
      {replaced(kWide, "\"3,000\"", "3,000"), "x.csv:6: this row has 12 fields"},
      {replaced(kWide, "\"1\",\"77\"", "\"one\",\"77\""), "x.csv:6: the ID 'one'"},
      {replaced(kWide, "copy(int)", ""), "x.csv:6: this row has no kernel name"},
      {replaced(kWide, "(5, 1, 1)", "(5, 1)"), "x.csv:6: the grid size '(5, 1)'"},
      {replaced(kWide, "3,000", "3,0,00"), "x.csv:6: '3,0,00' (gpc__cycles_elapsed.max) is not a"},
      {replaced(kWide, "3,000", "3x"), "x.csv:6: '3x'"},
      {replaced(kWide, "3,000", "####"), "x.csv:6: '####'"},
      {replaced(kWide, "3,000", "1e999"), "x.csv:6: '1e999'"},
      {replaced(kWide, "86.12", "86,12"), "x.csv:6: the numbers are of two locales"},
      {replaced(kWide, "3,000", "3.001"), "x.csv:6: the numbers are of two locales"},
      {kWide + kLong, "x.csv:10: a table of another layout"},
      {long_table({{"a", "", "1"}, {"a", "", "2"}}), "x.csv:3: this launch has another value of a"},
  };
  for (const auto &[text, message] : cases) {
    EXPECT_FALSE(read(text)) << message;
    EXPECT_THAT(error.message, HasSubstr(message));
    EXPECT_EQ(error.status, SL_BAD_INPUT);
  }
  EXPECT_FALSE(read_path("profile.ncu-rep"));
  EXPECT_THAT(error.message, HasSubstr("ncu --import"));
}

TEST_F(NcuExport, AGarbledFileIsReadOrRefused) {
  const std::string symbols = "\",;\n.[]( 0e-\xC2";
  uint64_t seed = 1;
  for (const std::string &sample : {kWide, kLong, kSummary, kSpreadsheet}) {
    for (int round = 0; round < 250; round++) {
      std::string text = sample.substr(0, sample.size() - sl_random(&seed) % 200);
      for (int edit = 0; edit < 3; edit++)
        text.replace(sl_random(&seed) % text.size(), sl_random(&seed) % 3, 1,
                     symbols[sl_random(&seed) % symbols.size()]);
      if (read(text))
        EXPECT_GT(result.launch_count, 0) << text;
      else
        EXPECT_THAT(error.message, testing::StartsWith(scratch.path("x.csv:"))) << text;
    }
  }
}

TEST_F(NcuExport, RealExports) {
  SKIP_WITHOUT_SHARED();
  const struct {
    const char *file;
    size_t launches;
    sl_ncu_source source;
    const char *device;
    uint32_t capability, sms;
    uint64_t threads;
    const char *metric;
    double value;
  } cases[] = {
      {"a4000-add-1000000", 1, SL_NCU_SINCE_VOLTA, "NVIDIA RTX A4000", 86, 48, 1'000'448,
       "lts__t_sectors_srcunit_tex_op_write.sum", 250'000},
      {"a4000-stream-102400", 6, SL_NCU_SINCE_VOLTA, "NVIDIA RTX A4000", 86, 48, 102'400,
       "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", 3 * 102'400 * 8 / 32.0},
      {"a4000-transposes-128", 16, SL_NCU_SINCE_VOLTA, "NVIDIA RTX A4000", 86, 48, 16'384,
       "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", 128 * 128 * 4 / 32.0},
      {"long-conv2d", 1, SL_NCU_SINCE_VOLTA, "", 0, 0, 0, "lts__t_sectors.sum.per_second",
       3'062'936'046.51},
      {"long-windows-rtx5070", 1, SL_NCU_SINCE_VOLTA, "", 120, 0, 4'194'304,
       "gpu__time_duration.sum", 163'072},
      {"nvprof-vectoradd-100", 1, SL_NCU_NVPROF, "NVIDIA GeForce GTX 1080", 0, 0, 0,
       "gld_transactions", 106},
      {"pascal-vectoradd-100", 3, SL_NCU_BEFORE_VOLTA, "NVIDIA GeForce GTX 1080", 61, 20, 1024,
       "dram__read_bytes", 7552},
  };
  for (const auto &expected : cases) {
    SCOPED_TRACE(expected.file);
    ASSERT_TRUE(read_path(shared_path("ncu/") + expected.file + ".csv"));
    const sl_ncu_launch &launch = result.launches[0];
    EXPECT_EQ(result.launch_count, expected.launches);
    EXPECT_EQ(result.source, expected.source);
    EXPECT_STREQ(launch.device, expected.device);
    EXPECT_EQ(launch.compute_capability, expected.capability);
    EXPECT_EQ(launch.sm_count, expected.sms);
    EXPECT_EQ(launch.grid_size * launch.block_size, expected.threads);
    EXPECT_EQ(metrics().at(expected.metric), expected.value);
  }
  ASSERT_TRUE(read_path(shared_path("ncu/a4000-add-1000000.csv")));
  EXPECT_NEAR(result.launches[0].sm_clock_mhz, 735, 1);
  Metrics with_commas = metrics();
  ASSERT_TRUE(read_path(shared_path("ncu/a4000-add-1000000-dot-thousands.csv")));
  EXPECT_EQ(metrics(), with_commas);
}

} // namespace
