// A correct program with one kernel for each of SYCL's features. Usage: features [NAME [FIRST]]
// FIRST is the first of the integers. The kernel "assert" fails if it is negative.
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <sycl/sycl.hpp>

namespace ex = sycl::ext::oneapi::experimental;
constexpr int N = 64;
constexpr sycl::specialization_id<int> factor{3};
struct Pair {
  int a;
  float b;
  char c;
};
constexpr sycl::specialization_id<Pair> pair_id{Pair{1, 2, 3}};
ex::device_global<int[4]> table;
const int primes[] = {2, 3, 5, 7};

int main(int argc, char** argv) {
  sycl::queue q{sycl::property::queue::in_order()};
  int* a = sycl::malloc_shared<int>(N, q);
  float* f = sycl::malloc_shared<float>(N, q);
  const sycl::nd_range<1> nd(N, 32);
  std::map<std::string, std::function<void()>> all;
  all["sub_group8"] = [&] {
    q.parallel_for(nd, [=](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(8)]] {
      auto g = it.get_sub_group();
      auto i = it.get_global_id(0);
      a[i] = sycl::reduce_over_group(g, a[i], sycl::plus<>()) +
             sycl::shift_group_left(g, int(i), 1) * (g.get_local_id()[0] < 7) +
             3 * sycl::shift_group_right(g, int(i), 2) * (g.get_local_id()[0] > 1) +
             sycl::permute_group_by_xor(g, int(i), 3) + sycl::select_from_group(g, int(i), 2) + g.get_local_range()[0];
    });
  };
  all["votes"] = [&] {
    q.parallel_for(nd, [=](sycl::nd_item<1> it) {
      auto i = it.get_global_id(0);
      auto g = it.get_group();
      a[i] = sycl::any_of_group(g, a[i] == 5) + 2 * sycl::all_of_group(it.get_sub_group(), a[i] > 0) +
             sycl::group_broadcast(g, a[i], 3) + sycl::exclusive_scan_over_group(g, a[i], sycl::maximum<>()) % 7;
    });
  };
  all["assert"] = [&] {
    q.parallel_for(N, [=](sycl::id<1> i) {
      assert(a[i] >= 0);
      a[i] += 1;
    });
  };
  all["cmath"] = [&] {
    q.parallel_for(N, [=](sycl::id<1> i) {
      f[i] = std::sin(f[i]) + std::pow(f[i], 2.f) + std::fmod(f[i], 3.f) + std::sqrt(f[i]);
    });
  };
  all["complex"] = [&] {
    q.parallel_for(N, [=](sycl::id<1> i) {
      std::complex<float> z(f[i], 1);
      f[i] = std::abs(z * z / std::complex<float>(2, f[i]));
    });
  };
  all["stream"] = [&] {
    q.submit([&](sycl::handler& h) {
      sycl::stream out(1024, 256, h);
      h.single_task([=] { out << "value " << a[3] << ' ' << f[2] << sycl::endl; });
    });
  };
  all["printf"] = [&] { q.single_task([=] { ex::printf("value %d %f\n", a[3], f[2]); }); };
  all["device_global"] = [&] {
    q.single_task([=] { table[1] = a[7]; });
    q.parallel_for(N, [=](sycl::id<1> i) { a[i] += table[1]; });
  };
  all["table"] = [&] { q.parallel_for(N, [=](sycl::id<1> i) { a[i] *= primes[a[i] % 4]; }); };
  all["half"] = [&] {
    q.parallel_for(N, [=](sycl::id<1> i) {
      sycl::half h = f[i];
      sycl::vec<sycl::half, 2> v(h, h + sycl::half(1));
      f[i] = sycl::sqrt(v.x() * v.y());
    });
  };
  all["bfloat"] = [&] {
    q.parallel_for(N, [=](sycl::id<1> i) {
      sycl::ext::oneapi::bfloat16 h = f[i];
      f[i] = h * h;
    });
  };
  all["local"] = [&] {
    q.parallel_for(nd, [=](sycl::nd_item<1> it) {
      auto& t = *sycl::ext::oneapi::group_local_memory<int[32]>(it.get_group());
      auto l = it.get_local_id(0);
      t[l] += a[it.get_global_id(0)];
      sycl::group_barrier(it.get_group());
      a[it.get_global_id(0)] = t[31 - l];
    });
  };
  all["hierarchy"] = [&] {
    q.submit([&](sycl::handler& h) {
      h.parallel_for_work_group(sycl::range<1>(2), sycl::range<1>(32), [=](sycl::group<1> g) {
        int t[32];
        g.parallel_for_work_item([&](sycl::h_item<1> it) { t[it.get_local_id(0)] = a[it.get_global_id(0)]; });
        g.parallel_for_work_item([&](sycl::h_item<1> it) { a[it.get_global_id(0)] = t[31 - it.get_local_id(0)]; });
      });
    });
  };
  all["atomics"] = [&] {
    q.parallel_for(N - 4, [=](sycl::id<1> i) {
      using R = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
      R(a[0]) += a[i + 4];
      R(a[1]).fetch_max(a[i + 4]);
      R r(a[2]);
      int e = r.load();
      while (!r.compare_exchange_weak(e, e + 2)) {
      }
      sycl::atomic_ref<float, sycl::memory_order::acq_rel, sycl::memory_scope::device,
                       sycl::access::address_space::global_space>(f[0]) += 1.f;
    });
  };
  all["vectors"] = [&] {
    q.parallel_for(N / 4, [=](sycl::id<1> i) {
      sycl::float4 v;
      auto p = sycl::address_space_cast<sycl::access::address_space::global_space, sycl::access::decorated::yes>(f);
      v.load(i, p);
      sycl::float3 w = sycl::cross(sycl::float3(v.x(), v.y(), v.z()), sycl::float3(1, 2, 4));
      v = sycl::clamp(v * w.y() + sycl::length(w), -99.f, 99.f).convert<int>().convert<float>();
      sycl::marray<float, 3> m{1, 2, 3};
      v.w() += (m * v.x())[2];
      v.store(i, p);
    });
  };
  all["constants"] = [&] {
    q.submit([&](sycl::handler& h) {
      h.set_specialization_constant<factor>(7);
      h.set_specialization_constant<pair_id>({4, 5, 6});
      h.parallel_for(N, [=](sycl::item<1> i, sycl::kernel_handler k) {
        Pair p = k.get_specialization_constant<pair_id>();
        a[i] = a[i] * k.get_specialization_constant<factor>() + p.a + p.b + p.c;
      });
    });
  };
  all["matrix"] = [&] {
    sycl::buffer<int, 2> b(a, {8, 8});
    sycl::buffer<float, 3> c(f, {4, 4, 4});
    q.submit([&](sycl::handler& h) {
      sycl::accessor x(b, h, sycl::range<2>(4, 4), sycl::id<2>(2, 3));
      sycl::accessor y(c, h, sycl::read_only);
      h.parallel_for(sycl::range<2>(4, 4), [=](sycl::id<2> i) { x[i] += y[i[0]][i[1]][3]; });
    });
  };
  all["async"] = [&] {
    sycl::buffer<int> b(a, N);
    q.submit([&](sycl::handler& h) {
      sycl::accessor x(b, h);
      sycl::local_accessor<int> t(32, h);
      h.parallel_for(nd, [=](sycl::nd_item<1> it) {
        it.async_work_group_copy(t.get_multi_ptr<sycl::access::decorated::yes>(),
                                 x.get_multi_ptr<sycl::access::decorated::yes>() + it.get_group(0) * 32, 32)
            .wait();
        sycl::group_barrier(it.get_group());
        x[it.get_global_id(0)] = t[31 - it.get_local_id(0)];
      });
    });
  };
  all["reductions"] = [&] {
    q.parallel_for(nd, sycl::reduction(a, sycl::maximum<>()),
                   sycl::reduction(sycl::span<float, 2>(f, 2), sycl::plus<>()),
                   [=](sycl::nd_item<1> it, auto& m, auto& s) {
                     m.combine(it.get_global_id(0) * 3);
                     s[it.get_local_id(0) % 2] += 1;
                   });
  };
  all["fill"] = [&] {
    q.fill(a, 9, 10);
    q.ext_oneapi_fill2d(a + 16, 8, 4, 3, 3);
    q.ext_oneapi_copy2d(f, 8, f + 32, 8, 3, 3);
  };
  all["math"] = [&] {
    q.parallel_for(N, [=](sycl::id<1> i) {
      int e;
      float w;
      float m = sycl::frexp(
          f[i], sycl::address_space_cast<sycl::access::address_space::private_space, sycl::access::decorated::no>(&e));
      m += sycl::modf(f[i] / 3, &w);
      f[i] = m + w + sycl::native::exp(-f[i]) + sycl::isnan(m) + sycl::bit_cast<float>(a[i]);
      a[i] = e + sycl::popcount(a[i]) + sycl::clz(a[i]) + sycl::mul_hi(a[i], 1 << 30) + std::min(a[i], 7) +
             std::abs(a[i] - 9);
    });
  };
  all["ballot"] = [&] {
    q.parallel_for(nd, [=](sycl::nd_item<1> it) {
      auto i = it.get_global_id(0);
      a[i] = sycl::ext::oneapi::group_ballot(it.get_sub_group(), a[i] % 3 == 0).count();
    });
  };
  all["memcpy"] = [&] {
    q.parallel_for(N / 4, [=](sycl::id<1> i) {
      int t[4];
      std::memset(t, 0, sizeof t);
      std::memcpy(t, a + i * 4, 4 * (1 + i % 4));
      std::array<int, 4> s{t[3], t[2], t[1], t[0]};
      std::memcpy(a + i * 4, s.data(), 16);
    });
  };
  for (auto& [name, work] : all) {
    if (argc > 1 && name != argv[1]) continue;
    for (int i = 0; i < N; ++i) a[i] = i + 1, f[i] = i + 1;
    if (argc > 2) a[0] = std::atoi(argv[2]);
    work();
    q.wait();
    unsigned hash = 0;
    for (int i = 0; i < N; ++i) hash = hash * 31 + a[i] * 7 + sycl::bit_cast<unsigned>(f[i]);
    std::printf("%s %u\n", name.c_str(), hash);
    std::fflush(stdout);
  }
}
