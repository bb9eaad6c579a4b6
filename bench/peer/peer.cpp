// Times one tree file on BehaviorTree.CPP, in the way that ../ticks.go times it on the engine.
// Prints nanoseconds per tick, allocations per tick, nanoseconds to load, and bytes held.

#include <behaviortree_cpp/bt_factory.h>
#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <sstream>

namespace {

long allocations = 0;

template <BT::NodeStatus result>
struct Leaf : BT::ActionNodeBase {
  using BT::ActionNodeBase::ActionNodeBase;
  static BT::PortsList providedPorts() { return {}; }
  BT::NodeStatus tick() override { return result; }
  void halt() override {}
};

double threadNanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

// Returns the time of one call, from the fastest of 11 batches of at least 5 ms.
template <typename F>
double fastest(F call) {
  auto batch = [&](long count) {
    const double start = threadNanoseconds();
    for (long i = 0; i < count; i++) call();
    return threadNanoseconds() - start;
  };
  long count = 1;
  while (batch(count) < 5e6) count *= 2;
  double best = batch(count);
  for (int i = 1; i < 11; i++) best = std::min(best, batch(count));
  return best / count;
}

double heapBytes() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

BT::BehaviorTreeFactory newFactory() {
  BT::BehaviorTreeFactory factory;
  factory.registerNodeType<Leaf<BT::NodeStatus::SUCCESS>>("Pass");
  factory.registerNodeType<Leaf<BT::NodeStatus::FAILURE>>("Fail");
  factory.registerNodeType<Leaf<BT::NodeStatus::RUNNING>>("Busy");
  return factory;
}

}  // namespace

void* operator new(std::size_t size) {
  allocations++;
  return std::malloc(size);
}
void operator delete(void* p) noexcept { std::free(p); }
void operator delete(void* p, std::size_t) noexcept { std::free(p); }

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: peer TREE.xml\n", stderr);
    return 2;
  }
  std::ostringstream file;
  file << std::ifstream(argv[1]).rdbuf();
  const std::string text = file.str();

  const double before = heapBytes();
  auto tree = newFactory().createTreeFromText(text);
  const double held = heapBytes() - before;

  const double tick = fastest([&] { tree.tickExactlyOnce(); });
  allocations = 0;
  for (int i = 0; i < 100; i++) tree.tickExactlyOnce();
  const double perTick = allocations / 100.0;

  // Destroying a tree is not part of loading it.
  auto factory = newFactory();
  double load = 1e18;
  for (int i = 0; i < 11; i++) {
    const double start = threadNanoseconds();
    const auto another = factory.createTreeFromText(text);
    load = std::min(load, threadNanoseconds() - start);
  }
  std::printf("%f %f %f %f\n", tick, perTick, load, held);
}
