// Runs some of ViennaCL's operations, and prints each result exactly.
#define VIENNACL_WITH_OPENCL
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/inner_prod.hpp>
#include <viennacl/linalg/norm_2.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>

#include <cstdio>
#include <map>
#include <vector>

namespace {

void show(const char* name, const viennacl::vector<float>& numbers) {
  std::printf("RESULT %s %a\n", name, static_cast<float>(viennacl::linalg::norm_2(numbers)));
}

}  // namespace

int main() {
  constexpr unsigned size = 67;
  std::vector<float> numbers(size);
  std::vector<std::vector<float>> rows(size, numbers);
  std::vector<std::map<unsigned, float>> bands(size);
  for (unsigned i = 0; i < size; ++i) {
    numbers[i] = static_cast<float>(i % 7);
    for (unsigned j = 0; j < size; ++j) rows[i][j] = static_cast<float>(i * j % 5);
    bands[i][i] = 4;
    if (i > 0) bands[i][i - 1] = bands[i - 1][i] = -1;
  }
  viennacl::vector<float> x(size);
  viennacl::matrix<float> dense(size, size);
  viennacl::compressed_matrix<float> sparse(size, size);
  viennacl::copy(numbers, x);
  viennacl::copy(rows, dense);
  viennacl::copy(bands, sparse);
  show("axpy", x + x * viennacl::linalg::inner_prod(x, x));
  const viennacl::matrix<float> squared = viennacl::linalg::prod(dense, dense);
  show("products", viennacl::linalg::prod(squared, x));
  show("sparse", viennacl::linalg::prod(sparse, x));
  show("cg", viennacl::linalg::solve(sparse, x, viennacl::linalg::cg_tag(1e-5, 10)));
}
