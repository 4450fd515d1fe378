#include <cmath>

#include "cldiag/base/decoder.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/symbols.hpp"
#include "testing.hpp"

using namespace cldiag;

TEST_CASE("quantities are read as people type them") {
  const std::pair<const char*, double> good[] = {
      {"5e9", 5e9},      {"2^32", 4294967296}, {"2**32", 4294967296}, {"2,000,000", 2e6},
      {" 1_000 ", 1000}, {"64MiB", 67108864},  {"64 mib", 67108864},  {"10k", 1e4},
      {"0x1000", 4096},  {"0.5", 0.5},         {"-36", -36},          {"5000000001", 5000000001}};
  for (const auto& [spelling, value] : good) CHECK(parse_quantity(spelling) == value);
  for (const char* bad : {"", "abc", "1,5", "0,500", "2^", "2^2^2", "nan", "inf", "1e999", "2^9999", "12 monkeys", "k"})
    CHECK(!parse_quantity(bad));
}

TEST_CASE("figures are worded for people") {
  CHECK(count_text(4294967296) == "4,294,967,296");
  CHECK(count_text(-100) == "-100");
  CHECK(bytes_text(1) == "1 byte");
  CHECK(bytes_text(67108864) == "64 MiB");
  CHECK(duration_text(0.00042) == "0.42 ms");
  CHECK(count_text(std::nan("")) == "NaN");
  CHECK(bytes_text(-std::nan("")) == "NaN bytes");
  CHECK(duration_text(std::nan("")) == "NaN s");
  CHECK(count_text(HUGE_VAL) == "inf");
  CHECK(duration_text(0.04) == "40 ms");
  CHECK(duration_text(3.14) == "3.1 s");
  CHECK(duration_text(50520) == "14 h 2 min");
}

TEST_CASE("foreign text stays text") {
  CHECK(printable("a\x1b[2Jb\xff\n") == "a\\x1b[2Jb\\xff ");
  CHECK(printable("caf\xc3\xa9 \xe2\x80\xae \xc2\x9b") == "caf\xc3\xa9 \\xe2\\x80\\xae \\xc2\\x9b");
  CHECK(shell_word("a b'c") == "'a b'\\''c'");
  CHECK(shell_word("count=5e9") == "count=5e9");
  testing::Dice dice(1);
  for (int i = 0; i < 2000; ++i) {
    const std::string once = printable(dice.bytes(40));
    REQUIRE(printable(once) == once);
    REQUIRE(std::none_of(once.begin(), once.end(), [](char c) { return c >= 0 && c < 0x20; }));
  }
}

TEST_CASE("a byte order mark names the encoding, and anything else is UTF-8") {
  using namespace std::string_literals;
  const std::string smile = "x\xF0\x9F\x98\x80";
  CHECK(decode_text("\xEF\xBB\xBF" + smile) == smile);
  CHECK(decode_text("\xFE\xFF\0x\xD8\x3D\xDE\x00"s) == smile);
  CHECK(decode_text("caf\xE9!") == "caf\xEF\xBF\xBD!");
  CHECK(decode_text("x\0y\0"s) == "x\0y\0"s);

  const std::string little_endian = "\xFF\xFEx\0\x3D\xD8\x00\xDE"s;
  for (std::size_t cut = 2; cut < little_endian.size(); ++cut) {
    Decoder decoder;
    std::string decoded;
    decoder.decode(little_endian.substr(0, cut), decoded);
    decoder.decode(little_endian.substr(cut), decoded);
    CHECK(decoded == smile);
  }
}

TEST_CASE("a kernel's name is demangled without what every SYCL kernel has") {
  CHECK(readable_kernel("blur") == "blur");
  CHECK(readable_kernel("_Zoops") == "_Zoops");
  CHECK(readable_kernel("_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E4Blur") ==
        "main::{lambda(sycl::handler&)#1}::Blur");
  CHECK(readable_kernel("_ZTSZZ4mainENKUlT_E_clIiEEDaS_E4Blur") == "main::{lambda(auto:1)#1}::Blur");
}
