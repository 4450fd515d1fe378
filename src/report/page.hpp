#pragma once

#include "cldiag/report/text.hpp"

namespace cldiag {

enum class Tone { plain, strong, good, warning, bad };

/// Lays out text for a terminal. Whatever it is given is made printable.
class Page {
 public:
  struct Cell {
    std::string text;
    Tone tone = Tone::plain;
  };

  explicit Page(const TextStyle& style) : style_(style) {}

  /// Wrapped at spaces; lines after the first are indented by `hanging` more.
  void paragraph(std::string_view words, std::size_t indent = 0, Tone tone = Tone::plain, std::size_t hanging = 2);
  /// The lines that a paragraph takes.
  std::ptrdiff_t height_of(std::string_view words, std::size_t indent) const;
  /// Never wrapped.
  void line(std::string_view words, std::size_t indent = 0, Tone tone = Tone::plain);
  void table(const std::vector<std::vector<Cell>>& rows, std::size_t indent);
  /// One empty line, but never two and none at the top.
  void gap();

  bool verbose() const { return style_.verbose; }
  const std::string& str() const { return out_; }

 private:
  std::string paint(const std::string& words, Tone tone) const;

  TextStyle style_;
  std::string out_;
};

}  // namespace cldiag
