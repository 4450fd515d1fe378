// Runs some of Boost.Compute's algorithms, and prints a hash of each result.
#include <boost/compute.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

namespace compute = boost::compute;

namespace {

void show(const char* name, const compute::vector<int>& numbers) {
  std::vector<int> host(numbers.size());
  compute::copy(numbers.begin(), numbers.end(), host.begin());
  const auto mix = [](unsigned sum, int value) { return sum * 31 + static_cast<unsigned>(value); };
  std::printf("RESULT %s %08x\n", name, std::accumulate(host.begin(), host.end(), 0U, mix));
}

}  // namespace

int main() {
  using compute::lambda::_1;
  compute::vector<int> in(10007);
  compute::vector<int> out(in.size());
  compute::iota(in.begin(), in.end(), 0);
  compute::transform(in.begin(), in.end(), in.begin(), (_1 * 7919) % 1009);
  show("transform", in);
  compute::inclusive_scan(in.begin(), in.end(), out.begin());
  show("scan", out);
  compute::copy_if(in.begin(), in.end(), out.begin(), _1 > 500);
  show("copy_if", out);
  compute::reduce(in.begin(), in.end(), out.begin());
  out[1] = static_cast<int>(compute::count(in.begin(), in.end(), 3));
  out[2] = *compute::max_element(in.begin(), in.end());
  show("reductions", out);
  compute::sort(in.begin(), in.end());
  compute::reverse(in.begin(), in.end());
  show("sort", in);
}
