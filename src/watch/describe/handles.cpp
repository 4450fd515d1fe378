// What host code did wrong with OpenCL's objects.
#include "cldiag/base/lists.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "watch/describe/describe.hpp"

namespace cldiag::describe {

using namespace protocol;

MaybeFact fact_of(const InvalidQueue& event, const Context& context) {
  Lines details{event.handle == 0 ? text("{}{} was given a NULL queue.", context.call(), context.at())
                                  : text("{}{} was given 0x{:x} as its queue, which no call ever returned.",
                                         context.call(), context.at(), event.handle)};
  if (event.creation)
    details.push_back(
        text("The queue was never created: the program got {}.", error_text(context.error(*event.creation))));
  return Fact{FactKind::invalid_queue, details, context.place()};
}

MaybeFact fact_of(const ErrorIgnored& event, const Context& context) {
  using Use = ErrorIgnored::Use;
  const CallError error = context.error(event.failed);
  Fact fact{FactKind::ignored_error,
            {text("The program went on after {}.", error_text(error))},
            context.place(event.argument)};
  fact.place.site = error.site;
  append(fact.details, words(error.why, '\n'));
  if (event.argument) {
    fact.details.push_back(text("Kernel '{}' was then launched{} with argument {} {}.", event.argument->kernel,
                                context.at(), event.argument->index,
                                event.use == Use::null_argument      ? "NULL"
                                : event.use == Use::earlier_argument ? "at its earlier value"
                                                                     : "not set"));
    fact.doubtful = !context.failed;  // The argument's earlier value may have been meant.
  } else if (event.use == Use::unbuilt_program) {
    fact.details.push_back(text("{}{} then used the program that had not been built.", context.call(), context.at()));
  } else {
    fact.details.push_back(text("{}{} was then given a NULL {}.", context.call(), context.at(), name_of(event.type)));
  }
  if (event.has_rival) {
    fact.doubtful = true;
    fact.details.push_back(
        text("An earlier call{} had also failed to create a {}, and the NULL may be its result instead.",
             context.at(Role::other_call), name_of(event.type)));
  }
  return fact;
}

MaybeFact fact_of(const ReleasedObjectUsed& event, const Context& context) {
  const std::string_view type = name_of(event.type);
  std::string what = kind_of(context.event.function) == CallKind::release ? text("released the {} once too often", type)
                                                                          : text("used a released {}", type);
  if (event.argument) what += text(", as argument {} of kernel '{}'", event.argument->index, event.argument->kernel);
  const std::string released = context.at(Role::release);
  return Fact{FactKind::released_object,
              {text("{}{} {}.", context.call(), context.at(), what),
               text("Its last release was{}.", released.empty() ? " earlier" : released)},
              context.place(event.argument)};
}

MaybeFact fact_of(const ContextsMixed& event, const Context& context) {
  const std::string owners = event.platforms[0] == event.platforms[1]
                                 ? "two different contexts"
                                 : text("two platforms, {} and {}", event.platforms[0], event.platforms[1]);
  return Fact{FactKind::foreign_object,
              {text("{}{} got objects of {}: the {} and the {}.", context.call(), context.at(), owners,
                    name_of(event.types[0]), name_of(event.types[1]))},
              context.place(event.argument)};
}

MaybeFact fact_of(const UsedAfterFork& event, const Context& context) {
  return Fact{
      FactKind::forked,
      {event.parent_had_context
           ? text("A forked child called {}{}, after its parent had created a context.", context.call(), context.at())
           : text("{} failed in a forked child, whose parent had already used OpenCL.", context.call())},
      context.place()};
}

MaybeFact fact_of(const KernelShared& event, const Context& context) {
  const KernelArgument& argument = event.argument;
  const std::string what =
      event.calls_overlapped
          ? text("One thread called {}{} while another was setting argument {} of the same kernel object, '{}'.",
                 context.call(), context.at(), argument.index, argument.kernel)
          : text(
                "One thread set argument {} of kernel '{}', and another replaced it before the first one's launch. "
                "Both then launched "
                "the kernel with the second value, the later one{}.",
                argument.index, argument.kernel, context.at());
  return Fact{FactKind::shared_kernel, {what}, context.place(argument), !event.calls_overlapped};
}

}  // namespace cldiag::describe
