#include "cldiag/base/decoder.hpp"

#include <utf8/checked.h>
#include <utf8/unchecked.h>

#include <iterator>

namespace cldiag {

std::string valid_utf8(std::string_view bytes) {
  if (utf8::is_valid(bytes.begin(), bytes.end())) return std::string(bytes);
  std::string valid;
  utf8::replace_invalid(bytes.begin(), bytes.end(), std::back_inserter(valid));
  return valid;
}

std::string decode_text(std::string_view bytes) {
  std::string decoded;
  Decoder().decode(bytes, decoded);
  return valid_utf8(decoded);
}

void Decoder::decode(std::string_view piece, std::string& out) {
  if (encoding_ == Encoding::undecided) {
    encoding_ = piece.starts_with("\xFF\xFE")   ? Encoding::utf16_little_endian
                : piece.starts_with("\xFE\xFF") ? Encoding::utf16_big_endian
                                                : Encoding::utf8;
    piece.remove_prefix(encoding_ != Encoding::utf8 ? 2 : piece.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  }
  if (encoding_ == Encoding::utf8) {
    out += piece;
    return;
  }
  unfinished_ += piece;
  const std::size_t high = encoding_ == Encoding::utf16_big_endian ? 0 : 1;
  std::u16string units;
  for (std::size_t i = 0; i + 1 < unfinished_.size(); i += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(unfinished_[i + high]) << 8 |
                                   static_cast<unsigned char>(unfinished_[i + 1 - high]));
  }
  while (!units.empty() && (units.back() & 0xFC00) == 0xD800) units.pop_back();  // The first half of a pair.
  unfinished_.erase(0, 2 * units.size());
  utf8::unchecked::utf16to8(units.begin(), units.end(), std::back_inserter(out));
}

}  // namespace cldiag
