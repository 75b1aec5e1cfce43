#include "calibration/population.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "calibration/laws.hpp"
#include "common/errors.hpp"
#include "simd/levels.hpp"

namespace seqassoc::calibration {
namespace {

constexpr int kChainBlocks = 8, kChainSteps = 4, kPlainBlocks = 32, kForcedBlocks = 8;
constexpr int kMostSteps = 12, kMostForced = 4096;
constexpr int kNoiseSize = 1 << 16;
constexpr double kAcceptance = 0.4;

// For a tail of at most a half. Newton's method on its logarithm converges from above.
double normal_quantile(double tail, double start) {
  for (double z = start;;) {
    const double beyond = normal_tail(z);
    const double step = std::log(beyond / tail) * beyond * std::sqrt(2 * kPi) * std::exp(z * z / 2);
    z += step;
    if (std::abs(step) < 1e-4) return z;
  }
}

// Shuffled normal quantiles. A window at a random offset costs one load per register.
const float* noise() {
  static const std::vector<float> values = [] {
    std::vector<float> z(kNoiseSize + kDraws);
    double last = 5;
    for (int i = 0; i < kNoiseSize / 2; ++i) {
      last = normal_quantile((i + 0.5) / kNoiseSize, last);
      z[2 * i] = last, z[2 * i + 1] = -last;
    }
    Random random{0};
    for (int i = kNoiseSize - 1; i > 0; --i) std::swap(z[i], z[random.bits() % (i + 1)]);
    std::copy_n(z.begin(), kDraws, z.begin() + kNoiseSize);
    return z;
  }();
  return values.data();
}

}  // namespace

std::uint64_t Random::bits() {
  std::uint64_t z = state += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

Population::Population(const float* tables, Index parts, const Statistic& statistic,
                       std::uint64_t seed)
    : tables_(tables),
      parts_(parts),
      statistic_(statistic),
      loops_(simd().calibration),
      random_{seed},
      origin_(parts),
      proposal_(parts + 2),
      work_(parts + statistic.rows + statistic.sums + statistic.sparse.mixed),
      offsets_(parts + 3) {}

Population::Block& Population::add_block() {
  weights_.resize(size() + kDraws);
  if (Index(blocks_.size()) < size() / kDraws) blocks_.emplace_back(parts_ + 2);
  return blocks_[size() / kDraws - 1];
}

// The step keeps the normal distribution, so only the level can reject it.
void Population::move(const Block& from, float spread, Block& to) {
  for (Index j = 0; j < parts_; j += 4) {
    const std::uint64_t bits = random_.bits();
    std::memcpy(&offsets_[j], &bits, sizeof bits);
  }
  loops_.step(from.data(), std::sqrt(1 - spread * spread), spread, noise(), offsets_.data(), parts_,
              to.data());
}

void Population::evaluate(Block& block) {
  loops_.evaluate(block.data(), tables_, parts_, statistic_, work_.data(), block[parts_],
                  block[parts_ + 1]);
}

Index Population::draw_plainly(double threshold, int enough) {
  Index hits = 0, counted = 0;
  while (hits < enough && counted < kPlainBlocks * kDraws && size() < 4 * kPlainBlocks * kDraws) {
    Block& block = add_block();
    move(origin_, 1, block);
    evaluate(block);
    for (const float x : block[parts_].value) hits += x >= threshold, counted += x > -HUGE_VALF;
  }
  if (counted == 0) throw NotConverged("no draw has the trait's total");
  counted_share_ = double(counted) / size();
  for (Index draw = 0; draw < size(); ++draw)
    weights_[draw] = (value(draw) > -HUGE_VALF) / double(counted);
  return hits;
}

void Population::force_extremes(double level, double chance) {
  const double edge = normal_quantile(std::min(chance / 30, 0.25 / parts_), 9);
  const Index kept = size();
  for (Index draw = 0; draw < kept; ++draw) {
    if (blocks_[draw / kDraws][parts_ + 1].value[draw % kDraws] > edge) weights_[draw] = 0;
  }
  // Each variable is forced once per round, to the edge plus a stratified exponential variable.
  // If that makes too many draws, they are thinned evenly.
  const Index rounds = std::max<Index>(kForcedBlocks * kDraws / parts_, 3);
  const Index stride = (rounds * parts_ - 1) / kMostForced + 1;
  const Index start = stride > 1 ? random_.bits() % stride : 0;
  const Index count = (rounds * parts_ - start - 1) / stride + 1;
  const double unit = stride / (std::sqrt(2 * kPi) * edge * rounds * counted_share_);
  for (Index first = 0; first < count; first += kDraws) {
    Block& block = add_block();
    move(origin_, 1, block);
    for (Index i = 0; i < std::min<Index>(kDraws, count - first); ++i) {
      const Index turn = start + (first + i) * stride;
      const double excess = -std::log((turn / parts_ + random_.uniform()) / rounds) / edge;
      block[turn % parts_].value[i] = edge + excess;
      weights_[kept + first + i] = unit * std::exp(-(edge * edge + excess * excess) / 2);
    }
    evaluate(block);
    int extremes[kDraws] = {};
    for (Index j = 0; j < parts_; ++j) {
      for (int i = 0; i < kDraws; ++i) extremes[i] += block[j].value[i] > float(edge);
    }
    for (Index i = 0, draw = kept + first; i < kDraws; ++i, ++draw) {
      weights_[draw] *= value(draw) > level ? 1.0 / std::max(extremes[i], 1) : 0;
    }
  }
}

double Population::mass_from(double lowest) const {
  double mass = 0;
  for (Index draw = 0; draw < size(); ++draw) mass += value(draw) >= lowest ? weights_[draw] : 0;
  return mass;
}

double Population::upper_quantile(double mass) const {
  std::vector<std::pair<float, double>> draws;
  draws.reserve(size());
  for (Index draw = 0; draw < size(); ++draw) {
    if (weights_[draw] > 0) draws.emplace_back(value(draw), weights_[draw]);
  }
  auto low = draws.begin(), high = draws.end();
  while (high - low > 1) {
    const auto middle = low + (high - low) / 2;
    std::nth_element(low, middle, high, [](auto& a, auto& b) { return a.first < b.first; });
    double upper = 0;
    for (auto draw = middle; draw != high; ++draw) upper += draw->second;
    if (upper > mass) {
      low = middle;
    } else {
      mass -= upper, high = middle;
    }
  }
  return low->first;
}

double Population::keep_above(double level) {
  const double mass = mass_from(std::nextafter(float(level), HUGE_VALF));
  if (mass == 0) return 0;
  constexpr Index chains = kChainBlocks * kDraws;
  starts_.resize(kChainBlocks, Block(parts_ + 2));
  // Systematic resampling. Copies go to different blocks, whose step sizes differ.
  double due = random_.uniform() * 0.999;
  for (Index draw = 0, chain = 0; draw < size(); ++draw) {
    if (value(draw) > level) due -= weights_[draw] / mass * chains;
    for (; due < 0 && chain < chains; due += 1, ++chain) {
      const Block& source = blocks_[draw / kDraws];
      Block& target = starts_[chain % kChainBlocks];
      for (Index j = 0; j < parts_ + 2; ++j) {
        target[j].value[chain / kChainBlocks] = source[j].value[draw % kDraws];
      }
    }
  }
  return mass;
}

void Population::advance(Block& block, double level) {
  move(block, spread_, proposal_);
  evaluate(proposal_);
  int accepted = 0;
  for (const float value : proposal_[parts_].value) accepted += value > level;
  loops_.reject(block.data(), proposal_[parts_], level, parts_ + 2, proposal_.data());
  block.swap(proposal_);
  spread_ *= std::exp(0.3 * (double(accepted) / kDraws - kAcceptance));
  spread_ = std::clamp(spread_, 0.02f, 1.0f);
}

void Population::regrow(double level, double chance) {
  weights_.clear();
  for (Index number = 0; number < kChainBlocks * kChainSteps; ++number) {
    Block& chains = starts_[number % kChainBlocks];
    // Short steps mean that several jumps must all be kept, and that a new one is slow to come.
    const int steps = std::clamp(int(0.3f / (spread_ * spread_)), 1, kMostSteps);
    for (int step = 0; step < steps; ++step) advance(chains, level);
    add_block() = chains;
  }
  std::fill(weights_.begin(), weights_.end(), chance / size());
}

}  // namespace seqassoc::calibration
