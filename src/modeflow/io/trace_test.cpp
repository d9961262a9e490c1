#include "modeflow/io/trace.hpp"

#include <cmath>

#include "modeflow/testing/files.hpp"

namespace modeflow {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

LoadedTrace trace_from(const std::string& content) {
  const testing::ScratchFolder folder;
  return read_trace(folder.write("trace.csv", content));
}

std::string trace_refusal(const std::string& content) {
  return testing::refusal([&] { trace_from(content); });
}

TEST(TraceFile, AsLoggersSaveIt) {
  for (const char* content :
       {"epoch,loss\n0,2.5\n10,1.25\n", "Run 3\n\nLoss;step;EPOCH\r\n1,25;80;10\r\n2,5;0;0\r\n",
        "# epoch loss\n0.000e+00 2.500e+00\n1.000e+01 1.250e+00\n",
        ",epoch,loss\n0,0,2.5\n1,10,1.25\n2,10,1.25\n", "epoch,loss,val_loss\n0,2.5,\n0,,3\n10,1.25,\n"}) {
    const LossTrace trace = trace_from(content).trace;
    EXPECT_THAT(trace.epochs, ElementsAre(0, 10)) << content;
    EXPECT_THAT(trace.losses, ElementsAre(2.5, 1.25)) << content;
  }
}

TEST(TraceFile, KeepsADivergedEndAndTellsOfEmptyCells) {
  const LoadedTrace loaded = trace_from("epoch,loss\n0,2\n1,inf\n2,nan\n3,-nan\n4,\n5,NA\n6,#N/A\n");
  EXPECT_THAT(loaded.trace.losses, ElementsAre(2, INFINITY, ::testing::IsNan(), ::testing::IsNan()));
  EXPECT_THAT(loaded.notices, ElementsAre(HasSubstr("3 of 7 rows")));
}

TEST(TraceFile, FaultsNameTheirPlace) {
  EXPECT_THAT(trace_refusal("epoch,loss\n0,2\n1,1\n1,0.9\n"),
              AllOf(HasSubstr("line 4"), HasSubstr("two losses")));
  EXPECT_THAT(trace_refusal("epoch,loss\n0,2\n0.5,1\n"),
              AllOf(HasSubstr("line 3"), HasSubstr("whole epochs")));
  EXPECT_THAT(trace_refusal("epoch,loss\n-1,2\n"), HasSubstr("whole epochs"));
  EXPECT_THAT(trace_refusal("epoch,loss\ninf,2\n"), HasSubstr("whole epochs"));
  EXPECT_THAT(trace_refusal("epoch,loss\n0,2\n,1\n"), HasSubstr("no epoch"));
  EXPECT_THAT(trace_refusal("epoch,loss\n0,\n"), HasSubstr("is empty"));
  EXPECT_THAT(trace_refusal("step,loss\n0,2\n"), HasSubstr("epoch, loss"));
  EXPECT_THAT(testing::refusal([] {
                make_trace(std::vector{0.0, 1.0}, std::vector{1.0});
              }),
              HasSubstr("2 epochs but 1 losses"));
}

}  // namespace
}  // namespace modeflow
