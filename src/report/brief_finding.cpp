#include "brief_finding.hpp"

#include "wording.hpp"

namespace cldiag {
namespace {

/// The lower ranks get their room first.
enum class Need { always, cause, context, aside };

struct Paragraph {
  Need need;
  std::string words;
  bool is_source = false;
  bool is_shown = false;
};

Need need_of_evidence(const std::string& sentence) {
  if (sentence.starts_with("Its buffers were created") || sentence == "The driver reported no error.")
    return Need::aside;
  return sentence.starts_with("The launch was ") || contains(sentence, " was called from ") ? Need::context
                                                                                            : Need::cause;
}

std::vector<Paragraph> paragraphs_of(const Finding& finding, const Lines& closing, bool is_brief) {
  std::vector<Paragraph> all;
  for (const std::string& sentence : finding.evidence) {
    const bool is_first = all.empty();
    all.push_back({is_first ? Need::always : need_of_evidence(sentence), sentence});
    for (const std::string& line : is_first ? source_with_surroundings(finding.place, is_brief ? 1 : 2) : Lines())
      all.push_back({Need::always, line, true});
  }
  bool has_step = false;
  for (const std::string& line : closing) {
    const bool is_step = line.starts_with("Next: ");
    const bool tells_processes = line.starts_with("It showed") || contains(line, ", in the test ");
    all.push_back({is_step && !has_step                                          ? Need::always
                   : tells_processes || (is_step && contains(line, ": cldiag ")) ? Need::cause
                   : line.starts_with("To suppress") || (line.starts_with("Process ") && finding.seen.count > 1)
                       ? Need::context
                       : Need::aside,
                   line});
    has_step = has_step || is_step;
  }
  return all;
}

}  // namespace

bool show_finding(Page& page, const Finding& finding, std::size_t indent, const Lines& closing, bool is_brief) {
  std::ptrdiff_t room = 11;
  std::vector<Paragraph> all = paragraphs_of(finding, closing, is_brief);
  for (const Need need : {Need::always, Need::cause, Need::context, Need::aside}) {
    for (Paragraph& one : all) {
      const std::ptrdiff_t height = one.is_source ? 1 : page.height_of(one.words, indent + 2);
      if (one.need != need || (is_brief && need != Need::always && height > room)) continue;
      one.is_shown = true;
      room -= height;
    }
  }
  page.line(finding_title(finding), indent, Tone::strong);
  for (const Paragraph& one : all) {
    if (one.is_shown)
      one.is_source ? page.line(one.words, indent + 4, Tone::warning) : page.paragraph(one.words, indent + 2);
  }
  return !std::ranges::all_of(all, &Paragraph::is_shown);
}

}  // namespace cldiag
