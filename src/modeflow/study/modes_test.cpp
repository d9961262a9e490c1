#include "modeflow/study/modes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "modeflow/io/table.hpp"
#include "modeflow/linalg/random_matrix.hpp"
#include "modeflow/model/hierarchy.hpp"
#include "modeflow/study/run.hpp"
#include "modeflow/testing/files.hpp"

namespace modeflow {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

// One-sided Jacobi rotations, which share nothing with LAPACK.
std::vector<double> jacobi_singular_values(const Matrix& table) {
  Matrix a = table.rows() < table.cols() ? Matrix(table.transpose()) : table;
  const Index rows = a.rows();
  const double negligible = 1e-14 * a.norm();
  for (bool turned = true; std::exchange(turned, false);) {
    for (Index i = 0; i < a.cols(); ++i) {
      for (Index j = 0; j < i; ++j) {
        double* x = a.col(i).data();
        double* y = a.col(j).data();
        const auto dot = [&](const double* p, const double* q) {
          return std::inner_product(p, p + rows, q, 0.0);
        };
        const double xx = dot(x, x), yy = dot(y, y), xy = dot(x, y);
        if (std::min(xx, yy) < negligible * negligible || std::abs(xy) <= 1e-12 * std::sqrt(xx * yy))
          continue;
        const double angle = std::atan(2 * xy / (xx - yy)) / 2;
        const double c = std::cos(angle), s = std::sin(angle);
        for (Index k = 0; k < rows; ++k) y[k] = c * y[k] - s * std::exchange(x[k], c * x[k] + s * y[k]);
        turned = true;
      }
    }
  }
  std::vector<double> values;
  for (Index k = 0; k < a.cols(); ++k) values.push_back(a.col(k).norm());
  std::ranges::sort(values, std::greater());
  return values;
}

void expect_right_singular_values(const Dataset& data) {
  const Vector found = find_modes(data).singular_values;
  EXPECT_THAT(std::vector(found.begin(), found.end()),
              Pointwise(DoubleNear(1e-8), jacobi_singular_values(data.values)));
}

struct Shuffled {
  Dataset data;
  std::vector<int> rows;  // where each came from
  std::vector<int> columns;
};

Shuffled shuffled(const Dataset& data, Random& random) {
  Shuffled result;
  const auto permute = [&](const Names& names, std::vector<int>& order, Names& moved) {
    order.resize(names.size());
    std::iota(order.begin(), order.end(), 0);
    random.shuffle(std::span(order));
    for (const int k : order) moved.push_back(names[k]);
  };
  permute(data.items, result.rows, result.data.items);
  permute(data.features, result.columns, result.data.features);
  result.data.values = data.values(result.rows, result.columns);
  return result;
}

Dataset random_tree(Random& random) {
  std::vector<int> branching(1 + random.below(4));
  for (int& ways : branching) ways = 2 + random.below(2);
  return generate_hierarchy(branching, 1 + random.below(2));
}

Names named(const Pole& pole, const Names& names) {
  Names result;
  for (const int k : pole.strongest) result.push_back(names[k]);
  return result;
}

Dataset eight_items() {
  Dataset data = paper_hierarchy();
  data.items.pop_back();
  data.values = Matrix(data.values.topRows(8));
  return data;
}

TEST(Modes, OfThePapersEightItems) {
  const Modes modes = find_modes(eight_items());
  EXPECT_EQ(modes.rank, 8);
  std::vector<double> squares;
  std::vector<Index> counts;
  for (const ModeGroup& group : modes.groups) {
    squares.push_back(group.singular_value * group.singular_value);
    counts.push_back(group.count);
    EXPECT_NEAR(group.share, static_cast<double>(group.count) * squares.back() / 64, 1e-14);
  }
  EXPECT_THAT(squares, Pointwise(DoubleNear(1e-12), {23.0, 21.0, 7.0, 5.0, 3.0, 1.0}));
  EXPECT_THAT(counts, ElementsAre(1, 1, 1, 1, 2, 2));
  EXPECT_THAT(named(modes.groups[0].items.positive, modes.items),
              ElementsAre("hawk", "salmon", "sparrow", "sunfish"));
  EXPECT_THAT(named(modes.groups[2].items.positive, modes.items), ElementsAre("hawk", "sparrow"));
  EXPECT_THAT(named(modes.groups[2].items.negative, modes.items), ElementsAre("salmon", "sunfish"));
  // Sparrow against hawk and salmon against sunfish, in whatever mixture.
  for (Index item = 0; item < 8; ++item) {
    EXPECT_NEAR(modes.item_loadings(item, 4), item < 4 ? std::sqrt(0.5) : 0, 1e-12);
  }
}

TEST(Modes, AreHalfLearnedWhenTheOdeSaysSo) {
  Experiment experiment{.data = share(eight_items()), .network = {.init = Init::aligned, .a0 = 1e-3}};
  const Modes modes = find_modes(*experiment.data, experiment.network.a0);
  experiment.run.engines = {Engine::ode};
  for (const ModeGroup& group : modes.groups) {
    experiment.phases = {{.time = group.half_time}};
    const PhaseResult phase = run_experiment(experiment).phases[0];
    const Matrix& values = phase.engines[0].seeds[0].values;
    EXPECT_NEAR(values(phase.row(Quantity::mode, std::to_string(group.first + 1)), values.cols() - 1),
                group.singular_value / 2, 1e-7);
  }
}

TEST(Modes, SingularValuesOfShuffledTrees) {
  Random random(1, "trees");
  for (int trial = 0; trial < 20; ++trial) {
    Matrix values = random_tree(random).values;
    if (trial % 2 == 0) values = Matrix(values.replicate(2, 1));
    expect_right_singular_values(unnamed_dataset(shuffled(unnamed_dataset(values), random).data.values));
  }
}

TEST(Modes, SingularValuesOfThePublishedTables) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto check = [](const std::string& name, const ReadOptions& options = {}) {
    SCOPED_TRACE(name);
    expect_right_singular_values(read_table(testing::shared_data(name), options).data);
  };
  for (const char* name :
       {"hierarchy.csv", "authors-2020/EightBPlusSpHk.txt", "kemp/animals.csv", "kemp/animals.mat",
        "leuven/animal_exemplar_features_sum.csv", "leuven/bird_category_features_sum.csv"}) {
    check(name);
  }
  check("kemp/mammals.mat", {.missing = "0"});
  check("rumelhart/facts.csv", {.long_columns = {"item", "attribute"}});
  check("rumelhart/Rumelhart_livingthings.csv", {.long_columns = {"item", "attribute"}});
}

TEST(Modes, DoNotDependOnTheOrderOfNamedRowsAndColumns) {
  Random random(2, "order");
  for (int trial = 0; trial < 40; ++trial) {
    const Dataset data = trial % 4 == 0 ? paper_hierarchy() : random_tree(random);
    const Shuffled other = shuffled(data, random);
    const Modes first = find_modes(data);
    const Modes second = find_modes(other.data);
    ASSERT_EQ(first.singular_values, second.singular_values);
    EXPECT_EQ(Matrix(first.item_loadings(other.rows, Eigen::all)), second.item_loadings);
    EXPECT_EQ(Matrix(first.feature_loadings(other.columns, Eigen::all)), second.feature_loadings);
    for (std::size_t k = 0; k < first.groups.size(); ++k) {
      for (const auto side : {&Contrast::positive, &Contrast::negative}) {
        EXPECT_EQ(named(first.groups[k].items.*side, first.items),
                  named(second.groups[k].items.*side, second.items));
        EXPECT_EQ(named(first.groups[k].features.*side, first.features),
                  named(second.groups[k].features.*side, second.features));
      }
    }
  }
}

// Without names, LAPACK sees another matrix. Only a mode that mirrors itself may then come out mirrored.
TEST(Modes, DoNotDependOnTheOrderOfUnnamedRowsAndColumns) {
  Random random(3, "order");
  const auto sorted = [](Vector values) {
    std::sort(values.begin(), values.end());
    return values;
  };
  for (int trial = 0; trial < 60; ++trial) {
    Matrix values =
        trial % 2 == 0
            ? random_tree(random).values
            : Matrix(gaussian_matrix(2 + random.below(6), 2 + random.below(6), random).array().round());
    const Shuffled other = shuffled(unnamed_dataset(values), random);
    const Modes first = find_modes(unnamed_dataset(values));
    const Modes second = find_modes(unnamed_dataset(other.data.values));
    ASSERT_EQ(first.groups.size(), second.groups.size());
    for (Index k = 0; k < std::ssize(first.groups); ++k) {
      const Vector items = first.item_loadings(other.rows, k);
      const Vector features = first.feature_loadings(other.columns, k);
      const bool mirrors =
          (sorted(items) - sorted(-items)).norm() + (sorted(features) - sorted(-features)).norm() < 1e-9;
      const double sign = mirrors && items.dot(second.item_loadings.col(k)) < 0 ? -1 : 1;
      EXPECT_LT((sign * items - second.item_loadings.col(k)).norm(), 1e-9) << values;
      EXPECT_LT((sign * features - second.feature_loadings.col(k)).norm(), 1e-9) << values;
    }
  }
}

TEST(Modes, TiedLargestLoadingsLeaveTheSignToTheNextOnes) {
  const Vector items = (Vector(4) << -2, 2, 1, 0.5).finished();
  for (const double sign : {1.0, -1.0}) {
    const Modes modes = find_modes(unnamed_dataset(sign * items * Vector::Ones(3).transpose()));
    EXPECT_LT((modes.item_loadings.col(0) - items.normalized()).norm(), 1e-14);
    EXPECT_NEAR(modes.feature_loadings(0, 0), sign / std::sqrt(3.0), 1e-14);
  }
}

TEST(Modes, AtTheEdges) {
  EXPECT_TRUE(find_modes(unnamed_dataset(Matrix::Zero(3, 2))).groups.empty());
  EXPECT_EQ(find_modes(unnamed_dataset(Matrix::Ones(1, 1)), 2).groups[0].half_time, 0);
  EXPECT_NEAR(find_modes(unnamed_dataset(Matrix::Constant(2, 2, 1e200))).groups[0].share, 1, 1e-14);
  for (const double a0 : {0.0, -1.0, std::nan("")}) {
    EXPECT_THAT(testing::refusal([&] { find_modes(eight_items(), a0); }), HasSubstr("a0 must be"));
  }
}

}  // namespace
}  // namespace modeflow
